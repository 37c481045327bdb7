//! Reads the uses of names and operator symbols.

use tree_sitter::Node;

use super::Read;
use super::library::name_of;
use super::scope::{Exports, Symbol};
use super::tree::parts;
use super::units::Reader;
use crate::syntax::{Expr, Kind, Name, Op, Syntax, Type, precedence_of_symbol};

impl Reader<'_, '_> {
    /// An identifier, or the one ASCII spelling that stands for all of a symbol's.
    pub(super) fn name(&self, node: Node<'_>) -> Name {
        let node = if node.kind().ends_with("_op_symbol") { parts(node)[0] } else { node };
        let text = self.text(node);
        match node.kind() {
            "identifier_ref" if let Some(symbol) = self.source.symbols.get(&node.start_byte()) => symbol,
            "identifier" | "identifier_ref" => text,
            "negative" => name_of(Op::Negate),
            _ if let Some(op) = Op::spelled(text).next() => op.spelling(),
            _ if text.is_ascii() && !text.starts_with('(') => text,
            "rs_ttile" => "|-",
            "rd_ttile" => "|=",
            "ls_ttile" => "-|",
            "ld_ttile" => "=|",
            "assign" => ":=",
            "bnf_rule" => "::=",
            "dots_3" => "...",
            "vertvert" => "||",
            "excl" => "!!",
            "qq" => "??",
            "sup_plus" => "^+",
            "real_number_set" => "Real",
            // The grammar names the others as LaTeX does.
            other => return format!("\\{other}").into(),
        }
        .into()
    }

    pub(super) fn find(&self, name: &Name) -> Option<Symbol> {
        let local = self.locals.iter().rfind(|(local, _)| local == name).map(|(_, symbol)| symbol);
        local.or_else(|| self.visible.symbols.get(name)).cloned().or_else(|| match name.as_str() {
            "'" => Some(Symbol::Standard(Op::Prime)),
            _ => Op::spelled(name).find(|op| op.module().is_none()).map(Symbol::Standard),
        })
    }

    pub(super) fn symbol(&self, name: &Name, at: Node<'_>) -> Read<Symbol> {
        self.usable(self.find(name), &self.visible, name, at)
    }

    /// Turns a failed lookup, or a definition that was left out, into an error.
    fn usable(&self, found: Option<Symbol>, among: &Exports, name: &Name, at: Node<'_>) -> Read<Symbol> {
        match found {
            Some(Symbol::LeftOut(cause)) => Err(cause),
            Some(symbol) => Ok(symbol),
            None => Err(among.lacks(name, &self.place(at))),
        }
    }

    /// The name and the argument nodes of `x`, `F(a)`, `+(a, b)` or a bare symbol.
    pub(super) fn head<'n>(&self, node: Node<'n>) -> (Name, Vec<Node<'n>>) {
        match node.kind() {
            "bound_op" | "bound_nonfix_op" => {
                let mut parts = parts(node);
                (self.name(parts.remove(0)), parts)
            }
            _ => (self.name(node), Vec::new()),
        }
    }

    pub(super) fn arguments(&mut self, nodes: &[Node<'_>]) -> Read<Vec<Expr>> {
        nodes.iter().map(|node| self.argument(*node)).collect()
    }

    /// Names for the parameters of a `LAMBDA` that stands for an operator.
    fn free_names(&self) -> impl Iterator<Item = Name> {
        (1..).map(|number| Name::from(format!("arg{number}"))).filter(|name| self.find(name).is_none())
    }

    /// Reads an argument: an expression, or an operator. An operator from the table becomes a `LAMBDA`.
    pub(super) fn argument(&mut self, node: Node<'_>) -> Read<Expr> {
        let kind = match node.kind() {
            "identifier_ref" if self.is_hole(&self.name(node)) => return self.expr(node),
            "identifier_ref" | "prefix_op_symbol" | "infix_op_symbol" | "postfix_op_symbol" => {
                match self.symbol(&self.name(node), node)? {
                    Symbol::Standard(op) if !op.signature().operands.is_empty() => {
                        let params: Vec<Name> = self.free_names().take(op.signature().operands.len()).collect();
                        let body = Expr { origin: self.origin(node), ..op.of(params.iter().cloned().map(Expr::name)) };
                        Kind::Lambda(params, Box::new(body))
                    }
                    Symbol::Declared { .. } | Symbol::Defined(_) => Kind::Call(self.name(node), Vec::new()),
                    _ => return self.expr(node),
                }
            }
            _ => return self.expr(node),
        };
        Ok(Expr { kind, origin: self.origin(node) })
    }

    pub(super) fn call(&mut self, node: Node<'_>) -> Read<Kind> {
        let (name, args) = self.head(node);
        let args = self.arguments(&args)?;
        self.apply(name, args, node)
    }

    pub(super) fn apply(&self, name: Name, args: Vec<Expr>, at: Node<'_>) -> Read<Kind> {
        if self.is_hole(&name) {
            return Ok(Kind::Call(name, args));
        }
        match self.symbol(&name, at)? {
            Symbol::Standard(op) => {
                let params: Vec<usize> = op.signature().operands.iter().map(Type::arity).collect();
                self.check_arguments(&name, &params, &args, at).map(|()| Kind::Op(op, args))
            }
            Symbol::Declared { arity, .. } => {
                self.check_arity(&name, arity, args.len(), at).map(|()| Kind::Call(name, args))
            }
            Symbol::Defined(params) => self.check_arguments(&name, &params, &args, at).map(|()| Kind::Call(name, args)),
            _ => Err(self.invalid(at, format!("the instance {name} is used as a value"))),
        }
    }

    fn check_arguments(&self, name: &str, params: &[usize], args: &[Expr], at: Node<'_>) -> Read<()> {
        self.check_arity(name, params.len(), args.len(), at)?;
        let has_arity = |arg: &Expr, wanted: usize| match &arg.kind {
            Kind::Lambda(operands, _) => operands.len() == wanted,
            Kind::Call(passed, args) if args.is_empty() => match self.find(passed) {
                Some(Symbol::Declared { arity, .. }) => arity == wanted,
                Some(Symbol::Defined(operands)) => operands.len() == wanted,
                _ => true,
            },
            other => matches!(other, Kind::Member(..)),
        };
        let misfit = params.iter().zip(args).find(|(wanted, arg)| **wanted > 0 && !has_arity(arg, **wanted));
        let Some((wanted, _)) = misfit else { return Ok(()) };
        Err(self.invalid(at, format!("{name} needs an operator that takes {wanted} arguments")))
    }

    fn check_arity(&self, name: &str, arity: usize, given: usize, at: Node<'_>) -> Read<()> {
        match arity == given {
            true => Ok(()),
            false => Err(self.invalid(at, format!("{name} takes {arity} arguments, not {given}"))),
        }
    }

    /// Reads `I(a)!J!Op(b)`.
    pub(super) fn member(&mut self, node: Node<'_>) -> Read<Kind> {
        let [prefix, last] = parts(node)[..] else { return Err(self.part_of_definition(node)) };
        // An operator that is passed on may leave out the arguments of its instances, which then become its first ones.
        let (mut path, mut lacking) = (Vec::new(), Vec::new());
        let supply = |reader: &Self, lacking: &mut Vec<Name>, count| {
            let added: Vec<Name> = reader.free_names().skip(lacking.len()).take(count).collect();
            lacking.extend(added.clone());
            added.into_iter().map(Expr::name).collect::<Vec<_>>()
        };
        let is_passed = node.parent().is_some_and(|parent| ["bound_op", "substitution"].contains(&parent.kind()))
            && last.kind() == "identifier_ref";
        let mut scope: Option<std::rc::Rc<Exports>> = None;
        for step in parts(prefix) {
            let Some(component) = parts(step).pop().filter(|_| step.kind() == "subexpr_component") else {
                return Err(self.part_of_definition(node));
            };
            let (name, args) = self.head(component);
            let symbol = match &scope {
                Some(inside) => self.usable(inside.symbols.get(&name).cloned(), inside, &name, node)?,
                None => self.symbol(&name, node)?,
            };
            let Symbol::Instance { arity, inside } = symbol else { return Err(self.part_of_definition(node)) };
            let args =
                if is_passed && args.is_empty() { supply(self, &mut lacking, arity) } else { self.arguments(&args)? };
            self.check_arity(&name, arity, args.len(), node)?;
            path.push((name, args));
            scope = Some(inside);
        }
        let ((name, args), inside) = (self.head(last), scope.unwrap_or_default());
        let params = match self.usable(inside.symbols.get(&name).cloned(), &inside, &name, node)? {
            Symbol::Defined(params) => params,
            _ => return Err(self.unsupported(node, &format!("{name} reached through an instance's name"))),
        };
        let args = if lacking.is_empty() { self.arguments(&args)? } else { supply(self, &mut lacking, params.len()) };
        // Without arguments, it may itself be passed as an operator.
        if !args.is_empty() && lacking.is_empty() {
            self.check_arguments(&name, &params, &args, node)?;
        }
        let (origin, member) = (self.origin(node), Kind::Call(name, args));
        let qualify = |kind, (name, args)| Kind::Member(name, args, Box::new(Expr { kind, origin }));
        let kind = path.into_iter().rfold(member, qualify);
        Ok(if lacking.is_empty() { kind } else { Kind::Lambda(lacking, Box::new(Expr { kind, origin })) })
    }

    pub(super) fn infix(&mut self, node: Node<'_>) -> Read<Kind> {
        let is_infix = |node: Node<'_>| node.kind() == "bound_infix_op";
        let name = self.name(parts(node)[1]);
        // A chain of these operators becomes one node, so that a long chain does not count as deep nesting.
        let is_flat = [Op::And, Op::Or, Op::Product].map(Op::spelling).contains(&name.as_str());
        let (mut first, mut rest) = (parts(node)[0], vec![parts(node)[2]]);
        while is_flat && is_infix(first) && self.name(parts(first)[1]) == name {
            rest.push(parts(first)[2]);
            first = parts(first)[0];
        }
        let mut operands = Vec::new();
        for operand in [first].into_iter().chain(rest.into_iter().rev()) {
            if is_infix(operand) && conflict(&name, &self.name(parts(operand)[1])) {
                let inner = self.name(parts(operand)[1]);
                return Err(self.invalid(operand, format!("syntax error: {inner} and {name} need parentheses")));
            }
            operands.push(self.expr(operand)?);
        }
        if operands.len() > 2 {
            self.grouping().note_chain(operands[1].origin);
        }
        match self.find(&name) {
            Some(Symbol::Standard(op)) => Ok(Kind::Op(op, operands)),
            _ => self.apply(name, operands, node),
        }
    }
}

/// Whether two infix operators have overlapping ranges of precedence. The grammar accepts that, but SANY does not.
fn conflict(outer: &str, inner: &str) -> bool {
    let precedence = |name| {
        let of_row =
            Op::spelled(name).find_map(|op| if let Syntax::Infix(_, range) = op.syntax() { Some(range) } else { None });
        of_row.or_else(|| precedence_of_symbol(name))
    };
    precedence(outer)
        .zip(precedence(inner))
        .is_some_and(|(a, b)| a.low <= b.high && b.low <= a.high && !(outer == inner && a.chains))
}
