//! Compares a checker's report with the interpreter's prediction.

mod bounded;
mod disagreement;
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

/// What one report comes to.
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
    /// What was compared is right, but this was not compared.
    Partial(String),
    /// Something that the checker said is wrong.
    Wrong(Box<Disagreement>),
    /// It ran out of time, stack or memory, which is wrong unless the case is costly.
    Stopped(Box<Disagreement>),
    /// It names a limit that the case goes past somewhere.
    Limit(Need),
    /// There was nothing to compare, for this reason.
    Inconclusive(String),
}

impl Assessment {
    /// What is wrong. A stop counts only in a search for a case that is wrong in that way.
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

/// A case as a transition system.
struct Reference<'r> {
    model: Model<'r>,
    variables: Vec<&'r str>,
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
        (Ending::Stopped(stop), Err(_)) => return Assessment::Inconclusive(stop.to_string()),
        (Ending::Stopped(stop), Ok(prediction)) => {
            let symptom = if *stop == Stop::Timeout { Symptom::Hang } else { Symptom::Crash };
            let expected =
                case.rule_violation().map_or_else(|| prediction.to_string(), |violation| violation.to_string());
            return Assessment::Stopped(Disagreement::with(Flaw::new(symptom, ""), expected, report).into());
        }
        _ if let Some(violation) = case.rule_violation() => return refusal::judge(case, &violation, expected, report),
        (Ending::Failed(Failure::Crash, _), _) => cause_of_error(case, report, Symptom::Crash),
        (Ending::Failed(Failure::FrontEnd, message), _) if !case.is_generated() => {
            return Assessment::Inconclusive(format!("the checker does not accept the module: {message}"));
        }
        (Ending::Failed(Failure::Limit(need), _), Ok(prediction)) if case.needs(*need, Some(prediction)) => {
            return Assessment::Limit(*need);
        }
        // The interpreter stopped past a violation, perhaps at an undefined term that another order of search meets first.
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
    let first = match (find_flaw(case, expected.ok(), verdict, report), expected, &report.unreadable) {
        (Ok(Finding::Flaw(flaw)), ..) => return wrong(flaw),
        (_, Ok(_), Some(Unreadable::Garbled(cause))) => {
            return wrong(Flaw::new(Symptom::WrongTrace, format!("its trace or its states cannot be read: {cause}")));
        }
        (Ok(Finding::Excused(reason)), ..) => Assessment::Inconclusive(reason.into()),
        (Err(cause), Ok(_), _) => Assessment::Inconclusive(cause.to_string()),
        (Ok(Finding::None), Err(_), _) if report.trace.is_some() => {
            Assessment::Inconclusive(format!("it reports a {verdict}, and its trace replays"))
        }
        (_, Err(_), _) => Assessment::Inconclusive(format!("it reports a {verdict}")),
        (_, _, Some(Unreadable::Legal(cause))) => {
            Assessment::Partial(format!("not all of its answer can be read: {cause}"))
        }
        (_, Ok(prediction), None) if states::has_uncharted(case, prediction, verdict, report) => {
            Assessment::Partial("it went on to states that the interpreter did not list".into())
        }
        (_, Ok(_), None) => Assessment::Agree,
    };
    let further = report.further.iter().map(|further| assess(case, expected, further));
    let gravity = |judged: &Assessment| (matches!(judged, Assessment::Wrong(_)), !matches!(judged, Assessment::Agree));
    further.fold(first, |worst, next| if gravity(&next) > gravity(&worst) { next } else { worst })
}

/// An error in a state that the checker should never have reached is only the effect of a wrong value.
fn cause_of_error(case: &Case, report: &Report, symptom: Symptom) -> Flaw {
    let replayed = |model| {
        trace::replay(&Reference { model, variables: case.variables() }, Verdict::Pass, report.trace.as_deref(), None)
    };
    case.model().and_then(replayed).ok().flatten().unwrap_or_else(|| Flaw::new(symptom, ""))
}

/// Whether the interpreter can follow a counterexample to its violation.
pub fn replays(case: &Case, report: &Report) -> bool {
    let replayed = |model| {
        trace::replay(
            &Reference { model, variables: case.variables() },
            Verdict::Counterexample,
            report.trace.as_deref(),
            None,
        )
    };
    matches!(case.model().and_then(replayed), Ok(None))
}

/// Whether some behaviour has this many steps.
pub(crate) fn lasts(case: &Case, prediction: &Prediction, steps: usize) -> bool {
    case.model().and_then(|model| bounded::has_behaviour(&model, prediction, steps)).unwrap_or_default()
}

enum Finding {
    None,
    /// The checker differs from the interpreter, but only as it may, for this reason.
    Excused(&'static str),
    Flaw(Flaw),
}

fn find_flaw(
    case: &Case,
    prediction: Option<&Prediction>,
    verdict: Verdict,
    report: &Report,
) -> Result<Finding, NoPrediction> {
    let reference = Reference { model: case.model()?, variables: case.variables() };
    let mut in_trace = trace::replay(&reference, verdict, report.trace.as_deref(), report.invariant.as_deref())?;
    for sample in &report.samples {
        in_trace = in_trace.or(trace::replay(&reference, Verdict::Pass, Some(sample), None)?);
    }
    if let Some(trace) = report.trace.as_ref().filter(|_| verdict == Verdict::Temporal && in_trace.is_none()) {
        in_trace = temporal::check_evidence(&reference, (trace, report.back), prediction)?;
        if in_trace.is_none() && prediction.is_some_and(|own| own.lasso().is_none()) {
            return Ok(Finding::Excused("its trace violates a property, though no fair behaviour starts like it"));
        }
    }
    let Some(prediction) = prediction else { return Ok(in_trace.map_or(Finding::None, Finding::Flaw)) };
    // A checker stops at whichever violation or deadlock it meets first, so any real one is right.
    let is_possible = verdict == prediction.verdict()
        || prediction.steps_to(verdict).is_some()
        // A checker may take a property such as `[]P` for an invariant.
        || (prediction.lasso().is_some() && matches!((verdict, &report.trace), (Verdict::Temporal, _) | (Verdict::Counterexample, None)))
        || (verdict != Verdict::Pass && prediction.distinct_states().is_none() && in_trace.is_none());
    let (wrong_verdict, in_bounded_search) = match report.search {
        Search::Bounded { depth, ends_early } => {
            bounded::compare(&reference.model, prediction, (depth, ends_early), verdict, report)?
        }
        Search::Sampled if verdict == Verdict::Pass => (None, None),
        _ if verdict == Verdict::Pass => ((!is_possible).then_some(Symptom::MissedViolation), None),
        _ => ((!is_possible).then_some(Symptom::FalseViolation), None),
    };
    let against_prediction = || -> Result<Option<Flaw>, NoPrediction> {
        let flaw = match report.search {
            Search::Exhaustive => states::compare(&reference, prediction, verdict, report)?
                .or_else(|| trace::check_length(prediction, verdict, report)),
            _ => in_bounded_search,
        };
        Ok(flaw.or(wrong_verdict.map(|symptom| Flaw::new(symptom, ""))))
    };
    let flaw = match in_trace {
        Some(flaw) => flaw,
        None => match against_prediction()? {
            None => return Ok(Finding::None),
            Some(_) if case.is_reduced() => match states::check_closure(&reference, verdict, report)? {
                Some(flaw) => flaw,
                None => {
                    return Ok(Finding::Excused("the result depends on which states stand for their VIEW or SYMMETRY"));
                }
            },
            Some(flaw) => flaw,
        },
    };
    Ok(Finding::Flaw(Flaw { symptom: wrong_verdict.unwrap_or(flaw.symptom), ..flaw }))
}
