//! Shrinks a crash for `cargo fuzz tmin`. libFuzzer's minimiser would cut bytes, start two processes for each step, and
//! slip to other bugs.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use tlafuzz_core::Technique;

use super::flags::Flags;
use crate::findings::shrink;
use crate::store::files::write_atomically;
use crate::{Campaign, Input};

pub(super) fn minimise(campaign: Campaign, technique: Technique, flags: &Flags) -> Result<()> {
    let [artifact] = flags.paths().collect::<Vec<_>>()[..] else { bail!("-minimize_crash takes one file") };
    let input = Input::open(artifact, None, technique, &campaign)?;
    let name = artifact.file_stem().unwrap_or_default().to_string_lossy();
    let (prefix, hash) = (flags.value("artifact_prefix").unwrap_or("./"), name.trim_start_matches("crash-"));
    let default = format!("{prefix}minimized-from-{hash}");
    let output = PathBuf::from(flags.value("exact_artifact_path").unwrap_or(&default));
    eprintln!("tlafuzz: shrinking {}, with the best so far in {}", artifact.display(), output.display());

    let campaign = campaign.suited_to(&input.case);
    let mut triagers = campaign.start_checkers()?;
    let shrunk =
        shrink(&mut triagers, &input.case, &mut |case| write_atomically(&output, case.to_string().as_bytes()))?;
    let (triager, defect) = shrunk.map_err(|accounts| anyhow!("there is nothing to shrink: {accounts}"))?;
    eprintln!("{} is wrong: {}\n{}", defect.build, defect.hit.wrong.symptom(), defect.hit.wrong);
    if !campaign.is_temporary {
        eprintln!("  finding: {}", campaign.file(triager, &defect)?.display());
    }
    Ok(())
}
