//! Builds a term of a wanted type from the rows of the operator table that give that type.

mod action;
mod forms;
mod indirect;
mod literal;
mod scope;

pub(crate) use action::Manner;
pub(crate) use indirect::Definitions;
pub(crate) use scope::Known;
use tlafuzz_tla::syntax::{Category, Expr, Kind, Op, Type};

use super::swarm::Place;
use super::{Choices, Swarm, cast};

/// What a row's type variables stand for.
type Instantiation = [Option<Type>; 8];

/// Generates the terms and actions of one definition from one section of the input.
pub(crate) struct Terms<'g> {
    pub(crate) choices: Choices<'g>,
    swarm: &'g Swarm,
    /// The variables, then the bound names, innermost last.
    scope: Vec<Known>,
    /// The variables that an action under `ENABLED` may assign. Empty where `ENABLED` may not be used.
    variables: Vec<Known>,
    /// The top-level definitions made so far, or `None` if the terms may not make any.
    top: Option<Definitions>,
    names_made: usize,
    /// The collections that have been made so far, if they are to be lent to other terms.
    lent: Option<Vec<Known>>,
}

/// What is asked of a term.
#[derive(Clone, Copy)]
pub(super) struct Want<'t> {
    ty: &'t Type,
    /// How many more levels of operators there may be.
    depth: usize,
    /// Whether the context fixes the type, so that `{}` and `<<1, 2>>` need no annotation.
    is_anchored: bool,
}

impl Want<'_> {
    /// What is asked of an operand, which has one level less to spend.
    fn part<'p>(self, ty: &'p Type, is_anchored: bool) -> Want<'p> {
        Want { ty, depth: self.depth.saturating_sub(1), is_anchored }
    }
}

impl<'g> Terms<'g> {
    pub(crate) fn new(bytes: &'g [u8], swarm: &'g Swarm, scope: &[Known]) -> Terms<'g> {
        let (choices, scope) = (Choices::new(bytes), scope.to_vec());
        Terms { choices, swarm, scope, variables: Vec::new(), top: None, names_made: 0, lent: None }
    }

    /// Keeps each collection that an operator makes, for [`Terms::take_lent`]. The names in them are apart from those of
    /// any term that does not lend, and of any with another `number`.
    pub(crate) fn lending(self, number: usize) -> Terms<'g> {
        Terms { lent: Some(Vec::new()), names_made: 100 * (number + 1), ..self }
    }

    /// The collections that were kept. Some may use a name that is bound around them.
    pub(crate) fn take_lent(&mut self) -> Vec<Known> {
        self.lent.take().unwrap_or_default()
    }

    /// Says that the terms are evaluated in a state of these variables, which allows `ENABLED`.
    pub(crate) fn in_state(self, variables: &[Known]) -> Terms<'g> {
        Terms { variables: variables.to_vec(), ..self }
    }

    /// A term whose top is an operator, for a place that fixes its type.
    pub(crate) fn expression(&mut self, ty: &Type, depth: usize) -> Expr {
        self.operation(Want { ty, depth, is_anchored: true })
    }

    /// A term whose type can be inferred without any context.
    pub(crate) fn argument(&mut self, ty: &Type, depth: usize) -> Expr {
        self.term(Want { ty, depth, is_anchored: false })
    }

    /// A new value for a variable. Its outermost operator usually takes the old value.
    fn update(&mut self, variable: &Known) -> Expr {
        self.preferring(variable, |terms| terms.expression(&variable.ty, terms.swarm.depth))
    }

    fn term(&mut self, want: Want<'_>) -> Expr {
        if want.depth > 0 && self.choices.chance(1, 2) { self.operation(want) } else { self.leaf(want) }
    }

    fn operation(&mut self, want: Want<'_>) -> Expr {
        let term = self.any_operation(want);
        if let Some(lent) = self.lent.as_mut().filter(|_| !want.ty.parts().is_empty()) {
            lent.push(Known::local(term.clone(), want.ty.clone()));
        }
        term
    }

    fn any_operation(&mut self, want: Want<'_>) -> Expr {
        if let Some(special) = self.in_another_role(want).or_else(|| self.library_call(want)) {
            return special;
        }
        let rows = self.swarm.rows(want.ty, self.place(), || self.rows(want.ty));
        match self.choices.weighted(&rows) {
            Some(op) => self.form(op, want).unwrap_or_else(|| self.by_signature(op, want)),
            None => self.leaf(want),
        }
    }

    /// Now and then, a call of one of the swarm's library operators that can give the wanted type.
    fn library_call(&mut self, want: Want<'_>) -> Option<Expr> {
        let operators = &self.swarm.library_operators;
        let operator = (!operators.is_empty() && self.choices.chance(1, 2)).then(|| self.choices.pick(operators))?;
        let (signature, mut chosen) = (&operator.signatures[0], Instantiation::default());
        let has_room = signature
            .operands
            .iter()
            .chain(&signature.result)
            .flat_map(Type::variables)
            .all(|id| (id as usize) < chosen.len());
        (has_room && matches(signature.result.as_ref()?, want.ty, &mut chosen)).then_some(())?;
        let mut args = Vec::new();
        for pattern in &signature.operands {
            args.push(match pattern.substitute(&mut |id| chosen[id as usize].clone().unwrap_or(Type::Int)) {
                Type::Operator(params, result) => self.lambda(&params, |terms, _| terms.body(want.part(&result, true))),
                ty if matches!(pattern, Type::Variable(_) | Type::Set(_)) => self.term(want.part(&ty, false)),
                // An override may insist on a function, though its definition would never apply that.
                ty => self
                    .only_knowing(self.known_that(|known| !known.is_model), |terms| terms.term(want.part(&ty, false))),
            });
        }
        // The library's types are only inferred, so the term around the call must not depend on them.
        Some(cast(self.fresh("t"), want.ty, operator.call(args)))
    }

    fn place(&self) -> Place {
        let has_next_value = self.scope.iter().any(|known| known.term.operator() == Some(Op::Prime));
        Place { is_portable: self.swarm.is_portable(), has_state: !self.variables.is_empty(), has_next_value }
    }

    /// The rows of the operator table that can give the wanted type here, with their weights.
    fn rows(&self, wanted: &Type) -> Vec<(Op, usize)> {
        let mut rows: Vec<_> =
            Op::ALL.iter().map(|op| (*op, self.weight(*op, wanted))).filter(|row| row.1 > 0).collect();
        // The first option is what an empty section gives, so it should change a value.
        let first = rows.iter().position(|(op, _)| !matches!(op.signature().result, Type::Variable(_))).unwrap_or(0);
        rows.rotate_left(first);
        rows
    }

    /// The weight of a row of the operator table, or zero if the row cannot give the wanted type here.
    fn weight(&self, op: Op, wanted: &Type) -> usize {
        let weight = self.swarm.weight(op);
        let fits = weight > 0
            && match op {
                Op::Tuple => matches!(wanted, Type::Seq(_) | Type::Tuple(_)),
                Op::Record => matches!(wanted, Type::Record(_)),
                Op::Variant => matches!(wanted, Type::Variant(_)),
                Op::Except => matches!(wanted, Type::Function(..) | Type::Seq(_) | Type::Tuple(_) | Type::Record(_)),
                Op::RecordSet => matches!(wanted, Type::Set(element) if matches!(**element, Type::Record(_))),
                Op::Product => matches!(wanted, Type::Set(element) if matches!(**element, Type::Tuple(_))),
                Op::FunctionSet if self.place().is_portable => false,
                Op::Enabled if !self.place().has_state => false,
                Op::Prime | Op::Unchanged | Op::OrStutter | Op::NoStutter if !self.place().has_next_value => false,
                // Infinite sets are generated only where they need not be enumerated.
                _ if op.category() == Category::Infinite => false,
                _ => matches(&op.signature().result, wanted, &mut Instantiation::default()),
            };
        if fits { weight } else { 0 }
    }

    /// A name in scope or a part of one, and otherwise a literal.
    fn leaf(&mut self, want: Want<'_>) -> Expr {
        let mut reads = Vec::new();
        for known in self.scope.iter().rev() {
            projections(&|| known.term.clone(), &known.ty, want.ty, &mut reads);
        }
        if reads.is_empty() || self.choices.chance(1, 3) {
            return self.literal(want.ty, want.is_anchored);
        }
        let (count, byte) = (reads.len(), self.choices.below(2 * reads.len()));
        reads.swap_remove(byte.saturating_sub(count))
    }

    /// Applies an operator to operands of the types that its signature gives.
    fn by_signature(&mut self, op: Op, want: Want<'_>) -> Expr {
        let types = self.operand_types(op, want.ty);
        let signature = op.signature();
        let mut fixed = if want.is_anchored { signature.result.variables() } else { Vec::new() };
        let (mut operands, start): (Vec<Expr>, _) = (Vec::new(), self.choices);
        for (pattern, ty) in signature.operands.iter().zip(&types) {
            let is_anchored = pattern.variables().iter().all(|variable| fixed.contains(variable));
            let want = want.part(ty, is_anchored);
            let mut operand = match &operands[..] {
                [first] if types[0] == *ty && first.operator().is_some() && self.choices.chance(1, 3) => {
                    self.near_copy(start, want)
                }
                _ => self.term(want),
            };
            if operands.last() == Some(&operand) && !self.choices.chance(1, 4) {
                // `x - x` and `S \cup S` are worth a test, but not half of all tests.
                operand = self.literal(ty, is_anchored);
            }
            operands.push(operand);
            fixed.extend(pattern.variables());
        }
        op.of(operands)
    }

    /// Remakes the term from `start` with one decision changed. Checkers have special code for two values of one form.
    fn near_copy(&mut self, start: Choices<'g>, want: Want<'_>) -> Expr {
        let again = self.choices.retrace(start);
        let later = std::mem::replace(&mut self.choices, again);
        let copy = self.term(want);
        self.choices = later;
        copy
    }

    /// The operand types of a row that gives `result`. Free type variables mostly get a type that is in scope.
    fn operand_types(&mut self, op: Op, result: &Type) -> Vec<Type> {
        let signature = op.signature();
        let mut chosen = Instantiation::default();
        matches(&signature.result, result, &mut chosen);
        for pattern in &signature.operands {
            if pattern.variables().iter().any(|variable| chosen[*variable as usize].is_none()) {
                let known = self.known_type(|candidate| matches(pattern, candidate, &mut chosen.clone()));
                known.map(|known| matches(pattern, &known, &mut chosen));
            }
            for variable in pattern.variables() {
                chosen[variable as usize].get_or_insert_with(|| self.any_type());
            }
        }
        let fill =
            |pattern: &Type| pattern.substitute(&mut |variable| chosen[variable as usize].clone().unwrap_or(Type::Int));
        signature.operands.iter().map(fill).collect()
    }

    /// A type that passes `test`, of a name in scope or a part of one. One time in four it gives `None` anyway.
    fn known_type(&mut self, test: impl Fn(&Type) -> bool) -> Option<Type> {
        let mut types: Vec<&Type> = self.scope.iter().rev().map(|known| &known.ty).collect();
        let mut next = 0;
        while let Some(&whole) = types.get(next) {
            types.extend(whole.parts());
            next += 1;
        }
        types.retain(|candidate| test(candidate));
        (!types.is_empty() && !self.choices.chance(1, 4)).then(|| (*self.choices.pick(&types)).clone())
    }

    pub(crate) fn any_type(&mut self) -> Type {
        match self.choices.below(4) {
            3 if self.swarm.has(Category::SetsOfSets) => self.swarm.draw_lazy_set(&mut self.choices),
            _ if let Some(known) = self.known_type(|known| known.parts().is_empty()) => known,
            _ => self.swarm.draw_type(&mut self.choices, 1),
        }
    }
}

/// Whether `actual` is an instance of `pattern`. Records in `chosen` what the type variables stand for.
fn matches(pattern: &Type, actual: &Type, chosen: &mut Instantiation) -> bool {
    match (pattern, actual) {
        (Type::Variable(variable), _) => chosen[*variable as usize].get_or_insert_with(|| actual.clone()) == actual,
        (Type::Named(_), _) => pattern == actual,
        _ if std::mem::discriminant(pattern) != std::mem::discriminant(actual) => false,
        _ => {
            let (patterns, parts) = (pattern.parts(), actual.parts());
            patterns.len() == parts.len() && patterns.into_iter().zip(parts).all(|(p, a)| matches(p, a, chosen))
        }
    }
}

/// Collects the parts of `whole` that have the wanted type, using only fields and tuple positions, which cannot fail.
fn projections(whole: &dyn Fn() -> Expr, ty: &Type, wanted: &Type, found: &mut Vec<Expr>) {
    match ty {
        _ if ty == wanted => found.push(whole()),
        Type::Record(row) => {
            for (name, field) in row.entries.iter() {
                projections(&|| Kind::Field(Box::new(whole()), name.clone()).into(), field, wanted, found);
            }
        }
        Type::Tuple(items) => {
            for (item, position) in items.iter().zip(1..) {
                projections(&|| Op::Apply.of([whole(), Expr::int(position)]), item, wanted, found);
            }
        }
        _ => {}
    }
}
