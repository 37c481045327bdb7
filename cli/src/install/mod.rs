//! `tlafuzz install`: puts checkers in the cache, and a JDK if there is none.

mod apalache;
mod community_modules;
mod download;
mod jdk;
mod tlc;

use anyhow::{Result, bail};
use tlafuzz_oracles::{Cache, Java, Tlc};

use crate::{Corpus, Status};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to put in the cache [default: whatever is missing]
    checkers: Vec<Installable>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Installable {
    Tlc,
    Apalache,
    CommunityModules,
}

pub(crate) fn run(args: &Args, corpus: &Corpus) -> Result<Status> {
    let cache = Cache::from_env()?;
    let java = Java::find(&cache).or_else(|_| jdk::install(&cache))?;
    println!("java {}: {}", java.version(), java.home().display());
    let (campaign, takes_any) = (corpus.settings_for(None)?, args.checkers.is_empty());
    if takes_any || args.checkers.contains(&Installable::Tlc) {
        let location = match campaign.locate_tlc(&cache) {
            Ok(found) if takes_any => found.to_string(),
            _ => tlc::install(&cache, !takes_any)?.display().to_string(),
        };
        println!("tlc: {}", tlc::describe(&location));
    }
    if takes_any && let Some(found) = campaign.locate_apalache(&cache)? {
        println!("apalache: {found}");
    } else if takes_any || args.checkers.contains(&Installable::Apalache) {
        match apalache::install(&cache)? {
            Ok(release) => println!("apalache: {}", release.display()),
            Err(cause) if args.checkers == [Installable::Apalache] => bail!(
                "cannot get Apalache's release ({cause:#}): set TLAFUZZ_APALACHE to a build, or go on with TLC alone"
            ),
            Err(cause) => eprintln!("tlafuzz: cannot get Apalache's release ({cause:#}), so going on with TLC alone"),
        }
    }
    if args.checkers.contains(&Installable::CommunityModules) {
        println!("community-modules: {}", community_modules::install(&cache)?.display());
        if campaign.locate_tlc(&cache).is_ok_and(|found| !Tlc::can_load_community_modules(&found)) {
            eprintln!("tlafuzz: this TLC is too old to load them: set TLAFUZZ_TLC to a build of its master branch");
        }
    }
    Ok(Status::Clean)
}
