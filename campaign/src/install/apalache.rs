//! Installs Apalache's official release. No package registry serves it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tlafuzz_oracles::{Apalache, Cache, Scratch};

use super::download::{release, succeed, verified};

/// Installs the release and returns its folder. The inner error says why it cannot be downloaded.
pub(super) fn install(cache: &Cache) -> Result<Result<PathBuf>> {
    let (url, sha256) = release("apalache");
    install_from(url, sha256, cache)
}

fn install_from(url: &str, sha256: &str, cache: &Cache) -> Result<Result<PathBuf>> {
    if Apalache::cached_release(cache).exists() {
        return Ok(Ok(Apalache::cached_release(cache)));
    }
    let bytes = match verified(cache, url, sha256)? {
        Ok(bytes) => bytes,
        Err(unreachable) => return Ok(Err(unreachable)),
    };
    let unpack = |scratch: &Scratch, folder: &Path| {
        fs::write(scratch.path().join("apalache.tgz"), bytes)?;
        succeed(scratch.command("tar").args(["-xzf", "apalache.tgz", "--strip-components=1", "-C"]).arg(folder))?;
        ensure!(folder.join("lib/apalache.jar").is_file(), "{url} holds no lib/apalache.jar");
        Ok(())
    };
    cache.entry(Apalache::CACHE_ENTRY, unpack).map(Ok)
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use tlafuzz_oracles::sha256;

    use super::super::server::{Answer, serve, serve_in_turn};
    use super::*;

    #[test]
    fn only_a_release_with_the_expected_hash_is_unpacked() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir_all(folder.path().join("apalache-1/lib")).unwrap();
        fs::write(folder.path().join("apalache-1/lib/apalache.jar"), "jar").unwrap();
        let archive =
            Command::new("tar").current_dir(folder.path()).args(["-czf", "-", "apalache-1"]).output().unwrap().stdout;
        let (cache, hash) = (Cache::at(folder.path().join("cache")), sha256(&archive));

        let forged = install_from(&serve("forged"), &hash, &cache).unwrap_err();
        assert!(forged.to_string().ends_with("so it was not installed"), "{forged}");
        let missing = serve_in_turn(vec![Answer::Status("404 Not Found")], archive.clone());
        assert!(install_from(&missing, &hash, &cache).unwrap().is_err());
        assert!(!Apalache::cached_release(&cache).exists());
        let release = install_from(&serve(archive), &hash, &cache).unwrap().unwrap();
        assert_eq!(fs::read_to_string(release.join("lib/apalache.jar")).unwrap(), "jar");
    }
}
