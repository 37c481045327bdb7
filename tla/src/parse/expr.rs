//! Reads expressions from the parse tree.

use itertools::Itertools;
use tree_sitter::Node;

use super::Read;
use super::tree::parts;
use super::units::Reader;
use crate::print::unquote;
use crate::syntax::{AT, Binder, Bound, Expr, Kind, Name, Op, Pattern, Selector, Syntax, Update};

/// Moves a prefix operator to the top of a term where the grammar grouped it wrongly. The grammar takes `DOMAIN (f)`
/// and `~(a)` for calls, and so ends their operand too early in `DOMAIN (f)[1]` and `~(a) = b`.
fn regrouped(node: Node<'_>, mut expr: Expr) -> Expr {
    let continues = |node: &Node<'_>| {
        ["bound_infix_op", "bound_postfix_op", "function_evaluation", "record_value"].contains(&node.kind())
    };
    let leftmost = std::iter::successors(Some(node), |node| node.named_child(0).filter(|_| continues(node))).last();
    if !continues(&node) || leftmost.is_none_or(|first| first.kind() != "bound_nonfix_op") {
        return expr;
    }
    let (outer, is_infix) = (expr.operator().map(Op::syntax), node.kind() == "bound_infix_op");
    let first = expr.children_mut().swap_remove(0);
    let Kind::Op(prefix, operands) = &mut first.kind else { return expr };
    let is_tighter = match (prefix.syntax(), outer) {
        (Syntax::Prefix(..), _) if !is_infix => true,
        (Syntax::Prefix(_, inner), Some(Syntax::Infix(_, outer))) => outer.low > inner.high,
        // Every infix operator that a module can define binds tighter than `~`.
        _ => *prefix == Op::Not,
    };
    if is_tighter {
        let prefix = *prefix;
        *first = operands.remove(0);
        expr = Expr { origin: expr.origin, ..prefix.of([expr]) };
    }
    expr
}

impl Reader<'_, '_> {
    pub(super) fn expr(&mut self, node: Node<'_>) -> Read<Expr> {
        let origin = self.origin(node);
        self.within(node, |reader| reader.kind(node)).map(|kind| regrouped(node, Expr { kind, origin }))
    }

    fn all(&mut self, nodes: &[Node<'_>]) -> Read<Vec<Expr>> {
        nodes.iter().map(|node| self.expr(*node)).collect()
    }

    fn kind(&mut self, node: Node<'_>) -> Read<Kind> {
        let (text, parts) = (self.text(node), parts(node));
        let mut of = |op| Ok(Kind::Op(op, self.all(&parts)?));
        match (node.kind(), &parts[..]) {
            ("finite_set_literal", _) => of(Op::Enumerate),
            ("tuple_literal", _) => of(Op::Tuple),
            ("set_of_functions", _) => of(Op::FunctionSet),
            ("if_then_else", _) => of(Op::If),
            ("step_expr_or_stutter", _) => of(Op::OrStutter),
            ("step_expr_no_stutter", _) => of(Op::NoStutter),
            ("fairness", _) => of(if text.starts_with('W') { Op::WeakFair } else { Op::StrongFair }),
            ("boolean", _) => Ok(Kind::Bool(text == "TRUE")),
            ("string", _) => Ok(Kind::Str(unquote(&text[1..text.len() - 1]).into())),
            ("nat_number", _) => self.number(node, text, 10),
            ("binary_number", _) => self.number(node, &text[2..], 2),
            ("octal_number", _) => self.number(node, &text[2..], 8),
            ("hex_number", _) => self.number(node, &text[2..], 16),
            ("real_number", _) => Err(self.unsupported(node, "a real number")),
            ("parentheses", &[inner]) => self.expr(inner).map(|inner| inner.kind),
            ("conj_list" | "disj_list", items) => {
                let items = self.all(&items.iter().map(|item| self::parts(*item)[0]).collect_vec())?;
                if let [_] = items[..] {
                    let origin = self.origin(node);
                    self.grouping().note_hidden(origin);
                }
                Ok(Expr::junction(if node.kind() == "conj_list" { Op::And } else { Op::Or }, items).kind)
            }
            ("bound_infix_op", _) => self.infix(node),
            ("bound_prefix_op", &[symbol, operand]) | ("bound_postfix_op", &[operand, symbol]) => {
                let operand = self.expr(operand)?;
                self.apply(self.name(symbol), vec![operand], node)
            }
            ("prefixed_op", _) if !self.is_reference(node) => self.member(node),
            ("prefixed_op" | "subexpression", _) => self.reference(node),
            ("proof_step_ref", _) => Err(self.part_of_definition(node)),
            ("function_evaluation", [function, index @ ..]) => {
                Ok(Kind::Op(Op::Apply, vec![self.expr(*function)?, self.index(index)?]))
            }
            ("record_value", &[record, field]) => Ok(Kind::Field(self.expr(record)?.into(), self.name(field))),
            ("record_literal", _) => self.fields(&parts).map(Kind::Record),
            ("set_of_records", _) => self.fields(&parts).map(Kind::RecordSet),
            ("except", [base, updates @ ..]) => {
                let base = self.expr(*base)?;
                Ok(Kind::Except(base.into(), updates.iter().map(|update| self.update(*update)).try_collect()?))
            }
            ("case", arms) => self.case(arms),
            ("let_in", [definitions @ .., body]) => {
                let mut units = Vec::new();
                for definition in definitions {
                    let given = self.definitions(*definition, *definition, &mut units)?;
                    self.locals.extend(given);
                    self.note_local_definition(&units);
                }
                Ok(Kind::Let(units, self.expr(*body)?.into()))
            }
            ("lambda", [params @ .., body]) => {
                let params = self.names(params);
                params.iter().for_each(|param| self.bind(param, 0));
                Ok(Kind::Lambda(params, self.expr(*body)?.into()))
            }
            ("label", [label, params @ .., body]) => {
                Ok(Kind::Label(self.name(*label), self.names(params), self.expr(*body)?.into()))
            }
            ("bounded_quantification" | "unbounded_quantification", [quantifier, bounds @ .., body]) => {
                let binder = match quantifier.kind() {
                    "forall" => Binder::Forall,
                    "exists" => Binder::Exists,
                    "temporal_forall" => Binder::TemporalForall,
                    _ => Binder::TemporalExists,
                };
                self.binder(binder, bounds, *body)
            }
            ("choose", [intro, set @ .., body]) => {
                let bound = Bound { pattern: self.pattern(*intro), set: self.all(set)?.pop() };
                self.under(Binder::Choose, vec![bound], *body)
            }
            ("set_filter", [bounds @ .., test]) => self.binder(Binder::Filter, bounds, *test),
            ("set_map", [image, bounds @ ..]) => self.binder(Binder::Map, bounds, *image),
            ("function_literal", [bounds @ .., body]) => self.binder(Binder::Function, bounds, *body),
            _ => self.call(node),
        }
    }

    fn number(&self, node: Node<'_>, digits: &str, radix: u32) -> Read<Kind> {
        i64::from_str_radix(digits, radix).map(Kind::Int).map_err(|_| self.unsupported(node, "a number beyond 64 bits"))
    }

    fn names(&self, nodes: &[Node<'_>]) -> Vec<Name> {
        nodes.iter().map(|node| self.name(*node)).collect()
    }

    /// Reads the index of `f[..]`. Several indices become one tuple.
    fn index(&mut self, nodes: &[Node<'_>]) -> Read<Expr> {
        match nodes {
            [only] => self.expr(*only),
            _ => Ok(Expr { origin: self.origin(nodes[0]), ..Op::Tuple.of(self.all(nodes)?) }),
        }
    }

    fn fields(&mut self, parts: &[Node<'_>]) -> Read<Vec<(Name, Expr)>> {
        if let Some(name) = parts.iter().step_by(2).duplicates_by(|name| self.text(**name)).next() {
            return Err(self.invalid(*name, format!("the field {} is given twice", self.text(*name))));
        }
        parts.iter().tuples().map(|(name, value)| Ok((self.name(*name), self.expr(*value)?))).collect()
    }

    fn update(&mut self, node: Node<'_>) -> Read<Update> {
        let (specifier, value) = (parts(node)[0], parts(node)[1]);
        let path = parts(specifier).into_iter().map(|selector| match selector.kind() {
            "except_update_record_field" => Ok(Selector::Field(self.name(parts(selector)[0]))),
            _ => self.index(&parts(selector)).map(Selector::Index),
        });
        let path = path.collect::<Read<_>>()?;
        self.bind(&AT.into(), 0);
        let value = self.expr(value)?;
        self.locals.pop();
        Ok(Update { path, value })
    }

    fn case(&mut self, nodes: &[Node<'_>]) -> Read<Kind> {
        let (mut arms, mut other) = (Vec::new(), None);
        for arm in nodes {
            match parts(*arm)[..] {
                [guard, value] => arms.push((self.expr(guard)?, self.expr(value)?)),
                ref value => other = Some(Box::new(self.expr(value[0])?)),
            }
        }
        Ok(Kind::Case(arms, other))
    }

    fn pattern(&self, node: Node<'_>) -> Pattern {
        match node.kind() {
            "tuple_of_identifiers" => Pattern::Tuple(self.names(&parts(node))),
            _ => Pattern::Name(self.name(node)),
        }
    }

    /// Reads a binder. Each of `nodes` is a bound with a set, or a name without one.
    pub(super) fn binder(&mut self, binder: Binder, nodes: &[Node<'_>], body: Node<'_>) -> Read<Kind> {
        let mut bounds = Vec::new();
        for node in nodes {
            match parts(*node).split_last() {
                Some((set, intros)) => {
                    for intro in intros {
                        bounds.push(Bound { pattern: self.pattern(*intro), set: Some(self.expr(*set)?) });
                    }
                }
                None => bounds.push(Bound { pattern: self.pattern(*node), set: None }),
            }
        }
        self.under(binder, bounds, body)
    }

    /// Reads the body of a binder, with the names of its bounds in scope.
    fn under(&mut self, binder: Binder, bounds: Vec<Bound>, body: Node<'_>) -> Read<Kind> {
        bounds.iter().flat_map(|bound| bound.pattern.names()).for_each(|name| self.bind(name, 0));
        Ok(Kind::Bind(binder, bounds, self.expr(body)?.into()))
    }
}
