//! The smaller cases that are one edit away from a case.

mod behaviour;
mod cost;
mod parts;
mod slice;
mod terms;
mod units;

pub(crate) use behaviour::{standing_still, with_init_and_next};
use cost::Cost;
pub use cost::shape;
pub use parts::checked_parts;
pub use slice::{slice, slice_item};
use tlafuzz_interpreter::{Budget, Need, NoPrediction, Prediction, State};
use tlafuzz_tla::syntax::{Op, Spec, Standard, Unit};
use tlafuzz_tla::types;

use crate::case::Case;

/// Changes a copy of the specification that it was made for, or finds that it does not apply.
type Edit<'s> = Box<dyn Fn(&mut Spec) -> Option<()> + 's>;

/// Limits that a smaller case must not newly go past, or its witness would fail on a build that has been fixed.
const LIMITS: [Need; 4] = [Need::OpenActions, Need::InfiniteSets, Need::WideIntegers, Need::SubsetAssignment];

/// A case and what is expected of it.
pub type Reduced = (Case, Result<Prediction, NoPrediction>);

/// A list of edits, boldest first. Each that yields a case lowers a cost that cannot fall for ever.
pub struct Reductions<'c> {
    case: &'c Case,
    prediction: Option<&'c Prediction>,
    cost: Cost,
    is_typed: bool,
    is_annotated: bool,
    edits: Vec<Edit<'c>>,
}

impl<'c> Reductions<'c> {
    /// Lists the edits of a case. `suspects` are states near which the checker goes wrong, likeliest first.
    pub fn new(case: &'c Case, prediction: Option<&'c Prediction>, suspects: &'c [State]) -> Reductions<'c> {
        let spec = &case.spec;
        let mut edits = behaviour::edits(spec, prediction, suspects);
        edits.extend(units::edits(spec));
        let (of_many, of_one) = behaviour::fewer_variables(spec, prediction);
        edits.extend(of_many);
        edits.extend(terms::shorter_lists(spec));
        edits.extend(of_one);
        edits.extend(terms::simpler_nodes(spec, prediction, suspects));
        edits.extend(terms::smaller_numbers(spec));
        let (is_typed, is_annotated) = (types::infer(spec).is_ok(), case.is_generated || has_annotations(spec));
        Reductions { case, prediction, cost: Cost::of(spec, prediction), is_typed, is_annotated, edits }
    }

    /// How many reductions there are to [get](Reductions::get).
    pub fn count(&self) -> usize {
        2 * self.edits.len()
    }

    /// Makes one reduction. `None` unless the edit gives a smaller case that reads back and means something.
    pub fn get(&self, index: usize) -> Option<Reduced> {
        let mut spec = self.case.spec.clone();
        self.edits[index / 2](&mut spec)?;
        units::drop_newly_unused(&self.case.spec, &mut spec);
        // Each edit comes twice, since a negative literal needs Integers, and the defect may be in Naturals alone.
        let mut plain = spec.clone();
        spec.complete(true);
        if !index.is_multiple_of(2) {
            plain.complete(plain.uses_module(Standard::Integers.name()));
            spec = Some(plain).filter(|plain| *plain != spec)?;
        }
        let parts = Cost::of(&spec, None).parts.cmp(&self.cost.parts);
        if parts.is_gt() {
            return None;
        }
        if self.is_annotated && (types::infer(&spec).is_err() || !has_annotations(&spec)) {
            spec.annotate();
        }
        // Dead code must not become nonsense. Literals may pass through mixed types on their way to simple ones.
        if self.is_typed && parts.is_lt() && types::infer(&spec).is_err() {
            return None;
        }
        self.accept(&self.case.derive(spec))
    }

    /// Puts a candidate that was made in another way to the test of [`Reductions::get`].
    pub fn accept(&self, candidate: &Case) -> Option<Reduced> {
        let case = Case::read(candidate.to_string().as_bytes(), None, &|_| None).ok()?;
        let expected = Prediction::of(&case.spec, Budget::near(self.prediction));
        // A checker that misses a violation would never finish a model that only the violation ends.
        let is_endless = |prediction: &Prediction| prediction.distinct_states().is_none();
        let is_empty = |prediction: &Prediction| prediction.states().len() == 0;
        let is_sound = match (self.prediction, &expected) {
            (Some(old), Ok(new)) => {
                let keeps_limits = LIMITS.iter().all(|need| old.needs.contains(need) || !new.needs.contains(need));
                (is_endless(old) || !is_endless(new)) && (is_empty(old) || !is_empty(new)) && keeps_limits
            }
            (old, new) => old.is_none() && !new.as_ref().is_err_and(NoPrediction::is_past_budget),
        };
        // A correct checker may refuse a constant formula or a model with no action, and would seem to have the defect.
        let is_new = |test: fn(&Case) -> bool| test(&case) && !test(self.case);
        let is_sound = is_sound
            && !is_new(|case| case.needs(Need::ConstantFormula, None))
            && !is_new(|case| !has_action(&case.spec));
        (is_sound && Cost::of(&case.spec, expected.as_ref().ok()) < self.cost).then_some((case, expected))
    }
}

fn has_action(spec: &Spec) -> bool {
    spec.roots().into_iter().any(|root| root.any(&|expr| matches!(expr.operator(), Some(Op::Prime | Op::Unchanged))))
}

fn has_annotations(spec: &Spec) -> bool {
    spec.units().iter().any(|unit| matches!(unit, Unit::Variable(declared) if declared.annotation.is_some()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_smaller_case_goes_past_no_further_limit() {
        let case = |action: &str| {
            let text =
                format!("---- MODULE M ---- VARIABLE x Init == x = TRUE Next == x' = x Inv == ENABLED ({action}) ====");
            Case::read(text.as_bytes(), None, &|_| None).unwrap()
        };
        let (large, prediction) = (case("x' = x /\\ x' = TRUE"), case("x' = x /\\ x' = TRUE").predict().unwrap());
        let reductions = Reductions::new(&large, Some(&prediction), &[]);
        assert_eq!(["x' = x", "x'"].map(|action| reductions.accept(&case(action)).is_some()), [true, false]);
    }

    #[test]
    fn an_operator_argument_is_never_replaced_by_a_term() {
        let text = "---- MODULE M ---- EXTENDS Sequences VARIABLE x Test(n) == TRUE\n\
            Init == x = <<SelectSeq(<<>>, Test), SelectSeq(<<>>, LAMBDA n : TRUE), IF TRUE THEN 1 ELSE {}>> Next == x' = x ====";
        let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
        let prediction = case.predict().unwrap();
        let reductions = Reductions::new(&case, Some(&prediction), &[]);
        let reduced: Vec<_> = (0..reductions.count()).filter_map(|index| reductions.get(index)).collect();
        assert!(reduced.len() > 5);
        for (case, _) in reduced {
            let tests = case.spec.nodes().into_iter().filter_map(|(_, expr)| expr.operands_of(Op::SelectSeq));
            let mut tests = tests.map(|operands| operands[1].to_string());
            assert!(tests.all(|test| test == "Test" || test.starts_with("LAMBDA")), "{case}");
        }
    }
}
