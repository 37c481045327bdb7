//! Prints expressions, with the parentheses and the alignment that SANY needs.

use itertools::Itertools;
use pretty::{DocAllocator, DocBuilder};

use super::style::{Junctions, Parentheses};
use super::{Doc, PrintContext, Printer, Spelling, quote};
use crate::syntax::{
    AT, Binder, Bound, Expr, Kind, Name, Op, Pattern, Precedence, Selector, Syntax, Type, Update, precedence_of_symbol,
};

/// How an expression behaves next to an operator.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// Delimits itself: a name, a literal, or something in brackets.
    Closed,
    Operator(Precedence),
    /// Takes in all that follows, as `IF` does, or has a precedence that we do not track.
    Open,
}

fn shape(expr: &Expr) -> Shape {
    match &expr.kind {
        Kind::Op(Op::If, _) | Kind::Let(..) | Kind::Case(..) | Kind::Lambda(..) | Kind::Label(..) => Shape::Open,
        Kind::Bind(Binder::Filter | Binder::Map | Binder::Function, ..) => Shape::Closed,
        Kind::Bind(..) => Shape::Open,
        Kind::Call(name, args) if is_symbol(name) && !args.is_empty() => Shape::Open,
        Kind::Op(op, _) => match op.syntax() {
            Syntax::Infix(_, precedence) | Syntax::Prefix(_, precedence) => Shape::Operator(precedence),
            Syntax::Named(_) | Syntax::Form(_) => Shape::Closed,
        },
        _ => Shape::Closed,
    }
}

/// Whether a name is an operator symbol such as `++` or `\oplus`.
pub(super) fn is_symbol(name: &str) -> bool {
    name != AT && !name.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
}

/// Whether a symbol next to a parenthesis would form another token, such as `(*` or `(+)`.
fn joins_parentheses(name: &str) -> bool {
    name.starts_with('*') || name.ends_with('*') || matches!(name, "+" | "-" | "/")
}

/// Whether a prime is the first operator after the first operand, or follows only `[x]` and `.f`, as in `f[x]'.g`.
fn has_bare_prime(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Op(Op::Prime, _) => true,
        Kind::Op(Op::Apply, operands) => has_bare_prime(&operands[0]),
        Kind::Field(record, _) => has_bare_prime(record),
        _ => false,
    }
}

/// Whether a term is a Boolean by its form, so that a bullet before it changes nothing.
fn is_formula(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Case(arms, other) => arms.iter().map(|(_, value)| value).chain(other.as_deref()).all(is_formula),
        Kind::Op(op, _) => op.signature().result == Type::Bool,
        other => matches!(other, Kind::Bool(_)),
    }
}

/// The precedence of a prime, which the ranges of `ENABLED`, `UNCHANGED`, `[]` and `<>` include.
const PRIME: u8 = 15;

/// SANY takes `x \in S` after an opening brace or bracket for the start of a binder, whatever follows.
fn starts_like_bound(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Op(Op::In, _) => true,
        Kind::Op(Op::And | Op::Or | Op::Implies | Op::Equiv, operands) => starts_like_bound(&operands[0]),
        _ => false,
    }
}

/// The precedence of `\in` and `=`, whose right side is where a bound's set and an update's value stand.
const RELATION: Precedence = Precedence { low: 5, high: 5, chains: false };

impl<'a> Printer<'a> {
    fn shape(self, expr: &Expr) -> Shape {
        match &expr.kind {
            _ if self.ends_open(expr) => Shape::Open,
            Kind::Call(name, args)
                if !args.is_empty()
                    && let Some(precedence) = self.precedence_of(name) =>
            {
                Shape::Operator(precedence)
            }
            _ => shape(expr),
        }
    }

    /// The precedence of a defined symbol, if the style relies on that.
    fn precedence_of(self, symbol: &str) -> Option<Precedence> {
        (self.style.parentheses == Parentheses::Minimal).then(|| precedence_of_symbol(symbol))?
    }

    fn token(self, usual: &'static str) -> Doc<'a> {
        self.arena.text(self.style.token(usual))
    }

    /// Prints `+(a, b)`, if the style does so for this symbol. `-(a, b)` would start like a negation.
    fn nonfix(self, symbol: &'a str, operands: &'a [Expr]) -> Option<Doc<'a>> {
        let is_wanted = self.style.roll(Spelling::Nonfix, symbol, 2) == Some(0) && symbol != "-" && operands.len() == 2;
        is_wanted.then(|| {
            self.arena.text(" ") + symbol + self.list(operands.iter().map(|operand| self.expr(operand))).parens()
        })
    }

    /// Whether the last operand is left to take in all that follows, as in `1 + IF p THEN 2 ELSE 3`.
    fn ends_open(self, expr: &Expr) -> bool {
        use Op::{Case, Choose, Exists, Forall, If, Let};
        let takes_the_rest = |last: &Expr| matches!(last.operator(), Some(If | Let | Case | Forall | Exists | Choose));
        let is_bare = |last: &Expr| match last.operator() {
            Some(Op::Negate) => {
                self.style.has(Spelling::BareMinus) && matches!(expr.operator(), Some(Op::Times | Op::Div))
            }
            _ => self.style.parentheses == Parentheses::Minimal && takes_the_rest(last),
        };
        matches!((&expr.kind, shape(expr)), (Kind::Op(op, operands), Shape::Operator(_))
                if !matches!(op, Op::And | Op::Or) && operands.last().is_some_and(is_bare))
    }

    fn binds_tighter(self, operand: &Expr, outer: Precedence) -> bool {
        match self.shape(operand) {
            Shape::Closed => outer.high < PRIME || !has_bare_prime(operand),
            // The last item of a bulleted list would take in the operator that follows.
            _ if matches!(operand.operator(), Some(Op::And | Op::Or)) && self.style.junctions != Junctions::Infix => {
                false
            }
            Shape::Operator(inner) => inner.low > outer.high && self.style.parentheses != Parentheses::Full,
            Shape::Open => false,
        }
    }

    pub(super) fn expr(self, expr: &'a Expr) -> Doc<'a> {
        let text = |text: &'a str| self.arena.text(text);
        let doc = match &expr.kind {
            Kind::Bool(value) => return text(if *value { "TRUE" } else { "FALSE" }),
            Kind::Int(value) if let Some(number) = self.style.number(*value) => return self.arena.text(number),
            Kind::Int(value @ 16..) if self.style.has_hexadecimals() => {
                return self.arena.text(format!("\\h{value:X}"));
            }
            Kind::Int(value) => return self.arena.as_string(value),
            Kind::Str(value) => {
                // SANY counts a wide character as one column.
                let quoted = quote(value);
                let (width, text) =
                    (quoted.encode_utf16().count(), self.arena.alloc(pretty::Doc::OwnedText(quoted.into())));
                return DocBuilder(self.arena, pretty::Doc::RenderLen(width, text).into());
            }
            Kind::Call(name, args) if args.is_empty() && joins_parentheses(name) => {
                return text(" ") + name.as_str() + " ";
            }
            Kind::Call(name, args) if args.is_empty() => return text(name),
            Kind::Call(name, args) if is_symbol(name) => self.symbol_call(name, args),
            Kind::Call(..) | Kind::Member(..) => self.qualified(expr),
            Kind::Op(op, operands) => self.operator(*op, operands, self.ends_open(expr)),
            Kind::Bind(binder, bounds, body) => self.binder(*binder, bounds, body),
            Kind::Let(units, body) => {
                let separator = if units.len() > 1 { self.arena.hardline() } else { self.arena.line() };
                let units =
                    self.arena.intersperse(units.iter().map(|unit| self.unit(unit, PrintContext::Let)), separator);
                text("LET ") + units.align() + self.arena.line() + "IN " + self.expr(body)
            }
            Kind::Case(arms, other) => {
                let arms = arms.iter().map(|(guard, value)| (self.delimited(guard), value));
                let arms = arms.chain(other.as_deref().map(|value| (text("OTHER"), value)));
                let arms = arms.map(|(guard, value)| self.hang(guard + self.token(" ->"), self.arm(value)));
                text("CASE ") + self.arena.intersperse(arms, (self.arena.line() + self.token("[] ")).nest(2))
            }
            Kind::Record(fields) => self.fields(fields, self.style.token(" |-> ")),
            Kind::RecordSet(fields) => self.fields(fields, " : "),
            Kind::Field(record, field) => self.primary(record) + "." + field.as_str(),
            Kind::Except(base, updates) => {
                let updates = self.list(updates.iter().map(|update| self.update(update)));
                self.hang(self.delimited(base) + " EXCEPT", updates).brackets()
            }
            Kind::Lambda(params, body) => {
                self.hang(self.arena.text(format!("LAMBDA {} :", params.iter().format(", "))), self.expr(body))
            }
            Kind::Label(label, params, body) => {
                let params = (!params.is_empty()).then(|| format!("({})", params.iter().format(", ")));
                text(label) + params + self.token(":: ") + self.primary(body)
            }
        };
        let comment = self.style.comment(expr.operator()).filter(|_| expr.operator() != Some(Op::Tuple));
        // Nothing may start a line to the left of an enclosing bullet.
        self.arena.nil() + comment.map(|comment| text(comment) + " ") + doc.align().group()
    }

    fn operator(self, op: Op, operands: &'a [Expr], ends_open: bool) -> Doc<'a> {
        let (text, spelling) =
            (|text: &'a str| self.arena.text(text), self.style.unicode(op).unwrap_or(op.synonym(self.style.synonyms)));
        let all = || self.list(operands.iter().map(|operand| self.expr(operand)));
        match (op, op.syntax(), operands) {
            (Op::And | Op::Or, Syntax::Infix(_, precedence), _) => self.junction(op, precedence, operands),
            (_, Syntax::Infix(..), _)
                if op != Op::Product
                    && let Some(nonfix) = self.nonfix(spelling, operands) =>
            {
                nonfix
            }
            (_, Syntax::Infix(_, precedence), _) => {
                let operands = operands.iter().enumerate().map(|(index, operand)| {
                    let is_first_link = index == 0 && precedence.chains && operand.operator() == Some(op);
                    let is_bare = (ends_open && index + 1 == operands.len())
                        || (is_first_link && !self.ends_open(operand) && self.style.parentheses != Parentheses::Full);
                    if is_bare { self.expr(operand) } else { self.operand(operand, precedence) }
                });
                match op {
                    Op::Range => self.arena.intersperse(operands, self.token("..")),
                    _ => self.arena.intersperse(operands, (text(" ") + spelling + self.arena.line()).nest(2)),
                }
            }
            (_, Syntax::Prefix(_, precedence), [operand]) => {
                let space = spelling.ends_with(char::is_alphabetic).then_some(" ");
                text(spelling) + space + if ends_open { self.expr(operand) } else { self.operand(operand, precedence) }
            }
            (_, Syntax::Named(_), []) => text(op.spelling()),
            (_, Syntax::Named(_), _) => text(op.spelling()) + all().parens(),
            (Op::Enumerate, ..) => self.list(operands.iter().map(|member| self.bracketed(member))).braces(),
            (Op::Tuple, ..) => all().enclose(self.token("<<"), self.token(">>")),
            (Op::Prime, _, [operand]) => self.primary(operand) + "'",
            (Op::Apply, _, [function, argument]) => self.primary(function) + self.index(argument),
            (Op::FunctionSet, _, [domain, range]) => {
                self.hang(self.delimited(domain) + self.token(" ->"), self.delimited(range)).brackets()
            }
            (Op::If, _, [condition, yes, no]) => {
                let branch = |keyword, value| self.arena.line() + keyword + self.expr(value);
                text("IF ") + self.expr(condition) + branch("THEN ", yes) + branch("ELSE ", no)
            }
            (Op::OrStutter, _, [action, view]) => self.bracketed(action).enclose("[", "]_") + self.subscript(view),
            (Op::NoStutter, _, [action, view]) => {
                self.expr(action).enclose(self.token("<<"), self.token(">>_")) + self.subscript(view)
            }
            (Op::WeakFair, _, [view, action]) => text("WF_") + self.subscript(view) + self.expr(action).parens(),
            (Op::StrongFair, _, [view, action]) => text("SF_") + self.subscript(view) + self.expr(action).parens(),
            _ => unreachable!("{op:?} with {} operands", operands.len()),
        }
    }

    /// Prints a conjunction or disjunction. By default it is infix if it fits on one line, and a bulleted list if not.
    fn junction(self, op: Op, precedence: Precedence, items: &'a [Expr]) -> Doc<'a> {
        let bullet = self.arena.text(self.style.unicode(op).unwrap_or(op.spelling())) + " ";
        match self.style.junctions {
            Junctions::Bullets => {
                // An item may start anywhere to the right of its bullet.
                let below = self.style.roll(Spelling::Layout, op, 6).filter(|indent| *indent < 3);
                let items = items.iter().map(|item| match below {
                    Some(indent) => {
                        bullet.clone() + (self.arena.hardline() + self.expr(item)).nest(indent as isize + 1)
                    }
                    None => bullet.clone() + self.expr(item),
                });
                self.arena.intersperse(items, self.arena.hardline())
            }
            Junctions::Infix => {
                let separator = self.arena.line() + op.synonym(self.style.synonyms) + " ";
                self.arena.intersperse(items.iter().map(|item| self.operand(item, precedence)), separator)
            }
            Junctions::ByWidth => {
                let only_infix = |text| self.arena.nil().flat_alt(text);
                let items = items.iter().map(|item| match self.binds_tighter(item, precedence) {
                    true => self.expr(item),
                    false => only_infix("(") + self.expr(item) + only_infix(")"),
                });
                bullet.clone().flat_alt("") + self.arena.intersperse(items, self.arena.line() + bullet)
            }
        }
    }

    fn binder(self, binder: Binder, bounds: &'a [Bound], body: &'a Expr) -> Doc<'a> {
        let bounds = self.bounds(bounds);
        match binder {
            Binder::Filter => self.hang(bounds + " :", self.expr(body)).braces(),
            // `{x \in S : ...}` would be a filter.
            Binder::Map => self.hang(self.operand(body, RELATION) + " :", bounds).braces(),
            Binder::Function => self.hang(bounds + self.token(" |->"), self.expr(body)).brackets(),
            _ => self.hang(self.token(binder.operator().spelling()) + " " + bounds + " :", self.expr(body)),
        }
    }

    pub(super) fn bounds(self, bounds: &'a [Bound]) -> Doc<'a> {
        self.list(bounds.iter().map(|bound| {
            let pattern = match &bound.pattern {
                Pattern::Name(name) => self.arena.text(name.as_str()),
                Pattern::Tuple(names) => self.arena.text(format!("<<{}>>", names.iter().format(", "))),
            };
            pattern + bound.set.as_ref().map(|set| self.token(" \\in ") + self.operand(set, RELATION))
        }))
    }

    fn update(self, update: &'a Update) -> Doc<'a> {
        let path = update.path.iter().map(|selector| match selector {
            Selector::Index(index) => self.index(index),
            Selector::Field(field) => self.arena.text(".") + field.as_str(),
        });
        self.arena.text("!") + self.arena.concat(path) + " = " + self.operand(&update.value, RELATION)
    }

    fn index(self, index: &'a Expr) -> Doc<'a> {
        match index.operands_of(Op::Tuple).filter(|_| self.style.parentheses == Parentheses::Minimal) {
            Some(items @ [_, _, ..]) => self.list(items.iter().map(|item| self.bracketed(item))).brackets(),
            _ => self.bracketed(index).brackets(),
        }
    }

    fn symbol_call(self, symbol: &'a str, args: &'a [Expr]) -> Doc<'a> {
        match args {
            [operand] if symbol.starts_with('^') => self.primary(operand) + symbol,
            [operand] => self.arena.text(symbol.trim_end_matches('.')) + self.primary(operand),
            _ if let Some(nonfix) = self.nonfix(symbol, args) => nonfix,
            [left, right] if let Some(precedence) = self.precedence_of(symbol) => {
                let is_first_link = precedence.chains && matches!(&left.kind, Kind::Call(inner, _) if inner == symbol);
                let left = if is_first_link { self.expr(left) } else { self.operand(left, precedence) };
                left + (self.arena.text(" ") + symbol + self.arena.line()).nest(2) + self.operand(right, precedence)
            }
            _ => self.arena.intersperse(args.iter().map(|arg| self.primary(arg)), format!(" {symbol} ")),
        }
    }

    /// Prints `Op(a)` or `I(a)!Op(b)`.
    fn qualified(self, expr: &'a Expr) -> Doc<'a> {
        let call = |name: &'a Name, args: &'a [Expr]| {
            let args = (!args.is_empty()).then(|| self.list(args.iter().map(|arg| self.expr(arg))).parens());
            // A symbol must form no other token with the `!` before it, or with a parenthesis after it.
            let space = is_symbol(name).then_some(" ");
            self.arena.nil() + space + name.as_str() + space + args
        };
        match &expr.kind {
            Kind::Member(instance, args, member) => call(instance, args) + "!" + self.qualified(member),
            Kind::Call(name, args) => call(name, args),
            _ => self.expr(expr),
        }
    }

    fn fields(self, fields: &'a [(Name, Expr)], separator: &'a str) -> Doc<'a> {
        self.list(fields.iter().map(|(name, value)| self.entry(name, separator, value))).brackets()
    }

    pub(super) fn entry(self, name: &'a Name, separator: &'a str, value: &'a Expr) -> Doc<'a> {
        let is_operator = matches!(value.kind, Kind::Lambda(..));
        self.arena.text(name.as_str()) + separator + if is_operator { self.expr(value) } else { self.delimited(value) }
    }

    pub(super) fn list(self, items: impl Iterator<Item = Doc<'a>>) -> Doc<'a> {
        self.arena.intersperse(items, self.arena.text(",") + self.arena.line()).align().group()
    }

    /// Prints `head tail`, or indents the tail on the next line if it does not fit.
    fn hang(self, head: Doc<'a>, tail: Doc<'a>) -> Doc<'a> {
        (head + (self.arena.line() + tail).nest(2)).align().group()
    }

    fn operand(self, operand: &'a Expr, outer: Precedence) -> Doc<'a> {
        self.parenthesised_unless(self.binds_tighter(operand, outer), operand)
    }

    /// Prints a term that a keyword, comma or arrow follows, in parentheses if it would take that in.
    fn delimited(self, expr: &'a Expr) -> Doc<'a> {
        self.parenthesised_unless(self.shape(expr) != Shape::Open, expr)
    }

    /// Prints the value of a `CASE` arm. A junction with a `CASE` inside needs parentheses, or SANY would give the
    /// next `[]` to that inner `CASE`, even though it stands left of the bullets.
    fn arm(self, value: &'a Expr) -> Doc<'a> {
        if self.style.has(Spelling::BareArms) && value.operator() == Some(Op::Case) && is_formula(value) {
            // The line break puts each arm of the outer `CASE` on a line of its own, to the left of this bullet.
            return (self.arena.text("/\\") + (self.arena.hardline() + self.expr(value)).nest(2)).align();
        }
        match !self.style.has(Spelling::BareArms)
            && matches!(value.operator(), Some(Op::And | Op::Or))
            && value.any(&|part| part.operator() == Some(Op::Case))
        {
            true => self.expr(value).parens(),
            false => self.delimited(value),
        }
    }

    /// Prints a term inside braces or brackets, in parentheses if SANY would take it for a bound.
    fn bracketed(self, expr: &'a Expr) -> Doc<'a> {
        self.parenthesised_unless(!starts_like_bound(expr), expr)
    }

    /// Prints a term that `[`, `.` or `'` may follow.
    fn primary(self, expr: &'a Expr) -> Doc<'a> {
        let is_primary = shape(expr) == Shape::Closed && !matches!(expr.kind, Kind::Int(_));
        self.parenthesised_unless(is_primary, expr)
    }

    fn subscript(self, view: &'a Expr) -> Doc<'a> {
        let is_name = matches!(&view.kind, Kind::Call(_, args) if args.is_empty());
        self.parenthesised_unless(is_name || view.operator() == Some(Op::Tuple), view)
    }

    fn parenthesised_unless(self, can_be_bare: bool, expr: &'a Expr) -> Doc<'a> {
        if can_be_bare { self.expr(expr) } else { self.expr(expr).parens() }
    }
}
