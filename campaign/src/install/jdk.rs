//! Installs a JDK into the cache: Temurin's release, or where that cannot be reached, conda-forge's build.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use tlafuzz_oracles::{Cache, Java, Scratch};

use super::download::{listing, succeed, verified};

pub(super) fn install(cache: &Cache) -> Result<Java> {
    eprintln!("tlafuzz: there is no JDK {} or newer, so installing one", Java::OLDEST);
    let home = cache.entry(Java::CACHE_ENTRY, |scratch, home| {
        temurin(cache, scratch, home).or_else(|unreachable| {
            eprintln!("tlafuzz: cannot get Temurin ({unreachable:#}), so falling back to conda-forge");
            conda(scratch, home)
        })?;
        ensure!(Java::within(home).is_some(), "what was downloaded is no JDK {}", Java::OLDEST);
        Ok(())
    });
    let home = home
        .map_err(|cause| anyhow!("cannot install a JDK ({cause:#}): install JDK {} and set JAVA_HOME", Java::OLDEST))?;
    Java::within(&home)
        .with_context(|| format!("{} is damaged: remove it and run `tlafuzz install` again", home.display()))
}

fn temurin(cache: &Cache, scratch: &Scratch, home: &Path) -> Result<()> {
    let (os, architecture) = (if OS == "macos" { "mac" } else { OS }, if ARCH == "x86_64" { "x64" } else { ARCH });
    let query = format!("{}/hotspot?os={os}&architecture={architecture}&image_type=jdk", Java::OLDEST);
    let listing = listing(&format!("https://api.adoptium.net/v3/assets/latest/{query}"))?;
    let field =
        |name: &str| listing[0]["binary"]["package"][name].as_str().context("there is no release for this machine");
    let bytes = verified(cache, field("link")?, field("checksum")?)??;
    fs::write(scratch.path().join("jdk.tar.gz"), bytes)?;
    succeed(scratch.command("tar").args(["-xzf", "jdk.tar.gz", "--strip-components=1", "-C"]).arg(home))
}

/// Installs conda-forge's JDK. The client checks the hashes. The JDK uses relative paths, so its folder can move.
fn conda(scratch: &Scratch, home: &Path) -> Result<()> {
    let client = ["micromamba", "mamba", "conda"].into_iter().find_map(|client| which::which(client).ok());
    let mut command = scratch.command(client.context("there is no micromamba, mamba or conda")?);
    fs::remove_dir_all(home)?;
    command.args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"]);
    succeed(command.arg(home).arg(format!("openjdk={}", Java::OLDEST)))
}
