//! Changes to one term of a case, among which a search can find the one that makes a checker right.

use itertools::Itertools;
use tlafuzz_interpreter::{Budget, Model, Prediction, Value, literal};
use tlafuzz_tla::print::one_line;
use tlafuzz_tla::syntax::{Expr, Fresh, Op, Path, Spec};

use super::probe::Probe;
use crate::case::Case;
use crate::rules::Rules;
use crate::transform::mutate::{Mutation, Survey};
use crate::transform::rewrite::Rule;

/// How many states are searched for the values of operands.
const MAX_STATES: usize = 20;

/// A case with one term changed.
#[derive(Clone, Debug)]
pub struct WorkaroundCandidate {
    /// The changed case.
    pub case: Case,
    /// The prediction for the changed case.
    pub prediction: Prediction,
    /// The term that was there, on one line.
    pub old: String,
    /// The old term's outermost operator, as a word.
    pub operator: String,
    /// The old term's line and module, if it was read from text.
    pub place: Option<String>,
    /// The old term's operands that are not literals, each with the first value that it has.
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
    /// False for a mutation, which can be equal only by chance.
    is_meant_to_be_equal: bool,
}

impl WorkaroundCandidate {
    /// All candidates: equal terms by the built-in rules, then mutations. In each group, small terms come first.
    pub fn all<'c>(case: &'c Case, prediction: &'c Prediction) -> impl Iterator<Item = WorkaroundCandidate> + 'c {
        let survey = Survey::new(&case.spec, Some(prediction));
        let is_computed = |path: &Path| case.spec.at(path).operator().is_some() && !case.spec.at(path).is_literal();
        let mut paths = survey.paths().into_iter().filter(is_computed).collect_vec();
        paths.sort_by_cached_key(|path| case.spec.at(path).size());
        let by_rules = paths.iter().flat_map(|path| by_rules(&case.spec, path));
        let mutations = paths.iter().flat_map(|path| survey.mutations(std::slice::from_ref(path)));
        // A mutation that only wraps the term cannot avoid a defect in it.
        let mutations = mutations.filter(|Mutation { path, new, .. }| !new.any(&|part| part == case.spec.at(path)));
        let mutated =
            mutations.map(|Mutation { path, new, .. }| Change { path, new, rule: None, is_meant_to_be_equal: false });
        by_rules.chain(mutated).collect_vec().into_iter().filter_map(move |change| candidate(case, prediction, change))
    }

    /// Candidates with a term equal to the probe's, its value last. `case` is [`Probe::asserting`] of that probe alone.
    pub fn of_probe(probe: &Probe, case: &Case) -> Vec<WorkaroundCandidate> {
        let spec = &case.spec;
        let result = Expr::name(case.variables()[0]);
        let gives_result = |expr: &Expr| expr.operands_of(Op::Eq).is_some_and(|sides| sides[0] == result);
        let found = spec.nodes().into_iter().find(|(_, expr)| gives_result(expr)).zip(case.predict().ok());
        let Some(((above, _), prediction)) = found else { return Vec::new() };
        let path = [above, vec![1]].concat();
        let value =
            Change { path: path.clone(), new: literal(probe.value(), None), rule: None, is_meant_to_be_equal: true };
        by_rules(spec, &path)
            .into_iter()
            .chain([value])
            .filter_map(|change| candidate(case, &prediction, change))
            .collect()
    }
}

/// The rewrites of a term by the built-in rules. Those without its operator come first, and then the shortest.
fn by_rules(spec: &Spec, path: &Path) -> Vec<Change> {
    let old = spec.at(path);
    let fitting = Rules::built_in().equations().iter().filter(|equation| equation.fits(old, spec));
    let changes = fitting.filter_map(|equation| {
        let new = equation.applied(old, &mut Fresh::new(spec))?;
        Some(Change { path: path.clone(), new, rule: equation.as_rule(), is_meant_to_be_equal: true })
    });
    changes
        .sorted_by_cached_key(|change| (change.new.any(&|part| part.operator() == old.operator()), change.new.size()))
        .collect()
}

fn candidate(case: &Case, expected: &Prediction, change: Change) -> Option<WorkaroundCandidate> {
    let (old, mut spec) = (case.spec.at(&change.path), case.spec.clone());
    *spec.at_mut(&change.path) = change.new.clone();
    spec.complete(true);
    let prediction = Prediction::of(&spec, Budget::near(Some(expected))).ok()?;
    let is_equal = change.is_meant_to_be_equal && prediction.is_like(expected);
    (is_equal == change.is_meant_to_be_equal).then_some(())?;
    let observed = Model::observe(&case.spec, expected.states().map(|(state, _)| state).take(MAX_STATES), true, false);
    let valued = |operand: &Expr| {
        Some((one_line(operand), observed.iter().find(|seen| seen.node == operand.id())?.value.clone()))
    };
    let operands = old.scoped_children().into_iter().filter(|(term, bound)| bound.is_empty() && !term.is_literal());
    Some(WorkaroundCandidate {
        old: one_line(old),
        operator: old.operator()?.word(),
        place: case.spec.place(old.origin),
        operands: operands.filter_map(|(term, _)| valued(term)).collect(),
        new: one_line(&change.new),
        is_equal,
        rule: change.rule,
        case: case.derive(spec),
        prediction,
    })
}
