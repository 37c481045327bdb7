//! Compares a checker's report with the interpreter's prediction.

pub(crate) mod bounded;
mod disagreement;
mod outputs;
mod refusal;
mod states;
mod symptom;
mod temporal;
mod trace;

use disagreement::Flaw;
pub use disagreement::{Culprit, Disagreement, FirstDifference};
pub use symptom::{Mistake, Symptom};
use tlafuzz_core::{Case, Model, Need, NoPrediction, Prediction, Verdict};

use crate::{Ending, Expected, Failure, Report, Search, Stop, Unreadable};

/// Whether a checker's report is right.
#[derive(Clone, Debug)]
pub enum Judgement {
    /// All that the checker said is right.
    Agree,
    /// Something that the checker said is wrong.
    Disagree(Box<Disagreement>),
    /// There was nothing to compare, for this reason.
    Inconclusive(String),
}

/// A [`Judgement`] in more detail.
#[derive(Clone, Debug)]
pub enum Assessment {
    /// All that the checker said was compared, and is right.
    Agree,
    /// What was compared is right. The text says what could not be compared.
    Partial(String),
    /// Something that the checker said is wrong.
    Wrong(Box<Disagreement>),
    /// The checker ran out of time, stack or memory, which is wrong unless the case is costly.
    Stopped(Box<Disagreement>),
    /// The checker says that it lacks a capability, and the case needs that capability somewhere.
    Limit(Need),
    /// There was nothing to compare, for this reason.
    Inconclusive(String),
}

impl Assessment {
    /// The disagreement, if there is one. A stop counts only if `sought`, the mistake being searched for, is a stop
    /// too.
    pub fn wrong_like(self, sought: Option<&Mistake>) -> Option<Box<Disagreement>> {
        match self {
            Assessment::Wrong(wrong) => Some(wrong),
            Assessment::Stopped(stop) if sought.is_some_and(Mistake::is_stop) => Some(stop),
            _ => None,
        }
    }

    /// Whether the answer was compared with a prediction, and nothing is wrong with it.
    pub fn is_right(&self) -> bool {
        matches!(self, Assessment::Agree | Assessment::Partial(_))
    }
}

/// The interpreter's model of a case, against which traces and states are checked.
struct Reference<'r> {
    model: Model<'r>,
    variables: Vec<&'r str>,
}

impl Reference<'_> {
    fn of(case: &Case) -> Result<Reference<'_>, NoPrediction> {
        Ok(Reference { model: case.model()?, variables: case.variables() })
    }
}

/// Judges the verdict, the trace step by step, its length, and the set of states. Without a prediction, only a crash
/// or a trace that does not replay is wrong. Running out of time, stack or memory is wrong only on a small case.
pub fn judge(case: &Case, expected: Expected<'_>, report: &Report) -> Judgement {
    match assess(case, expected, report) {
        Assessment::Agree => Judgement::Agree,
        Assessment::Wrong(wrong) => Judgement::Disagree(wrong),
        Assessment::Stopped(stop) if case.is_small() => Judgement::Disagree(stop),
        Assessment::Stopped(stop) => Judgement::Inconclusive(stop.observed.to_string()),
        Assessment::Limit(need) => Judgement::Inconclusive(format!("the checker lacks the capability {need}")),
        Assessment::Partial(reason) | Assessment::Inconclusive(reason) => Judgement::Inconclusive(reason),
    }
}

/// Does what [`judge`] does, but keeps limits, stops and partial comparisons apart.
pub fn assess(case: &Case, expected: Expected<'_>, report: &Report) -> Assessment {
    let flaw = match (&report.ending, expected) {
        (Ending::Inconclusive(reason), _) => return Assessment::Inconclusive(reason.clone()),
        (Ending::Stopped(stop), Err(_)) if !case.is_silly() => {
            return Assessment::Inconclusive(stop.to_string());
        }
        (Ending::Stopped(stop), _) => {
            let symptom = if *stop == Stop::Timeout { Symptom::Hang } else { Symptom::Crash };
            let predicted = || expected.map_or_else(|_| "an answer or an error".into(), Prediction::to_string);
            let expected = case.rule_violation().map_or_else(predicted, |violation| violation.to_string());
            return Assessment::Stopped(Disagreement::with(Flaw::new(symptom, ""), expected, report).into());
        }
        _ if let Some(violation) = case.rule_violation() => return refusal::judge(case, &violation, expected, report),
        (Ending::Failed(Failure::Crash, _), _) => cause_of_error(case, report, Symptom::Crash),
        // A checker need not give a silly term a value, even where TLA+ does.
        (Ending::Failed(..), _) if case.is_silly() => return Assessment::Agree,
        (Ending::Failed(Failure::FrontEnd, message), _) if !case.is_generated() => {
            return Assessment::Inconclusive(format!("the checker does not accept the module: {message}"));
        }
        (Ending::Failed(Failure::Limit(need), _), Ok(prediction)) if case.needs(*need, Some(prediction)) => {
            return Assessment::Limit(*need);
        }
        // TLC reads a variable too early for either reason, and says so in the same words.
        (Ending::Failed(Failure::Limit(Need::SubsetAssignment), _), Ok(prediction))
            if prediction.needs.contains(&Need::OpenActions) =>
        {
            return Assessment::Limit(Need::OpenActions);
        }
        // The interpreter stopped at a violation. Another order of search may meet an undefined term first.
        (Ending::Failed(Failure::Evaluation, _), Ok(prediction))
            if prediction.distinct_states().is_none() && !report.is_breadth_first =>
        {
            return Assessment::Inconclusive(format!("it reports {}, perhaps from past the verdict", report.ending));
        }
        (Ending::Failed(..), Err(_)) => return Assessment::Inconclusive(format!("it reports {}", report.ending)),
        (Ending::Failed(..), Ok(_)) => cause_of_error(case, report, Symptom::Refusal),
        (Ending::Verdict(verdict), _) => return assess_verdict(case, expected, *verdict, report),
    };
    Assessment::Wrong(Disagreement::new(flaw, expected, report).into())
}

fn assess_verdict(case: &Case, expected: Expected<'_>, verdict: Verdict, report: &Report) -> Assessment {
    let wrong = |flaw| Assessment::Wrong(Disagreement::new(flaw, expected, report).into());
    let first = match (compare(case, expected.ok(), verdict, report), expected, &report.unreadable) {
        (Ok(Comparison::Flaw(flaw)), ..) => return wrong(flaw),
        (_, Ok(_), Some(Unreadable::Garbled(cause))) => {
            return wrong(Flaw::new(Symptom::WrongTrace, format!("its trace or its states cannot be read: {cause}")));
        }
        (Ok(Comparison::Allowed(reason)), ..) => Assessment::Inconclusive(reason.into()),
        (Err(cause), Ok(_), _) => Assessment::Inconclusive(cause.to_string()),
        (Ok(Comparison::Same), Err(_), _) if report.trace.is_some() => {
            Assessment::Inconclusive(format!("it reports a {verdict}, and its trace replays"))
        }
        (_, Err(_), _) => Assessment::Inconclusive(format!("it reports a {verdict}")),
        (_, _, Some(Unreadable::Legal(cause))) => {
            Assessment::Partial(format!("not all of its answer can be read: {cause}"))
        }
        (_, Ok(prediction), None) if states::goes_past_prediction(case, prediction, verdict, report) => {
            Assessment::Partial("it went on to states that the interpreter did not list".into())
        }
        (_, Ok(_), None) => Assessment::Agree,
    };
    let further = report.further.iter().map(|further| assess(case, expected, further));
    let severity = |judged: &Assessment| (matches!(judged, Assessment::Wrong(_)), !matches!(judged, Assessment::Agree));
    let worst = further.fold(first, |worst, next| if severity(&next) > severity(&worst) { next } else { worst });
    // These come last, so that a known defect in one of them hides nothing else.
    match expected.ok().filter(|_| worst.is_right()).map(|prediction| outputs::check(case, prediction, verdict, report))
    {
        Some(Ok(Some((flaw, output)))) => {
            let mut wrong = Disagreement::new(flaw, expected, report);
            wrong.output = Some(output.clone());
            Assessment::Wrong(wrong.into())
        }
        Some(Err(cause)) => Assessment::Partial(format!("not all of its output can be judged: {cause}")),
        _ => worst,
    }
}

/// The flaw behind an error. If the trace to the error does not replay, a wrong value came first and is the cause.
fn cause_of_error(case: &Case, report: &Report, symptom: Symptom) -> Flaw {
    let replayed = |reference| trace::replay(&reference, Verdict::Pass, report.trace.as_deref(), None);
    Reference::of(case).and_then(replayed).ok().flatten().unwrap_or_else(|| Flaw::new(symptom, ""))
}

/// Whether the interpreter can follow a counterexample to its violation.
pub fn replays(case: &Case, report: &Report) -> bool {
    let replayed = |reference| trace::replay(&reference, Verdict::Counterexample, report.trace.as_deref(), None);
    matches!(Reference::of(case).and_then(replayed), Ok(None))
}

/// Whether some behaviour has this many steps.
pub(crate) fn has_behaviour_of_length(case: &Case, prediction: &Prediction, steps: usize) -> bool {
    case.model().and_then(|model| bounded::has_behaviour(&model, prediction, steps)).unwrap_or_default()
}

/// The result of comparing a verdict and its evidence with the interpreter.
enum Comparison {
    Same,
    /// The checker differs from the interpreter in a way that is allowed, for this reason.
    Allowed(&'static str),
    Flaw(Flaw),
}

fn compare(
    case: &Case,
    prediction: Option<&Prediction>,
    verdict: Verdict,
    report: &Report,
) -> Result<Comparison, NoPrediction> {
    let reference = Reference::of(case)?;
    let mut in_trace = trace::replay(&reference, verdict, report.trace.as_deref(), report.invariant.as_deref())?;
    for sample in &report.samples {
        in_trace = in_trace.or(trace::replay(&reference, Verdict::Pass, Some(sample), None)?);
    }
    if let Some(trace) = report.trace.as_ref().filter(|_| verdict == Verdict::Temporal && in_trace.is_none()) {
        in_trace = temporal::check_trace(&reference, trace, report.back, prediction)?;
        if in_trace.is_none() && prediction.is_some_and(|prediction| prediction.lasso().is_none()) {
            return Ok(Comparison::Allowed("its trace violates a property, though no fair behaviour starts like it"));
        }
    }
    let Some(prediction) = prediction else { return Ok(in_trace.map_or(Comparison::Same, Comparison::Flaw)) };
    let may_lie_further = matches!(verdict, Verdict::Counterexample | Verdict::Deadlock)
        || (verdict == Verdict::Temporal && case.needs(Need::Properties, None));
    // A checker stops at whichever violation or deadlock it meets first, so any real one is right.
    let is_possible = verdict == prediction.verdict()
        || prediction.steps_to(verdict).is_some()
        // A checker may take a property such as `[]P` for an invariant.
        || (prediction.lasso().is_some() && matches!((verdict, &report.trace), (Verdict::Temporal, _) | (Verdict::Counterexample, None)))
        || (may_lie_further && prediction.distinct_states().is_none() && in_trace.is_none());
    let (wrong_verdict, in_bounded_search) = match report.search {
        Search::Bounded { depth, ends_early } => {
            bounded::compare(&reference.model, prediction, depth, ends_early, verdict, report)?
        }
        Search::Sampled if verdict == Verdict::Pass => (None, None),
        _ if verdict == Verdict::Pass => ((!is_possible).then_some(Symptom::MissedViolation), None),
        _ => ((!is_possible).then_some(Symptom::FalseViolation), None),
    };
    let mut flaw = in_trace;
    if flaw.is_none() {
        let in_search = match report.search {
            Search::Exhaustive => states::compare(&reference, prediction, verdict, report)?
                .or_else(|| trace::check_length(prediction, verdict, report)),
            _ => in_bounded_search,
        };
        flaw = in_search.or(wrong_verdict.map(|symptom| Flaw::new(symptom, "")));
        // A case with a property has a prediction only if any state may stand for its class.
        let has_choice = case.is_reduced() && case.spec().config.properties.is_empty();
        if flaw.is_some() && has_choice && states::may_merge(&reference, prediction) {
            flaw = states::check_closure(&reference, verdict, report)?;
            if flaw.is_none() {
                return Ok(Comparison::Allowed("the result depends on which states stand for their VIEW or SYMMETRY"));
            }
        }
    }
    let Some(flaw) = flaw else { return Ok(Comparison::Same) };
    Ok(Comparison::Flaw(Flaw { symptom: wrong_verdict.unwrap_or(flaw.symptom), ..flaw }))
}
