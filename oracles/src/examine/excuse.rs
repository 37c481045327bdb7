//! Decides whether a known defect is the cause of a disagreement.

use anyhow::Result;
use tlafuzz_core::Case;

use super::rewriting::Rewritten;
use super::{Blame, Examiner, Outcome, Review, Trial};
use crate::judge::{Judged, assess};
use crate::{Disagreement, Ending, Expected, Patience, Report, Signature, Symptom};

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

impl Signature {
    /// Whether its reproducer is meant to run out of time.
    fn is_of_hang(&self) -> bool {
        self.symptom.is_none_or(|symptom| symptom == Symptom::Hang)
    }

    /// A wrong value can lead to any symptom but a parser's refusal. An error has to be the same one.
    pub(super) fn may_cause(&self, wrong: &Disagreement) -> bool {
        let is_known_by_words = self.is_by_message() && !self.has_rewrite();
        let may_follow = !is_known_by_words && !wrong.is_unparsed;
        // A refusal may come before the one that a broken module is owed.
        let is_same =
            |own| own == wrong.way.symptom || (own, wrong.way.symptom) == (Symptom::Refusal, Symptom::WrongDiagnosis);
        // TLC hides an error that it meets while it rebuilds a trace, and the trace ends there.
        let is_hidden = self.has_rewrite() && wrong.way.symptom == Symptom::WrongTrace;
        self.symptom.is_some_and(|own| (own.is_wrong_answer() && may_follow) || is_same(own) || is_hidden)
            && (is_hidden || self.message.iter().all(|part| wrong.says(part)))
            && (!self.in_sets || wrong.place.is_in_sets())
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

    /// Whether the checker's values were compared: in its answer, or after an error in the rewritten case.
    #[doc(hidden)]
    pub fn has_compared_values(&self, trial: &Trial) -> bool {
        match (&trial.report.ending, &trial.outcome) {
            (Ending::Verdict(_), _) => trial.is_compared(),
            (_, Outcome::Known(id)) => {
                self.known.iter().any(|own| own.signature.id == *id && own.signature.has_rewrite())
            }
            _ => false,
        }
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
        let (wrong, rest) = match self.rewrite_away(case, expected, &wrong, report)? {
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

    /// The active signatures that have a rewrite for some term of the case.
    pub(super) fn rewrites_for(&mut self, case: &Case, expected: Expected<'_>) -> Result<Vec<Signature>> {
        let matching =
            self.active(|own| own.symptom.is_some() && own.has_rewrite() && own.occurs_in(case, expected))?;
        Ok(matching.into_iter().map(|index| self.known[index].signature.clone()).collect())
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
        let patience = if signature.is_of_hang() { self.short_patience()? } else { Patience::Usual };
        self.with_patience(patience, |examiner| examiner.run_reproducer(signature))
    }

    fn run_reproducer(&mut self, signature: &Signature) -> Result<Activity> {
        let (case, expected) = (&signature.reproducer, signature.reproducer.predict());
        let (report, expected) = (self.run(case)?, expected.as_ref());
        let (is_active, operator) = match assess(case, expected, &report) {
            _ if signature.symptom.is_none() => (!report.ending.is_answer(), None),
            Judged::Wrong(wrong) | Judged::Stopped(wrong) => match signature.rewrite(case, expected, &[]) {
                _ if !signature.has_rewrite() && signature.is_by_message() => (signature.may_cause(&wrong), None),
                _ if !signature.has_rewrite() => {
                    let wrong = self.locate(case, expected, wrong, &report)?;
                    (signature.may_cause(&wrong), wrong.operator())
                }
                Some(rewritten) if signature.may_cause(&wrong) => (self.is_right_about(&rewritten, expected)?, None),
                _ => (false, None),
            },
            _ => (false, None),
        };
        Ok(if is_active { Activity::Active(operator) } else { Activity::Inactive })
    }
}
