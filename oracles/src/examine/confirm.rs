//! The slow proof: only the unmodified checker in a new process can make a finding.

use anyhow::Result;
use tlafuzz_core::Case;

use super::{Blame, Examiner, Outcome, Review, Trial};
use crate::judge::{Judged, assess};
use crate::{Disagreement, Expected, Patience, Report};

/// Runs of each kind that a disagreement gets if the first new process does not repeat it.
const REPEATS: usize = 3;

/// For a new process after one that ran out of time, perhaps only because the machine is busy.
pub(super) const MORE_PATIENCE: Patience = Patience::Times(3);

/// What is known of a disagreement that an earlier run stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stored {
    /// How many new processes must be right before it counts as gone, since it may show only now and then.
    pub tries: usize,
    /// Whether the checker had answered. If so, a run without an answer does not clear it.
    pub had_answer: bool,
}

impl Examiner {
    /// Nothing of the fast path is trusted here, not even a prediction that was made while generating.
    pub(super) fn confirm(&mut self, case: &Case, mut suspicion: Box<Disagreement>, warm: Report) -> Result<Trial> {
        let (expected, mut patience) = (case.predict(), Patience::Usual);
        let expected = expected.as_ref();
        for run in 1..=REPEATS {
            let fresh = self.run_fresh(case, patience)?;
            if !fresh.ending.is_answer() && matches!(patience, Patience::Usual) && run < REPEATS {
                patience = MORE_PATIENCE;
                continue;
            } else if !fresh.ending.is_answer() {
                let doubt = format!("a new process gives {}", fresh.ending);
                return Ok(Trial::new(Outcome::Unverified(doubt, Some(suspicion)), warm));
            }
            let Judged::Wrong(mut proof) = assess(case, expected, &fresh) else { continue };
            if proof.shown.is_like(&suspicion.shown) {
                (proof.way, proof.culprit) = (suspicion.way, suspicion.culprit);
            } else {
                // It is wrong in another way, to which nothing that was learnt of the warm run applies.
                match self.review(case, expected, proof.clone(), &fresh, Blame::Term)? {
                    Review::Known(_) => continue,
                    Review::New(located, None) => proof = located,
                    Review::New(_, Some(_)) => {}
                }
            }
            proof.frequency = (run > 1).then(|| format!("1 of {run} new processes"));
            return Ok(Trial::new(Outcome::Disagree(proof), fresh));
        }
        let mut shown = 1;
        for _ in 0..REPEATS {
            shown += usize::from(self.try_case(case, expected)?.is_some());
        }
        suspicion.frequency = Some(format!("{shown} of {} warm runs and 0 of {REPEATS} new processes", REPEATS + 1));
        Ok(Trial::new(Outcome::Flaky(suspicion), warm))
    }

    /// For what a new process has got wrong. A workaround shows something only if a warm run of the reprint is wrong
    /// in the same way, since otherwise any rewrite would seem to help.
    pub(super) fn triage_fresh(
        &mut self,
        case: &Case,
        expected: Expected<'_>,
        mut proof: Box<Disagreement>,
        fresh: Report,
    ) -> Result<Trial> {
        let reprint = case.reprinted();
        let review = match self.try_case(&reprint, expected)? {
            Some((wrong, warm)) if wrong.shown.is_like(&proof.shown) => {
                self.review(&reprint, expected, wrong, &warm, Blame::Term)?
            }
            _ => match self.known_by_message(case, expected, &proof)? {
                Some(id) => Review::Known(id),
                None => Review::New(
                    Disagreement { frequency: Some("a new process alone".into()), ..*proof.clone() }.into(),
                    None,
                ),
            },
        };
        match review {
            Review::Known(id) => return Ok(Trial::new(Outcome::Known(id), fresh)),
            Review::New(wrong, None) => {
                (proof.way, proof.culprit, proof.frequency) = (wrong.way, wrong.culprit, wrong.frequency)
            }
            Review::New(wrong, Some(rest)) => {
                let of_rest = self.confirm(&rest, wrong, fresh.clone())?;
                if matches!(of_rest.outcome, Outcome::Disagree(_)) {
                    return Ok(of_rest.of_part(&rest));
                }
            }
        }
        Ok(Trial::new(Outcome::Disagree(proof), fresh))
    }

    /// Judges a case on which this checker was wrong, or looked wrong, before. That is cleared only by answers.
    pub fn hold_stored(&mut self, case: &Case, expected: Expected<'_>, stored: Stored) -> Result<Trial> {
        let unverified = |report: Report| {
            let doubt = format!("it was wrong about this case before, and now gives {}", report.ending);
            Trial::new(Outcome::Unverified(doubt, None), report)
        };
        let trial = self.hold(case, expected)?;
        match trial.outcome {
            Outcome::Inconclusive(_) if stored.had_answer && !trial.report.ending.is_answer() => {
                return Ok(unverified(trial.report));
            }
            Outcome::Agree | Outcome::Partial(_) | Outcome::Flaky(_) => {}
            _ => return Ok(trial),
        }
        let plainer = self.without_unchecked_properties(case, expected);
        let (case, expected) = plainer
            .as_ref()
            .map_or((case, expected.cloned().map_err(Clone::clone)), |plainer| (plainer, plainer.predict()));
        for _ in 0..stored.tries {
            let fresh = self.run_fresh(case, Patience::Usual)?;
            match assess(case, expected.as_ref(), &fresh) {
                Judged::Wrong(proof) => return self.triage_fresh(case, expected.as_ref(), proof, fresh),
                _ if !fresh.ending.is_answer() => return Ok(unverified(fresh)),
                _ => {}
            }
        }
        Ok(trial)
    }
}
