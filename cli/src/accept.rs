//! `tlafuzz accept`.

use std::io::{Write, stdout};

use anyhow::Result;
use tlafuzz_campaign::findings::Filed;
use tlafuzz_campaign::{Campaign, Input, Technique, findings, or_skip};
use tlafuzz_oracles::{Examiner, Signature};

use crate::{Corpus, Status};

pub(crate) fn run(corpus: &Corpus) -> Result<Status> {
    let campaign = corpus.existing()?;
    let entries: Vec<_> = campaign.disagreements().map(|(file, _)| file).collect();
    let unshrunk: Vec<_> = campaign.findings().into_iter().filter(Filed::is_unshrunk).collect();
    let mut adopted = adopt(&campaign)?;
    let mut examiners: Vec<Examiner> =
        if entries.is_empty() && unshrunk.is_empty() { Vec::new() } else { campaign.start_checkers()? };
    for filed in unshrunk {
        campaign.finish_filing(&mut examiners, &campaign.folder_of(&filed))?;
        let new = adopt(&campaign)?;
        examiners.iter_mut().for_each(|examiner| new.iter().for_each(|signature| examiner.learn(signature.clone())));
        adopted.extend(new);
    }
    // Each new signature excuses the later hits of its defect, so few entries need shrinking.
    for entry in entries {
        let Some(input) = or_skip(Input::open(&entry, None, Technique::GBT, &campaign)) else { continue };
        if let Ok((examiner, defect)) = findings::shrink(&mut examiners, &input.case, &mut |_| Ok(()))? {
            campaign.file(examiner, &defect)?;
            let new = adopt(&campaign)?;
            if new.is_empty() {
                eprintln!("tlafuzz: the signature {} does not excuse {}: widen it", defect.id(), entry.display());
            }
            new.iter().for_each(|signature| examiner.learn(signature.clone()));
            adopted.extend(new);
        }
    }
    writeln!(stdout(), "{} new in {}", adopted.len(), campaign.own_signatures().display())?;
    Ok(Status::Clean)
}

fn adopt(campaign: &Campaign) -> Result<Vec<Signature>> {
    let adopted = campaign.adopt_drafts()?;
    adopted.iter().try_for_each(|signature| writeln!(stdout(), "accepted {}", signature.id()))?;
    Ok(adopted)
}
