//! Puts checkers in the cache, and a JDK if there is none.

mod apalache;
mod community_modules;
mod download;
mod jdk;
#[cfg(test)]
mod server;
mod tlc;

use std::io::Write;

use anyhow::{Result, bail};
use tlafuzz_oracles::{Cache, Java, Tlc};

use crate::Campaign;

/// What can be put in the cache.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Installable {
    /// Nothing but a JDK, which any of the others brings too.
    Java,
    /// TLC's stable release.
    Tlc,
    /// Apalache's release.
    Apalache,
    /// The release of CommunityModules.
    CommunityModules,
}

impl Campaign {
    /// Installs what is `wanted`, or if that is nothing, whichever checker is missing. Writes where each one is.
    pub fn install(&self, wanted: &[Installable], out: &mut dyn Write) -> Result<()> {
        let (cache, takes_any) = (Cache::from_env()?, wanted.is_empty());
        let java = Java::find(&cache).or_else(|_| jdk::install(&cache))?;
        writeln!(out, "java {}: {}", java.version(), java.home().display())?;
        if takes_any || wanted.contains(&Installable::Tlc) {
            let location = match self.locate_tlc(&cache) {
                Ok(found) if takes_any && !tlc::is_fallback(&cache, &found) => found.to_string(),
                _ => tlc::install(&cache)?.display().to_string(),
            };
            writeln!(out, "tlc: {}", tlc::describe(&location))?;
        }
        if takes_any && let Some(found) = self.locate_apalache(&cache)? {
            writeln!(out, "apalache: {found}")?;
        } else if takes_any || wanted.contains(&Installable::Apalache) {
            match apalache::install(&cache)? {
                Ok(release) => writeln!(out, "apalache: {}", release.display())?,
                Err(cause) if wanted == [Installable::Apalache] => bail!(
                    "cannot get Apalache's release ({cause:#}): set TLAFUZZ_APALACHE to a build, or go on with TLC alone"
                ),
                Err(cause) => {
                    eprintln!("tlafuzz: cannot get Apalache's release ({cause:#}), so going on with TLC alone")
                }
            }
        }
        if wanted.contains(&Installable::CommunityModules) {
            writeln!(out, "community-modules: {}", community_modules::install(&cache)?.display())?;
            if self.locate_tlc(&cache).is_ok_and(|found| !Tlc::can_load_community_modules(&found)) {
                eprintln!("tlafuzz: this TLC is too old to load them: set TLAFUZZ_TLC to a build of its master branch");
            }
        }
        Ok(())
    }

    /// Says so if the TLC that will be fuzzed is the older build that stands in for the release.
    pub fn mention_fallback(&self) -> Result<()> {
        let cache = Cache::from_env()?;
        let runs_tlc =
            self.in_process.is_none() && self.checker_names(&cache)?.iter().any(|name| name.starts_with("tlc"));
        if runs_tlc && self.locate_tlc(&cache).is_ok_and(|found| tlc::is_fallback(&cache, &found)) {
            eprintln!("tlafuzz: this is {}", tlc::FALLBACK);
        }
        Ok(())
    }
}
