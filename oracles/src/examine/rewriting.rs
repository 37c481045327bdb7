//! Rewrites known defects out of a case, and sees whether the checker is then right.

use anyhow::Result;
use tlafuzz_core::{Case, Need};

use super::Examiner;
use crate::judge::{Judged, assess};
use crate::options::COVERAGE;
use crate::{Disagreement, Ending, Expected, Failure, Report, Signature};

/// A batch may have several known defects, of which an error shows only the first.
const MAX_BEHIND: usize = 2;

/// What rewriting does to a disagreement.
pub(super) enum Rewritten {
    Gone(String),
    /// With the case from which all known defects were taken out, if it is wrong in another place.
    Stays(Option<(Box<Case>, Box<Disagreement>, Box<Report>)>),
}

/// Of a disagreement, in a rewritten case.
enum Remains {
    Nothing,
    /// The checker now gets as far as one of its limits, which the case had all along.
    Limit,
    /// It runs out of time, stack or memory.
    Stop,
    Wrong(Box<Case>, Box<Disagreement>, Box<Report>),
    Unknown,
}

impl Remains {
    /// A limit shows that an error is gone, but not that an answer would be right.
    fn is_rid_of(&self, wrong: &Disagreement) -> bool {
        match self {
            Remains::Nothing => true,
            Remains::Limit => !wrong.way.symptom.is_wrong_answer(),
            Remains::Stop => !wrong.way.symptom.is_wrong_answer() && !wrong.way.is_stop(),
            Remains::Wrong(..) | Remains::Unknown => false,
        }
    }
}

impl Signature {
    /// An error mostly has a signature of its own kind.
    fn is_likely(&self, wrong: &Disagreement) -> bool {
        self.symptom == Some(wrong.way.symptom) && !wrong.way.symptom.is_wrong_answer() && self.may_cause(wrong)
    }

    pub(super) fn rewrite(&self, case: &Case, expected: Expected<'_>, avoided: &[Need]) -> Option<Case> {
        self.rules.iter().fold(None, |done, rule| {
            rule.apply_avoiding(avoided, done.as_ref().unwrap_or(case), expected.ok()).or(done)
        })
    }
}

impl Examiner {
    /// Looks for a known defect whose rewrite mends the case.
    pub(super) fn rewrite_away(
        &mut self,
        case: &Case,
        expected: Expected<'_>,
        wrong: &Disagreement,
        report: &Report,
    ) -> Result<Rewritten> {
        // TLC's cost model unfolds a `LET` at every use, so nested rewrites would take it minutes.
        if case.options().contains_key(COVERAGE) {
            let mut plain = case.clone();
            plain.options_mut().remove(COVERAGE);
            if let Some((same, report)) = self.try_case(&plain, expected)?
                && same.to_string() == wrong.to_string()
            {
                return self.rewrite_away(&plain, expected, &same, &report);
            }
        }
        match self.quick_cause(case, expected, wrong, report, MAX_BEHIND)? {
            Some(id) => Ok(Rewritten::Gone(id)),
            None => self.rewrite_all(case, expected, wrong),
        }
    }

    /// Takes little rewriting: a wrong value is cut out of its batch, and an error gets the likely rewrites one by one.
    fn quick_cause(
        &mut self,
        case: &Case,
        expected: Expected<'_>,
        wrong: &Disagreement,
        report: &Report,
        may_lie_behind: usize,
    ) -> Result<Option<String>> {
        if wrong.way.symptom.is_wrong_answer() {
            let Some(part) = self.narrow(case, expected, report)? else { return Ok(None) };
            return Ok(match self.rewrite_all(&part.case, Ok(&part.prediction), &part.wrong)? {
                Rewritten::Gone(id) => Some(id),
                Rewritten::Stays(_) => None,
            });
        }
        let mut likely = self.rewrites_for(case, expected)?;
        likely.retain(|own| own.is_likely(wrong));
        likely.sort_by_key(|own| own.message.is_none());
        for cause in likely {
            if self.mends_alone(&cause, case, expected, wrong, may_lie_behind)? {
                return Ok(Some(cause.id));
            }
        }
        Ok(None)
    }

    /// Tries all the rewrites that match at once. If they do not mend it, one may yet, where another brings out a further defect.
    fn rewrite_all(&mut self, case: &Case, expected: Expected<'_>, wrong: &Disagreement) -> Result<Rewritten> {
        let (causes, others): (Vec<Signature>, Vec<Signature>) =
            self.rewrites_for(case, expected)?.into_iter().partition(|own| own.may_cause(wrong));
        let rest = match self.try_rewrites(&[&causes[..], &others].concat(), case, expected)? {
            remains if remains.is_rid_of(wrong) && !causes.is_empty() => {
                return self.blame(&causes, &others, case, expected, wrong).map(Rewritten::Gone);
            }
            Remains::Wrong(rewritten, left, report) if left.to_string() != wrong.to_string() => {
                Some((rewritten, left, report))
            }
            // Where all the rewrites change nothing, neither does one.
            Remains::Wrong(..) => return Ok(Rewritten::Stays(None)),
            Remains::Stop if wrong.way.is_stop() => return Ok(Rewritten::Stays(None)),
            _ => None,
        };
        for cause in causes.iter().filter(|own| causes.len() + others.len() > 1 && !own.is_likely(wrong)) {
            if self.mends_alone(cause, case, expected, wrong, MAX_BEHIND)? {
                return Ok(Rewritten::Gone(cause.id.clone()));
            }
        }
        Ok(Rewritten::Stays(rest))
    }

    /// An error is also mended if it gives way to another mistake, which is known too.
    fn mends_alone(
        &mut self,
        cause: &Signature,
        case: &Case,
        expected: Expected<'_>,
        wrong: &Disagreement,
        may_lie_behind: usize,
    ) -> Result<bool> {
        match self.try_rewrites(std::slice::from_ref(cause), case, expected)? {
            Remains::Wrong(rest, left, report)
                if !wrong.way.symptom.is_wrong_answer() && !left.way.is_like(&wrong.way) =>
            {
                // Another error may only have come to stand before this one, so its message is not enough.
                if left.way.symptom.is_wrong_answer() && self.known_by_message(&rest, expected, &left)?.is_some() {
                    return Ok(true);
                }
                Ok(may_lie_behind > 0
                    && self.quick_cause(&rest, expected, &left, &report, may_lie_behind - 1)?.is_some())
            }
            remains => Ok(remains.is_rid_of(wrong)),
        }
    }

    /// Of causes whose rewrites together mend a case, one that the mending needs.
    fn blame(
        &mut self,
        causes: &[Signature],
        others: &[Signature],
        case: &Case,
        expected: Expected<'_>,
        wrong: &Disagreement,
    ) -> Result<String> {
        let (mut too_few, mut enough) = (0, causes.len());
        while enough - too_few > 1 {
            let count = too_few.midpoint(enough);
            match self.try_rewrites(&[&causes[..count], others].concat(), case, expected)?.is_rid_of(wrong) {
                true => enough = count,
                false => too_few = count,
            }
        }
        Ok(causes[enough - 1].id.clone())
    }

    fn try_rewrites(&mut self, group: &[Signature], case: &Case, expected: Expected<'_>) -> Result<Remains> {
        let mut avoided = Vec::new();
        let (rewritten, report) = loop {
            let apply = |done: Option<Case>, own: &Signature| {
                own.rewrite(done.as_ref().unwrap_or(case), expected, &avoided).or(done)
            };
            let Some(rewritten) = group.iter().fold(None, apply) else { return Ok(Remains::Unknown) };
            let report = self.run(&rewritten)?;
            // A rewrite may keep the prediction and yet go past a limit, as one of an assignment in a dead branch does.
            let is_new = |need| !avoided.contains(&need) && rewritten.needs(need, None) && !case.needs(need, None);
            match report.ending {
                Ending::Failed(Failure::Limit(need), _) if is_new(need) => avoided.push(need),
                _ => break (rewritten, report),
            }
        };
        Ok(match assess(&rewritten, expected, &report) {
            Judged::Wrong(left) => Remains::Wrong(rewritten.into(), left, report.into()),
            judged if is_cured(&judged, expected, &report) => Remains::Nothing,
            _ => match report.ending {
                Ending::Failed(Failure::Limit(need), _) if case.needs(need, expected.ok()) => Remains::Limit,
                Ending::Stopped(_) | Ending::Inconclusive(_) => Remains::Stop,
                _ => Remains::Unknown,
            },
        })
    }

    pub(super) fn is_right_about(&mut self, case: &Case, expected: Expected<'_>) -> Result<bool> {
        let report = self.run(case)?;
        Ok(is_cured(&assess(case, expected, &report), expected, &report))
    }
}

/// Without a prediction, any answer that is not wrong will do.
fn is_cured(judged: &Judged, expected: Expected<'_>, report: &Report) -> bool {
    match judged {
        Judged::Inconclusive(_) => expected.is_err() && report.ending.is_answer(),
        other => other.is_right(),
    }
}
