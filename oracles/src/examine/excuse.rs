//! Decides whether a known defect is the cause of a disagreement.

use anyhow::Result;
use tlafuzz_core::{Case, Need};

use super::{Blame, Examiner, Review};
use crate::{Disagreement, Ending, Expected, Failure, Judgement, Report, Signature, Symptom, judge};

pub(super) struct Known {
    signature: Signature,
    /// What the reproducer showed on this build, once it has been tried.
    activity: Option<Activity>,
}

enum Activity {
    /// With the operator at fault in the reproducer, if one is.
    Active(Option<String>),
    Inactive,
}

/// What rewriting does to a disagreement.
pub(super) enum Rewritten {
    Gone(String),
    /// With the case from which all known defects were taken out, if it is wrong in another place.
    Stays(Option<(Box<Case>, Box<Disagreement>, Box<Report>)>),
}

/// Of a disagreement, in a rewritten case.
enum Remains {
    Nothing,
    /// The checker now gets as far as one of its limits, which the case had all along, or runs out of time or memory.
    Limit,
    Wrong(Box<Case>, Box<Disagreement>, Box<Report>),
    Unknown,
}

impl Remains {
    /// A limit shows that an error is gone, but not that an answer would be right.
    fn is_rid_of(&self, wrong: &Disagreement) -> bool {
        matches!(self, Remains::Nothing) || (matches!(self, Remains::Limit) && !wrong.way.symptom.is_wrong_answer())
    }
}

impl Signature {
    /// A wrong value can lead to any symptom but a parser's refusal. An error has to be the same one.
    fn may_cause(&self, wrong: &Disagreement) -> bool {
        let is_known_by_words = self.is_by_message() && !self.has_rewrite();
        let may_follow = !is_known_by_words && !wrong.is_unparsed;
        // A refusal may come before the one that a broken module is owed.
        let is_same =
            |own| own == wrong.way.symptom || (own, wrong.way.symptom) == (Symptom::Refusal, Symptom::WrongDiagnosis);
        // TLC hides an error that it meets while it rebuilds a trace, and the trace ends there.
        let is_hidden = self.has_rewrite() && wrong.way.symptom == Symptom::WrongTrace;
        self.symptom.is_some_and(|own| (own.is_wrong_answer() && may_follow) || is_same(own) || is_hidden)
            && (is_hidden || self.message.iter().all(|part| wrong.says(part)))
    }

    fn rewrite(&self, case: &Case, expected: Expected<'_>, avoided: &[Need]) -> Option<Case> {
        self.rules.iter().fold(None, |done, rule| {
            rule.apply_avoiding(avoided, done.as_ref().unwrap_or(case), expected.ok()).or(done)
        })
    }
}

impl Examiner {
    /// Adds a signature, if it is for this checker.
    pub fn learn(&mut self, signature: Signature) {
        if [&*self.checker.build().name, self.checker.build().family()].contains(&&*signature.checker) {
            self.known.push(Known { signature, activity: None });
        }
    }

    /// The id of each signature for this checker, and whether this build has the defect.
    pub fn signatures(&mut self) -> Result<Vec<(String, bool)>> {
        (0..self.known.len())
            .map(|index| Ok((self.known[index].signature.id.clone(), self.is_active(index)?)))
            .collect()
    }

    pub(super) fn reason_to_skip(&mut self, case: &Case, expected: Expected<'_>) -> Result<Option<String>> {
        let skipping = self.active(|own| own.symptom.is_none() && own.occurs_in(case, expected))?;
        Ok(skipping.first().map(|index| self.known[*index].signature.id.clone()))
    }

    /// For a difference between two checkers, where no prediction can vouch for a rewrite.
    pub(super) fn any_match(&mut self, case: &Case, expected: Expected<'_>) -> Result<Option<String>> {
        let is_there = |own: &Signature| !own.has_rewrite() || own.rewrite(case, expected, &[]).is_some();
        let is_silent = |own: &Signature| own.symptom.is_some_and(Symptom::is_wrong_answer) && own.message.is_none();
        let fits = |own: &Signature| is_silent(own) && own.occurs_in(case, expected);
        Ok(self.active(|own| fits(own) && is_there(own))?.first().map(|index| self.known[*index].signature.id.clone()))
    }

    pub(super) fn review(
        &mut self,
        case: &Case,
        expected: Expected<'_>,
        wrong: Box<Disagreement>,
        report: &Report,
        blame: Blame,
    ) -> Result<Review> {
        if let Some(id) = self.known_by_message(case, expected, &wrong)? {
            return Ok(Review::Known(id));
        }
        let (wrong, rest) = match self.rewrite_away(case, expected, &wrong)? {
            Rewritten::Gone(id) => return Ok(Review::Known(id)),
            Rewritten::Stays(Some((rest, wrong, _)))
                if let Some(id) = self.known_by_message(&rest, expected, &wrong)? =>
            {
                return Ok(Review::Known(id));
            }
            Rewritten::Stays(rest) if matches!(blame, Blame::Case) => match rest {
                Some((rest, wrong, _)) => (wrong, Some(rest)),
                None => (wrong, None),
            },
            Rewritten::Stays(None) => (self.locate(case, expected, wrong, report)?, None),
            Rewritten::Stays(Some((rest, wrong, report))) => {
                (self.locate(&rest, expected, wrong, &report)?, Some(rest))
            }
        };
        // Without a rewrite, the pattern must be the very term at fault, so that its holes can hide nothing.
        let is_there = |own: &Signature| match &wrong.culprit {
            Some(culprit) => own.rules.iter().any(|rule| rule.fits(&culprit.probe)),
            None => own.occurs_in(case, expected) && own.symptom.is_some_and(|own| own.is_like(wrong.way.symptom)),
        };
        let is_same_class = |own: Symptom| own.is_wrong_answer() == wrong.way.symptom.is_wrong_answer();
        let fits = |own: &Signature| own.symptom.is_some_and(is_same_class) && own.may_cause(&wrong) && is_there(own);
        for index in self.active(|own| !own.has_rewrite() && fits(own))? {
            if matches!(&self.known[index].activity, Some(Activity::Active(operator)) if *operator == wrong.operator())
            {
                return Ok(Review::Known(self.known[index].signature.id.clone()));
            }
        }
        Ok(Review::New(wrong, rest))
    }

    pub(super) fn known_by_message(
        &mut self,
        case: &Case,
        expected: Expected<'_>,
        wrong: &Disagreement,
    ) -> Result<Option<String>> {
        let fits = |own: &Signature| own.is_by_message() && !own.has_rewrite() && own.may_cause(wrong);
        let known = self.active(|own| fits(own) && own.occurs_in(case, expected))?;
        Ok(known.first().map(|index| self.known[*index].signature.id.clone()))
    }

    /// Tries all the rewrites that match at once. If they do not mend it, one may yet, where another brings out a further defect.
    pub(super) fn rewrite_away(
        &mut self,
        case: &Case,
        expected: Expected<'_>,
        wrong: &Disagreement,
    ) -> Result<Rewritten> {
        let matching =
            self.active(|own| own.symptom.is_some() && own.has_rewrite() && own.occurs_in(case, expected))?;
        let (causes, others): (Vec<Signature>, Vec<Signature>) =
            matching.into_iter().map(|index| self.known[index].signature.clone()).partition(|own| own.may_cause(wrong));
        // An error mostly has a signature of its own kind, which takes far less rewriting and fewer runs to show.
        let is_alike =
            |own: &&Signature| own.symptom == Some(wrong.way.symptom) && !wrong.way.symptom.is_wrong_answer();
        let alike: Vec<Signature> = causes.iter().filter(is_alike).cloned().collect();
        if (1..causes.len()).contains(&alike.len()) && self.try_rewrites(&alike, case, expected)?.is_rid_of(wrong) {
            return self.blame(&alike, &[], case, expected, wrong).map(Rewritten::Gone);
        }
        let rest = match self.try_rewrites(&[&causes[..], &others].concat(), case, expected)? {
            remains if remains.is_rid_of(wrong) && !causes.is_empty() => {
                return self.blame(&causes, &others, case, expected, wrong).map(Rewritten::Gone);
            }
            Remains::Wrong(rewritten, left, report) if left.to_string() != wrong.to_string() => {
                Some((rewritten, left, report))
            }
            // Where all the rewrites change nothing, neither does one.
            Remains::Wrong(..) => return Ok(Rewritten::Stays(None)),
            _ => None,
        };
        for cause in causes.iter().filter(|_| causes.len() + others.len() > 1) {
            let is_gone = match self.try_rewrites(std::slice::from_ref(cause), case, expected)? {
                // The error has given way to an answer, which another known defect spoils.
                Remains::Wrong(rest, left, _) if left.way.symptom.is_wrong_answer() => {
                    !wrong.way.symptom.is_wrong_answer() && self.known_by_message(&rest, expected, &left)?.is_some()
                }
                remains => remains.is_rid_of(wrong),
            };
            if is_gone {
                return Ok(Rewritten::Gone(cause.id.clone()));
            }
        }
        Ok(Rewritten::Stays(rest))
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
        Ok(match judge(&rewritten, expected, &report) {
            Judgement::Disagree(left) => Remains::Wrong(rewritten.into(), left, report.into()),
            judgement if is_cured(&judgement, expected, &report) => Remains::Nothing,
            _ => match report.ending {
                Ending::Failed(Failure::Limit(need), _) if case.needs(need, expected.ok()) => Remains::Limit,
                Ending::Inconclusive(_) => Remains::Limit,
                _ => Remains::Unknown,
            },
        })
    }

    fn active(&mut self, test: impl Fn(&Signature) -> bool) -> Result<Vec<usize>> {
        let mut active = Vec::new();
        for index in 0..self.known.len() {
            if test(&self.known[index].signature) && self.is_active(index)? {
                active.push(index);
            }
        }
        Ok(active)
    }

    fn is_active(&mut self, index: usize) -> Result<bool> {
        if self.known[index].activity.is_none() {
            self.known[index].activity = Some(self.try_reproducer(&self.known[index].signature.clone())?);
        }
        Ok(matches!(self.known[index].activity, Some(Activity::Active(_))))
    }

    /// The reproducer has to fail, and to be mended by the signature's own rewrite.
    fn try_reproducer(&mut self, signature: &Signature) -> Result<Activity> {
        let (case, expected) = (&signature.reproducer, signature.reproducer.predict());
        let (report, expected) = (self.run(case)?, expected.as_ref());
        let (is_active, operator) = match judge(case, expected, &report) {
            _ if signature.symptom.is_none() => (matches!(report.ending, Ending::Inconclusive(_)), None),
            Judgement::Disagree(wrong) if !signature.has_rewrite() && signature.is_by_message() => {
                (signature.may_cause(&wrong), None)
            }
            Judgement::Disagree(wrong) if !signature.has_rewrite() => {
                let wrong = self.locate(case, expected, wrong, &report)?;
                (signature.may_cause(&wrong), wrong.operator())
            }
            Judgement::Disagree(wrong) if signature.may_cause(&wrong) => match signature.rewrite(case, expected, &[]) {
                Some(rewritten) => (self.is_right_about(&rewritten, expected)?, None),
                None => (false, None),
            },
            _ => (false, None),
        };
        Ok(if is_active { Activity::Active(operator) } else { Activity::Inactive })
    }

    pub(super) fn is_right_about(&mut self, case: &Case, expected: Expected<'_>) -> Result<bool> {
        let report = self.run(case)?;
        Ok(is_cured(&judge(case, expected, &report), expected, &report))
    }
}

/// Without a prediction, any answer that is not wrong will do.
fn is_cured(judgement: &Judgement, expected: Expected<'_>, report: &Report) -> bool {
    match judgement {
        Judgement::Inconclusive(_) => expected.is_err() && !matches!(report.ending, Ending::Inconclusive(_)),
        other => matches!(other, Judgement::Agree),
    }
}
