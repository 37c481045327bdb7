//! Judges the unmodified checker on a person's own files, byte for byte.

use anyhow::Result;
use tlafuzz_core::{Case, Need};

use super::{Examiner, Outcome, Trial};
use crate::judge::{Judged, assess};
use crate::options::STOCK;
use crate::{Ending, Expected, Failure, Patience, Report};

impl Examiner {
    pub(super) fn hold_written(&mut self, case: &Case, expected: Expected<'_>) -> Result<Trial> {
        let report = self.run_fresh(case, Examiner::patience_for(case))?;
        if !case.left_out().is_empty() {
            return self.hold_predicted_part(case, expected, report);
        }
        let judged = assess(case, expected, &report);
        let may_be_the_text = match report.ending {
            Ending::Failed(Failure::Crash, _) => false,
            Ending::Failed(Failure::FrontEnd | Failure::Limit(Need::ImplicitTypes), _) => true,
            Ending::Failed(..) => matches!(judged, Judged::Wrong(_)),
            _ => false,
        };
        if may_be_the_text && let Some(trial) = self.try_reprint(case, expected, &report)? {
            return Ok(trial);
        }
        match judged {
            Judged::Wrong(proof) => self.triage_fresh(case, expected, proof, report),
            _ => self.triage(case, expected, report),
        }
    }

    /// What tlafuzz leaves out may change what the checker prints or where it stops, so `whole` shows only a crash.
    fn hold_predicted_part(&mut self, case: &Case, expected: Expected<'_>, whole: Report) -> Result<Trial> {
        let trial = self.hold_written(&case.without_left_out(), expected)?;
        if let (Ending::Failed(Failure::Crash, _), true) = (&whole.ending, trial.has_plain_answer())
            && let Judged::Wrong(proof) = assess(case, expected, &whole)
        {
            return self.triage_fresh(case, expected, proof, whole);
        }
        Ok(trial.leaving_out(|| {
            format!("with {}, which is not judged, it reports {}", case.left_out().join(", "), said(&whole))
        }))
    }

    /// `None` unless the checker takes tlafuzz's print of the files that it refused.
    fn try_reprint(&mut self, case: &Case, expected: Expected<'_>, refusal: &Report) -> Result<Option<Trial>> {
        let mut reprint = case.reprinted();
        reprint.options_mut().insert(STOCK.into(), "on".into());
        let report = self.run_fresh(&reprint, Patience::Usual)?;
        if !matches!(report.ending, Ending::Verdict(_)) {
            return Ok(None);
        } else if let Judged::Wrong(proof) = assess(&reprint, expected, &report) {
            return Ok(Some(self.triage_fresh(&case.reprinted(), expected, proof, report)?.of_part(&case.reprinted())));
        }
        let line = refusal.diagnosis.as_ref().and_then(|diagnosis| diagnosis.lines.first());
        let place = line.map(|lines| format!(" at line {}", lines.start())).unwrap_or_default();
        let reason = format!(
            "it refuses the text{place}, but takes the same model as `tlafuzz print` writes it. It reports {}",
            refusal.ending
        );
        Ok(Some(Trial::new(Outcome::Inconclusive(reason), refusal.clone())))
    }
}

fn said(report: &Report) -> String {
    match &report.ending {
        Ending::Verdict(verdict) => format!("a {verdict}"),
        other => other.to_string(),
    }
}
