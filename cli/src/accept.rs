//! `tlafuzz accept`: turns a campaign's findings into signatures of known defects.

use std::io::{Write, stdout};
use std::path::Path;

use anyhow::Result;
use tlafuzz_campaign::findings::{FiledFinding, first_defect};
use tlafuzz_campaign::{Campaign, Input, Technique, or_skip};
use tlafuzz_oracles::sha256;
use tlafuzz_triage::{Defect, Signature, Triager};

use crate::{Corpus, Status};

/// The most signatures that are added for one stored hit, which may show several defects.
const MAX_FOR_ONE_HIT: usize = 4;

struct Acceptance {
    campaign: Campaign,
    triagers: Vec<Triager>,
    count: usize,
}

pub(crate) fn run(corpus: &Corpus) -> Result<Status> {
    let campaign = corpus.existing()?;
    let entries: Vec<_> = campaign.disagreements().map(|(file, _)| file).collect();
    let unshrunk: Vec<_> = campaign.findings().into_iter().filter(FiledFinding::is_unshrunk).collect();
    let mut acceptance = Acceptance { campaign, triagers: Vec::new(), count: 0 };
    acceptance.learn(&acceptance.campaign.adopt_drafts()?)?;
    if !entries.is_empty() || !unshrunk.is_empty() {
        acceptance.triagers = acceptance.campaign.start_checkers()?;
    }
    for filed in unshrunk {
        acceptance.campaign.finish_filing(&mut acceptance.triagers, &acceptance.campaign.folder_of(&filed))?;
        acceptance.learn(&acceptance.campaign.adopt_drafts()?)?;
    }
    // Each new signature matches the later hits of its defect, so few entries need shrinking.
    entries.iter().try_for_each(|entry| acceptance.cover(entry))?;
    writeln!(stdout(), "{} new in {}", acceptance.count, acceptance.campaign.signatures_file().display())?;
    Ok(Status::Clean)
}

impl Acceptance {
    /// Prints new signatures and gives them to the running checkers. Returns whether there were any.
    fn learn(&mut self, adopted: &[Signature]) -> Result<bool> {
        for signature in adopted {
            writeln!(stdout(), "accepted {}", signature.id())?;
            self.triagers.iter_mut().for_each(|triager| triager.learn(signature));
        }
        self.count += adopted.len();
        Ok(!adopted.is_empty())
    }

    /// Adds signatures until a stored hit matches a known defect.
    fn cover(&mut self, entry: &Path) -> Result<()> {
        let Some(input) = or_skip(Input::open(entry, None, Technique::GBT, &self.campaign)) else { return Ok(()) };
        for _ in 0..MAX_FOR_ONE_HIT {
            let Ok((triager, defect)) = first_defect(&mut self.triagers, &input.case)? else { return Ok(()) };
            let shrunk = triager.shrink(Defect::new(&defect.build, defect.hit.clone()), &mut |_| Ok(()))?;
            self.campaign.file(triager, &shrunk)?;
            let mut adopted = self.campaign.adopt_drafts()?;
            if adopted.is_empty() {
                // The hit's defect has been accepted, but shows here in a form that the draft does not match.
                let id = format!("{}-{}", shrunk.id(), &sha256(defect.hit.case.to_string())[..6]);
                adopted = self.campaign.adopt(&triager.draft_for_hit(&defect, &id)?.to_string())?;
            }
            if !self.learn(&adopted)? {
                break;
            }
        }
        if let Ok((_, defect)) = first_defect(&mut self.triagers, &input.case)? {
            let reason = defect.hit.wrong.remark.unwrap_or("no signature that was drafted matches it".into());
            eprintln!("tlafuzz: {} is still a finding: {reason}", entry.display());
        }
        Ok(())
    }
}
