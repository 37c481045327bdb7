//! Terms taken out of a case as they were evaluated, so that a checker can be asked about each on its own.

use std::fmt;

use itertools::Itertools;
use tlafuzz_interpreter::{Budget, Model, Need, Prediction, State, Value, Verdict, declare_model_values_in, literal};
use tlafuzz_tla::print::one_line;
use tlafuzz_tla::syntax::{
    Declaration, Def, Expr, Fresh, Kind, Name, Names, Op, Spec, Standard, Unit, as_identifier, fields_mut,
};

use crate::case::Case;
use crate::transform::reduce::standing_still;
use crate::transform::rewrite::Rule;

/// The budget for one probe. It is small, since a checker gets a hundred probes in one run.
const BUDGET: Budget = Budget { steps_per_state: 100_000, ..Budget::GENERAL };

/// A closed term that has a value.
#[derive(Clone, Debug)]
pub struct Probe {
    pub(crate) term: Expr,
    value: Value,
    /// Whether the values that came from variables are put into variables again.
    is_open: bool,
}

impl Probe {
    /// The terms that are evaluated in a state, or for the initial states if there is none. The smallest come first.
    pub fn all_at(case: &Case, state: Option<&State>) -> Vec<Probe> {
        let observed = Model::observe(&case.spec, state.into_iter(), state.is_none(), true);
        let terms = observed
            .into_iter()
            .filter_map(|seen| seen.closed)
            .filter(|term| !term.children().is_empty() || term.operator().is_some());
        let valued = |term: Expr| {
            let prediction = Prediction::of(&assigning(&case.spec, vec![term.clone()], Vec::new()), BUDGET).ok()?;
            Some(Probe { value: prediction.states().next()?.0[0].clone(), term, is_open: false })
        };
        terms.unique_by(Expr::to_string).sorted_by_key(Expr::size).filter_map(valued).collect()
    }

    /// This probe with its operands back in variables, if any came from one. A checker may take another path for those.
    pub fn opened(&self) -> Option<Probe> {
        self.term.any(&|expr| expr.origin.is_of_variable()).then(|| Probe { is_open: true, ..self.clone() })
    }

    /// A case whose one state starts with the value of each probe.
    pub fn batch(probes: &[Probe], origin: &Case) -> Case {
        let (mut operands, mut fresh): (Vec<(Name, Expr)>, _) = (Vec::new(), Fresh::apart_from(&origin.spec));
        let term = |probe: &Probe| {
            let mut term = probe.term.clone();
            term.for_each_mut(&mut |expr| {
                if probe.is_open && expr.origin.is_of_variable() {
                    // Equal values may differ in type, so each gets a variable of its own.
                    let name = fresh.name("operand");
                    operands.push((name.clone(), std::mem::replace(expr, Expr::name(name))));
                }
            });
            term
        };
        let mut spec = assigning(&origin.spec, probes.iter().map(term).collect(), operands);
        spec.annotate();
        origin.derive(spec)
    }

    /// A [`Probe::batch`] with an invariant that each value is right, for a checker that tells only its verdict.
    pub fn asserting(probes: &[Probe], origin: &Case) -> Case {
        Probe::testing(probes, Op::Eq, origin)
    }

    /// A case that has this verdict only if the term has its right value.
    pub fn deciding(&self, verdict: Verdict, origin: &Case) -> Case {
        Probe::testing(std::slice::from_ref(self), if verdict == Verdict::Pass { Op::Eq } else { Op::Neq }, origin)
    }

    fn testing(probes: &[Probe], test: Op, origin: &Case) -> Case {
        let mut spec = Probe::batch(probes, origin).spec;
        let compare = |(declared, probe): (&&Declaration, &Probe)| {
            test.of([Expr::name(declared.param.name.clone()), literal(&probe.value, declared.annotation.as_ref())])
        };
        let body = Expr::junction(Op::And, Names::new(&spec).variables().iter().zip(probes).map(compare).collect());
        declare_model_values_in(&mut spec, probes.iter().map(|probe| &probe.value));
        let name = Fresh::new(&spec).name("Inv");
        spec.modules[0].units.push(Unit::Def(Def::new(name.clone(), body)));
        spec.config.invariants.push(name);
        spec.complete(origin.uses_module(Standard::Integers.name()));
        origin.derive(spec)
    }

    /// Whether the term alone needs one of these capabilities.
    pub fn needs_any(&self, needs: &[Need], origin: &Case) -> bool {
        let alone = Probe::batch(std::slice::from_ref(self), origin);
        needs.iter().any(|need| alone.needs(*need, None))
    }

    /// Whether the term alone needs a capability, counting what shows only as it is evaluated.
    pub fn goes_past(&self, need: Need, origin: &Case) -> bool {
        let alone = Probe::batch(std::slice::from_ref(self), origin);
        Prediction::of(&alone.spec, BUDGET).ok().is_none_or(|prediction| alone.needs(need, Some(&prediction)))
    }

    /// Whether another probe's term is a part of this probe's.
    pub fn contains(&self, other: &Probe) -> bool {
        self.term.any(&|part| *part == other.term)
    }

    /// The case with each use of the probe's operator replaced by its value. `None` unless each use has one value, and
    /// the result has the same prediction and no such operator left.
    pub fn evaluated_in(&self, case: &Case, prediction: &Prediction) -> Option<Case> {
        const MAX_STATES: usize = 100;
        let states = prediction.states().map(|(state, _)| state).take(MAX_STATES);
        let observed = Model::observe(&case.spec, states, true, false);
        let values = observed.into_iter().map(|seen| (seen.node, seen.value)).into_group_map();
        let is_use = |expr: &Expr| expr.operator() == self.term.operator() && called(expr) == called(&self.term);
        let (mut spec, mut paths) = (case.spec.clone(), case.spec.paths_where(&is_use));
        paths.dedup_by(|inner, outer| inner.starts_with(outer));
        for path in &paths {
            let value = values.get(&case.spec.at(path).id())?.iter().all_equal_value().ok()?;
            *spec.at_mut(path) = literal(value, None);
            declare_model_values_in(&mut spec, [value]);
        }
        spec.complete(case.uses_module(Standard::Integers.name()));
        let is_kept = || Prediction::of(&spec, Budget::rewritten(prediction)).is_ok_and(|new| new.is_like(prediction));
        (!paths.is_empty() && spec.paths_where(&is_use).is_empty() && is_kept()).then(|| case.derive(spec))
    }

    /// The outermost operator, as a word.
    pub fn operator(&self) -> String {
        self.term
            .operator()
            .map(Op::word)
            .or_else(|| called(&self.term).map(|name| as_identifier(name)))
            .unwrap_or_default()
    }

    /// The term as it stands in the case that it was taken from, with its line, if that was read from text.
    pub fn source(&self, case: &Case) -> Option<(String, String)> {
        let place = |term: &Expr| (term.origin.module, term.origin.start, term.origin.end, term.operator());
        let (_, found) = case.spec.nodes().into_iter().find(|(_, term)| place(term) == place(&self.term))?;
        Some((one_line(found), case.spec.place(found.origin)?))
    }

    /// The right value.
    pub fn value(&self) -> &Value {
        &self.value
    }
}

impl Rule {
    /// A pattern of the probe's outermost operator alone.
    pub fn outline(probe: &Probe) -> Rule {
        let mut pattern = probe.term.clone();
        for (field, number) in fields_mut(&mut pattern).into_iter().zip(1..) {
            *field = format!("field{number}").into();
        }
        for (child, number) in pattern.children_mut().into_iter().zip(1..) {
            *child = Expr::name(format!("hole{number}"));
        }
        Rule::of(pattern, None)
    }

    /// Whether the pattern is at the top of the probe.
    pub fn fits(&self, probe: &Probe) -> bool {
        self.matches(&probe.term)
    }
}

/// The operator that a term calls by name.
fn called(term: &Expr) -> Option<&Name> {
    if let Kind::Call(name, _) = &term.kind { Some(name) } else { None }
}

/// A one-state specification that gives each term to a variable. `operands` are further variables, for the terms.
fn assigning(origin: &Spec, terms: Vec<Expr>, operands: Vec<(Name, Expr)>) -> Spec {
    let mut fresh = Fresh::apart_from(origin);
    let results = terms.into_iter().map(|term| (fresh.name("x"), term)).collect_vec();
    let variables = results.iter().chain(&operands).map(|(name, _)| name.clone()).collect_vec();
    let all = operands.iter().chain(&results);
    let equations = all.clone().map(|(name, term)| Op::Eq.of([Expr::name(name.clone()), term.clone()]));
    // Apalache's type checker is slow on one large definition.
    let parts: Vec<Def> = equations.map(|equation| Def::new(fresh.name("Term"), equation)).collect();
    let init = match results.len() {
        1 => Expr::junction(Op::And, parts.iter().map(|part| part.body.clone()).collect()),
        _ => Expr::junction(Op::And, parts.iter().map(|part| Expr::name(part.name.clone())).collect()),
    };
    let mut spec = standing_still(origin, &variables, init);
    if results.len() > 1 {
        spec.modules[0].units.splice(variables.len()..variables.len(), parts.into_iter().map(Unit::Def));
    }
    spec.declare_model_values(all.flat_map(|(_, term)| term.free_names()).cloned());
    // Integers brings its own code for the operators of Naturals.
    let has_integers = origin.uses_module(Standard::Integers.name());
    spec.modules[0].extends.extend(has_integers.then(|| Standard::Integers.name().into()));
    spec.complete(has_integers);
    spec.prune_libraries();
    spec
}

/// The term, on one line.
impl fmt::Display for Probe {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = if self.is_open { ", with its operands in variables," } else { "" };
        write!(out, "{}{place}", one_line(&self.term))
    }
}
