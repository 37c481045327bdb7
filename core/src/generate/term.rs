//! Builds a term of a wanted type from the rows of the operator table that give that type.

use tlafuzz_tla::syntax::{Category, Expr, Kind, Op, Type};

use super::{Choices, Definitions, Known, Swarm};

/// What a row's type variables stand for.
type Instantiation = [Option<Type>; 2];

/// Makes the terms of one definition.
pub(crate) struct Terms<'g> {
    pub(crate) choices: Choices<'g>,
    pub(super) swarm: &'g Swarm,
    /// The variables, then the bound names, innermost last.
    pub(super) scope: Vec<Known>,
    /// Those that an action under `ENABLED` may assign. None where there is no whole state.
    pub(super) variables: Vec<Known>,
    /// What the terms need at the top of the module, if they may put anything there.
    pub(super) top: Option<Definitions>,
    pub(super) names_made: usize,
}

/// What is asked of a term.
#[derive(Clone, Copy)]
pub(super) struct Want<'t> {
    pub(super) of: &'t Type,
    /// How many more levels of operators there may be.
    pub(super) depth: usize,
    /// Whether the context fixes the type, so that `{}` and `<<1, 2>>` need no annotation.
    pub(super) is_anchored: bool,
}

impl<'t> Want<'t> {
    /// What is asked of an operand.
    pub(super) fn part<'p>(self, of: &'p Type, is_anchored: bool) -> Want<'p> {
        Want { of, depth: self.depth.saturating_sub(1), is_anchored }
    }
}

impl<'g> Terms<'g> {
    pub(crate) fn new(bytes: &'g [u8], swarm: &'g Swarm, scope: &[Known]) -> Terms<'g> {
        let (choices, scope) = (Choices::new(bytes), scope.to_vec());
        Terms { choices, swarm, scope, variables: Vec::new(), top: None, names_made: 0 }
    }

    /// For terms that are evaluated in a state of these variables.
    pub(crate) fn in_state(self, variables: &[Known]) -> Terms<'g> {
        Terms { variables: variables.to_vec(), ..self }
    }

    /// A term whose top is an operator, for a place that fixes its type.
    pub(crate) fn expression(&mut self, of: &Type, depth: usize) -> Expr {
        self.operation(Want { of, depth, is_anchored: true })
    }

    /// Any term, that shows its type wherever it is put.
    pub(crate) fn argument(&mut self, of: &Type, depth: usize) -> Expr {
        self.term(Want { of, depth, is_anchored: false })
    }

    /// A new value for a variable. Its outermost operator usually takes the old value.
    pub(super) fn update(&mut self, variable: &Known) -> Expr {
        self.preferring(variable, |terms| terms.expression(&variable.own, terms.swarm.depth))
    }

    pub(super) fn term(&mut self, want: Want<'_>) -> Expr {
        if want.depth > 0 && self.choices.chance(1, 2) { self.operation(want) } else { self.leaf(want) }
    }

    pub(super) fn operation(&mut self, want: Want<'_>) -> Expr {
        if let Some(untyped) = self.in_another_role(want) {
            return untyped;
        }
        let rows: Vec<(Op, usize)> =
            Op::ALL.iter().map(|op| (*op, self.weight(*op, want.of))).filter(|row| row.1 > 0).collect();
        // The first option is what an empty section gives, so it should change a value.
        let first = rows.iter().position(|(op, _)| !matches!(op.signature().result, Type::Variable(_))).unwrap_or(0);
        match self.choices.weighted(&[&rows[first..], &rows[..first]].concat()) {
            Some(op) => self.form(op, want).unwrap_or_else(|| self.by_signature(op, want)),
            None => self.leaf(want),
        }
    }

    pub(super) fn weight(&self, op: Op, wanted: &Type) -> usize {
        let weight = self.swarm.weight(op);
        let fits = weight > 0
            && match op {
                Op::Tuple => matches!(wanted, Type::Seq(_) | Type::Tuple(_)),
                Op::Record => matches!(wanted, Type::Record(_)),
                Op::Variant => matches!(wanted, Type::Variant(_)),
                Op::Except => matches!(wanted, Type::Function(..) | Type::Seq(_) | Type::Tuple(_) | Type::Record(_)),
                Op::RecordSet => matches!(wanted, Type::Set(element) if matches!(**element, Type::Record(_))),
                Op::Product => matches!(wanted, Type::Set(element) if matches!(**element, Type::Tuple(_))),
                Op::FunctionSet if self.swarm.is_portable() => false,
                Op::Enabled if self.variables.is_empty() => false,
                Op::Prime | Op::Unchanged | Op::OrStutter | Op::NoStutter if self.assigned().is_empty() => false,
                // They are only ever tested for membership.
                _ if op.category() == Category::Infinite => false,
                _ => matches(&op.signature().result, wanted, &mut Instantiation::default()),
            };
        if fits { weight } else { 0 }
    }

    /// A name in scope or a part of one, and otherwise a literal.
    pub(super) fn leaf(&mut self, want: Want<'_>) -> Expr {
        let mut reads = Vec::new();
        for known in self.scope.iter().rev() {
            projections(&|| known.term.clone(), &known.own, want.of, &mut reads);
        }
        if reads.is_empty() || self.choices.chance(1, 3) {
            return self.literal(want.of, want.is_anchored);
        }
        let (count, byte) = (reads.len(), self.choices.below(2 * reads.len()));
        reads.swap_remove(byte.saturating_sub(count))
    }

    pub(super) fn by_signature(&mut self, op: Op, want: Want<'_>) -> Expr {
        let types = self.operand_types(op, want.of);
        let signature = op.signature();
        let mut fixed = if want.is_anchored { signature.result.variables() } else { Vec::new() };
        let (mut operands, start): (Vec<Expr>, _) = (Vec::new(), self.choices);
        for (pattern, own) in signature.operands.iter().zip(&types) {
            let is_anchored = pattern.variables().iter().all(|variable| fixed.contains(variable));
            let want = want.part(own, is_anchored);
            let mut operand = match &operands[..] {
                [first] if types[0] == *own && first.row().is_some() && self.choices.chance(1, 3) => {
                    self.variant(start, want)
                }
                _ => self.term(want),
            };
            if operands.last() == Some(&operand) && !self.choices.chance(1, 4) {
                // `x - x` and `S \cup S` are worth a test, but not half of all tests.
                operand = self.literal(own, is_anchored);
            }
            operands.push(operand);
            fixed.extend(pattern.variables());
        }
        op.of(operands)
    }

    /// Nearly the term that was made from `start`. Two values of one form, compared or joined, take paths of their own.
    pub(super) fn variant(&mut self, start: Choices<'g>, want: Want<'_>) -> Expr {
        let again = self.choices.retrace(start);
        let later = std::mem::replace(&mut self.choices, again);
        let variant = self.term(want);
        self.choices = later;
        variant
    }

    /// The operand types of a row that gives `result`. Free ones are mostly those of something in scope.
    pub(super) fn operand_types(&mut self, op: Op, result: &Type) -> Vec<Type> {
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

    /// The type of a name in scope or of a part of one, three times in four if any passes the test.
    pub(super) fn known_type(&mut self, test: impl Fn(&Type) -> bool) -> Option<Type> {
        let mut types: Vec<&Type> = self.scope.iter().rev().map(|known| &known.own).collect();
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

/// The ways to get the wanted type out of a term by fields and tuple positions, which cannot fail.
fn projections(whole: &dyn Fn() -> Expr, own: &Type, wanted: &Type, found: &mut Vec<Expr>) {
    match own {
        _ if own == wanted => found.push(whole()),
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
