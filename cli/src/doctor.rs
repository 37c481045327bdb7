//! `tlafuzz doctor`: shows Java and each checker, and runs their self-tests.

use std::io::{Write, stdout};

use anyhow::{Context, Result};
use tlafuzz_campaign::{probe, self_test};
use tlafuzz_oracles::{Cache, Java};
use tlafuzz_triage::Presence;

use crate::{Corpus, Status};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Also works out which capabilities each checker lacks
    #[arg(long)]
    probe: bool,
}

pub(crate) fn run(args: &Args, corpus: &Corpus) -> Result<Status> {
    let (mut out, triagers) = (stdout(), corpus.settings_for(None)?.start_checkers()?);
    match Java::find(&Cache::from_env()?) {
        Ok(java) => writeln!(out, "java {}\n  home: {}", java.version(), java.home().display())?,
        Err(_) => writeln!(out, "java: none, and these checkers need none")?,
    }
    for mut triager in triagers {
        let checker = triager.checker_mut();
        let build = checker.build().clone();
        writeln!(out, "{build}\n  location: {}\n  sha256: {}", build.location, build.sha256)?;
        writeln!(out, "  edges: {}", checker.edges())?;
        self_test(checker).with_context(|| format!("{build} fails the self-test"))?;
        writeln!(out, "  self-test: passed")?;
        if args.probe {
            let probed = probe(checker)?;
            let lists = [("lacks", probed.lacks), ("# crashes on, gets wrong or ignores", probed.gets_wrong)];
            for (key, capabilities) in lists {
                writeln!(out, "  {key} = {:?}", capabilities.iter().map(ToString::to_string).collect::<Vec<_>>())?;
            }
        }
        for (id, presence) in triager.presences()? {
            let state = match presence {
                Presence::Absent => "inactive",
                Presence::Present => "active",
                Presence::Returned => "inactive, and its defect is back after the fix",
            };
            writeln!(out, "  signature {id}: {state}")?;
        }
    }
    Ok(Status::Clean)
}
