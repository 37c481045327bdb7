//! Installs the release of CommunityModules, with its dependencies.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use tlafuzz_oracles::{Cache, Tlc};

use super::download::{listing, verified};

/// GitHub's description of the release, which has the address and the hash of each of its files.
const RELEASE_URL: &str = "https://api.github.com/repos/tlaplus/CommunityModules/releases/tags/202607311834";
const JAR: &str = "CommunityModules-deps.jar";

/// Installs the release, unless it is there, and returns its jar.
pub(super) fn install(cache: &Cache) -> Result<PathBuf> {
    install_from(RELEASE_URL, cache).map_err(|cause| {
        anyhow!("cannot install CommunityModules ({cause:#}): add its jar to TLAFUZZ_TLC, after a `:`")
    })
}

fn install_from(release: &str, cache: &Cache) -> Result<PathBuf> {
    let jar = Tlc::cached_community_modules(cache);
    if jar.is_file() {
        return Ok(jar);
    }
    let listing = listing(release)?;
    let asset = listing["assets"].as_array().into_iter().flatten().find(|asset| asset["name"] == JAR);
    let field = |name: &str| {
        asset.and_then(|asset| asset[name].as_str()).with_context(|| format!("the release has no {JAR} with a {name}"))
    };
    let (url, digest) = (field("browser_download_url")?, field("digest")?);
    let bytes = verified(cache, url, digest.trim_start_matches("sha256:"))??;
    cache.store(&jar, &bytes).map(|()| jar)
}

#[cfg(test)]
mod tests {
    use tlafuzz_oracles::sha256;

    use super::super::server::serve;
    use super::*;

    #[test]
    fn only_a_jar_with_the_hash_that_the_release_lists_is_installed() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path().join("cache"));
        let release = |served: &str| {
            let asset = serde_json::json!({
                "name": JAR,
                "browser_download_url": serve(served),
                "digest": format!("sha256:{}", sha256("jar")),
            });
            serve(serde_json::json!({ "assets": [asset] }).to_string())
        };
        let forged = install_from(&release("forged"), &cache).unwrap_err();
        assert!(forged.to_string().ends_with("so it was not installed"), "{forged}");
        assert!(!Tlc::cached_community_modules(&cache).exists());
        assert_eq!(std::fs::read(install_from(&release("jar"), &cache).unwrap()).unwrap(), b"jar");
    }
}
