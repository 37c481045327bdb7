//! Changes to one term of a case, among which a search can find the one that makes a checker right.

use itertools::Itertools;
use tlafuzz_interpreter::{Budget, Model, Prediction, Value};
use tlafuzz_tla::print::one_line;
use tlafuzz_tla::syntax::{Expr, Fresh, Op, Path, Spec};

use super::mutate::Survey;
use super::probe::Probe;
use super::rewrite::Rule;
use crate::case::Case;
use crate::rules::Rules;

/// In which the values of operands are looked for.
const MAX_STATES: usize = 20;

/// A case with one term changed.
#[derive(Clone, Debug)]
pub struct WorkaroundCandidate {
    /// The changed case.
    pub case: Case,
    /// What is expected of that.
    pub prediction: Prediction,
    /// The term that was there, on one line.
    pub old: String,
    /// Its outermost operator, as a word.
    pub operator: String,
    /// Its line and module, if it was read from text.
    pub place: Option<String>,
    /// Those of its operands that are no literals, each with the first value that it has.
    pub operands: Vec<(String, Value)>,
    /// The term that is there now.
    pub new: String,
    /// Whether the case means what it meant.
    pub is_equal: bool,
    /// The general form of the change, if it has one that a signature can use.
    pub rule: Option<Rule>,
}

struct Change {
    path: Path,
    new: Expr,
    rule: Option<Rule>,
    /// If not, it can be equal only by chance.
    is_meant_to_be_equal: bool,
}

impl WorkaroundCandidate {
    /// Equal terms by the built-in rules, then mutations of an operator. Of each kind, those of small terms come first.
    pub fn all<'c>(case: &'c Case, prediction: &'c Prediction) -> impl Iterator<Item = WorkaroundCandidate> + 'c {
        let survey = Survey::new(&case.spec, Some(prediction));
        let is_computed = |path: &Path| case.spec.at(path).row().is_some() && !case.spec.at(path).is_literal();
        let paths =
            survey.paths().into_iter().filter(is_computed).sorted_by_cached_key(|path| case.spec.at(path).size());
        let paths = paths.collect_vec();
        let by_rules = paths.iter().flat_map(|path| by_rules(&case.spec, path));
        let mutations = paths.iter().flat_map(|path| survey.mutations(std::slice::from_ref(path)));
        // What is wrapped in a further operator is still there.
        let mutations = mutations.filter(|own| !own.new.any(&|part| part == case.spec.at(&own.path)));
        let mutated =
            mutations.map(|own| Change { path: own.path, new: own.new, rule: None, is_meant_to_be_equal: false });
        by_rules.chain(mutated).collect_vec().into_iter().filter_map(move |change| made(case, prediction, change))
    }

    /// Terms that equal a probe's, the last being its value. `case` is what [`Probe::asserting`] makes of it alone.
    pub fn of_probe(probe: &Probe, case: &Case) -> Vec<WorkaroundCandidate> {
        let spec = &case.spec;
        let result = Expr::name(case.variables()[0]);
        let gives_result = |expr: &Expr| expr.operands_of(Op::Eq).is_some_and(|sides| sides[0] == result);
        let found = spec.nodes().into_iter().find(|(_, expr)| gives_result(expr)).zip(case.predict().ok());
        let Some(((above, _), prediction)) = found else { return Vec::new() };
        let path = [above, vec![1]].concat();
        let value = Change {
            path: path.clone(),
            new: tlafuzz_interpreter::literal(probe.value(), None),
            rule: None,
            is_meant_to_be_equal: true,
        };
        by_rules(spec, &path).into_iter().chain([value]).filter_map(|own| made(case, &prediction, own)).collect()
    }
}

/// Those that leave out the operator come first, and then the shortest.
fn by_rules(spec: &Spec, path: &Path) -> Vec<Change> {
    let old = spec.at(path);
    let fitting = Rules::built_in().equations().iter().filter(|own| own.fits(old, spec));
    let changes = fitting.filter_map(|own| {
        let new = own.applied(old, &mut Fresh::new(spec))?;
        Some(Change { path: path.clone(), new, rule: own.as_rule(), is_meant_to_be_equal: true })
    });
    changes.sorted_by_cached_key(|own| (own.new.any(&|part| part.row() == old.row()), own.new.size())).collect()
}

fn made(case: &Case, expected: &Prediction, change: Change) -> Option<WorkaroundCandidate> {
    let (old, mut spec) = (case.spec.at(&change.path), case.spec.clone());
    *spec.at_mut(&change.path) = change.new.clone();
    spec.complete(true);
    let prediction = Prediction::of(&spec, Budget::near(Some(expected))).ok()?;
    let is_equal = change.is_meant_to_be_equal && prediction.is_like(expected);
    (is_equal == change.is_meant_to_be_equal).then_some(())?;
    let seen = Model::observe(&case.spec, expected.states().map(|(state, _)| state).take(MAX_STATES), true, false);
    let valued =
        |operand: &Expr| Some((one_line(operand), seen.iter().find(|own| own.node == operand.id())?.value.clone()));
    let operands = old.scoped_children().into_iter().filter(|(own, bound)| bound.is_empty() && !own.is_literal());
    Some(WorkaroundCandidate {
        old: one_line(old),
        operator: old.row()?.word(),
        place: case.spec.place(old.origin),
        operands: operands.filter_map(|(own, _)| valued(own)).collect(),
        new: one_line(&change.new),
        is_equal,
        rule: change.rule,
        case: case.derive(spec),
        prediction,
    })
}
