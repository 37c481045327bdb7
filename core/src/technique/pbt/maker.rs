//! Makes the operands of a batch, and its expressions one at a time.

use itertools::Itertools;
use tlafuzz_interpreter::{State, Value};
use tlafuzz_tla::syntax::{Category, Expr, Name, Op, Type, simplest};

use super::FIRST_OF_KIND;
use super::lending::{LENDERS, Lent};
use crate::generate::{Choices, Known, Sections, Swarm, Terms, cast};
use crate::transform::define::Bench;

// The sections after the common ones.
const SIZE: usize = FIRST_OF_KIND;
const FIRST_OPERAND: usize = SIZE + 1;
pub(super) const FIRST_EXPRESSION: usize = FIRST_OPERAND + OPERANDS;

const OPERANDS: usize = 6;
pub(super) const MAX_EXPRESSIONS: usize = 480;

/// The most expressions in a portable batch. A symbolic checker is slow on each, and one known defect spoils the run.
const MAX_PORTABLE: usize = 40;

/// A constant that is a model value.
pub(super) const NIL: Name = Name::new_inline("Nil");

/// A variable, and the constant term that gives it its value.
pub(super) struct Operand {
    pub(super) variable: Known,
    pub(super) term: Expr,
    value: Value,
}

/// A term over the operands, and the number of its section.
pub(super) struct Expression {
    pub(super) number: usize,
    pub(super) term: Expr,
    pub(super) ty: Type,
}

pub(super) struct Maker {
    pub(super) swarm: Swarm,
    pub(super) operands: Vec<Operand>,
    /// How many sections make an expression.
    pub(super) count: usize,
    variables: Vec<Known>,
    state: [State; 1],
    bench: Bench,
    lent: Lent,
}

impl Maker {
    pub(super) fn new(sections: &Sections, mut swarm: Swarm) -> Maker {
        let choices = &mut Choices::new(sections.get(SIZE));
        let missing = MAX_EXPRESSIONS / 4 - choices.within(0..=MAX_EXPRESSIONS / 4);
        swarm.is_wide = choices.chance(1, 6) && !swarm.is_portable() && swarm.allows(Op::Range);
        let count = match () {
            () if swarm.is_portable() => MAX_PORTABLE - missing % (MAX_PORTABLE / 4 + 1),
            () if swarm.is_wide => (MAX_EXPRESSIONS - missing) / 3,
            () => MAX_EXPRESSIONS - missing,
        };
        let operands =
            (0..OPERANDS).map(|index| operand(index, sections.get(FIRST_OPERAND + index), &swarm)).collect_vec();
        let variables = operands.iter().map(|operand| operand.variable.clone()).collect_vec();
        let state = [operands.iter().map(|operand| operand.value.clone()).collect()];
        let bench = Bench::with_library(&variables, &swarm);
        Maker { swarm, operands, count, variables, state, bench, lent: Lent::default() }
    }

    /// How many of the first expressions lend. What is lent is untyped, and so not portable.
    pub(super) fn lenders(&self) -> usize {
        if self.swarm.is_portable() { 0 } else { LENDERS }
    }

    /// The expression of a section, which may have no value yet, and the sub-terms that it would lend.
    pub(super) fn draft(&self, number: usize, section: &[u8]) -> (Expression, Vec<Known>) {
        let scope = self.lent.scope_of(section, &self.variables);
        let terms = Terms::new(section, &self.swarm, &scope);
        let mut terms = if number < self.lenders() { terms.lending(number) } else { terms };
        let ty = match terms.choices.below(4) {
            0 => terms.any_type(),
            1 => terms.choices.pick(&scope).ty.clone(),
            _ => Type::Bool,
        };
        let term = terms.expression(&ty, self.swarm.depth.max(2));
        let offered = terms.take_lent();
        let named = |Known { term, ty, .. }| Known::local(cast(terms.fresh("t"), &ty, term), ty);
        let offered = offered.into_iter().map(named).collect();
        (Expression { number, term, ty }, offered)
    }

    /// The expression of a section, if it can be given a value. The lenders must be made first, and in order.
    pub(super) fn make(&mut self, number: usize, section: &[u8]) -> Option<Expression> {
        let (Expression { term, ty, .. }, offered) = self.draft(number, section);
        let Maker { swarm, variables, state, bench, lent, .. } = self;
        let is_usable = |term: &Expr| is_closed(term, variables, swarm) && bench.values(term, state).is_some();
        lent.add(number, offered, is_usable);
        bench.made_defined(term, &ty, state).map(|(term, _)| Expression { number, term, ty })
    }
}

/// Whether a term names only the operators of a library, and variables that hold no model value.
fn is_closed(term: &Expr, variables: &[Known], swarm: &Swarm) -> bool {
    term.free_names()
        .into_iter()
        .all(|name| swarm.calls(name) || variables.iter().any(|known| !known.is_model && known.name() == *name))
}

pub(super) fn has_nil(swarm: &Swarm) -> bool {
    swarm.has(Category::Untyped) && swarm.has(Category::Configuration)
}

fn operand(index: usize, bytes: &[u8], swarm: &Swarm) -> Operand {
    let (mut terms, mut bench, no_state) =
        (Terms::new(bytes, swarm, &[]), Bench::with_library(&[], swarm), [State::from([])]);
    if index == 1 && has_nil(swarm) {
        let variable = Known::global(format!("var{index}"), Type::Str).holding_model_value();
        return Operand { variable, term: Expr::name(NIL), value: Value::Model(NIL) };
    }
    let ty = if index == 0 { Type::Int } else { swarm.draw_type(&mut terms.choices, 2) };
    let candidates = [terms.argument(&ty, 1), terms.literal(&ty, true), simplest(&ty, "x")];
    let defined = candidates.into_iter().find_map(|term| bench.made_defined(term, &ty, &no_state));
    let (ty, (term, values)) = defined.map_or((Type::Int, (Expr::int(0), vec![Value::Int(0)])), |made| (ty, made));
    Operand { variable: Known::global(format!("var{index}"), ty), term, value: values[0].clone() }
}
