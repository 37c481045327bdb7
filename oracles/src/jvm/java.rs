//! Finds a JDK.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use itertools::Itertools;

use crate::host::cache::beside_binary;
use crate::{Cache, HOW_TO_INSTALL};

/// A JDK that is new enough for the worker, which rewrites bytecode with `java.lang.classfile`.
#[derive(Clone, Debug)]
pub struct Java {
    home: PathBuf,
    version: String,
}

impl Java {
    /// The oldest feature release that works.
    pub const OLDEST: u32 = 25;

    /// The name of the cache entry for an installed JDK.
    pub const CACHE_ENTRY: &str = "jdk";

    /// The first suitable JDK beside the binary, in `JAVA_HOME`, on `PATH`, in the cache, or in the usual folders.
    pub fn find(cache: &Cache) -> Result<Java> {
        // A bundled JDK comes with the worker compiled, and so may lack a compiler.
        if let Some(bundled) = beside_binary("jdk").and_then(|folder| Java::runtime_in(&folder)) {
            return Ok(bundled);
        }
        let on_path = which::which_all("javac").into_iter().flatten();
        let on_path = on_path.filter_map(|javac| Some(javac.canonicalize().ok()?.parent()?.parent()?.to_owned()));
        let home = dirs::home_dir().unwrap_or_default();
        let usual = ["/usr/lib/jvm", "/usr/java", "/opt/java", "/Library/Java/JavaVirtualMachines"].map(PathBuf::from);
        let personal =
            [".sdkman/candidates/java", ".jdks", "Library/Java/JavaVirtualMachines"].map(|folder| home.join(folder));
        let brewed =
            ["/opt/homebrew", "/usr/local"].map(|prefix| Path::new(prefix).join("opt/openjdk/libexec/openjdk.jdk"));
        let installed = usual.iter().chain(&personal).flat_map(|folder| sorted_entries(folder)).chain(brewed);
        let named = env::var_os("JAVA_HOME").map(PathBuf::from).into_iter();
        Java::first_of(named.chain(on_path).chain([cache.path(Java::CACHE_ENTRY)]).chain(installed))
    }

    fn first_of(folders: impl IntoIterator<Item = PathBuf>) -> Result<Java> {
        let found = folders.into_iter().find_map(|folder| Java::within(&folder));
        found.with_context(|| format!("no JDK {} or newer was found: {HOW_TO_INSTALL}, or set JAVA_HOME", Java::OLDEST))
    }

    /// The JDK in a folder, laid out as on Linux, on macOS or by conda, if it is suitable.
    pub fn within(folder: &Path) -> Option<Java> {
        Java::runtime_in(folder).filter(|java| java.tool("javac").is_file())
    }

    fn runtime_in(folder: &Path) -> Option<Java> {
        ["", "Contents/Home", "lib/jvm"].into_iter().find_map(|inner| {
            let home = folder.join(inner).canonicalize().ok()?;
            let release = fs::read_to_string(home.join("release")).ok()?;
            let version = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="))?.trim_matches('"');
            let feature: u32 = version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
            let java = Java { version: version.to_owned(), home };
            (feature >= Java::OLDEST && java.tool("java").is_file()).then_some(java)
        })
    }

    /// The JDK's home folder, as for `JAVA_HOME`.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The JDK's version, such as `25.0.3`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// The path of `java`, `javac` or another of the JDK's programs.
    pub fn tool(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(name)
    }
}

fn sorted_entries(folder: &Path) -> std::vec::IntoIter<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).sorted()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn jdk(parent: &Path, version: &str, tools: &[&str]) -> PathBuf {
        let home = parent.join(version);
        fs::create_dir_all(home.join("bin")).unwrap();
        fs::write(home.join("release"), format!("IMPLEMENTOR=\"x\"\nJAVA_VERSION=\"{version}\"\n")).unwrap();
        tools.iter().for_each(|tool| fs::write(home.join("bin").join(tool), "").unwrap());
        home
    }

    #[test]
    fn takes_the_first_jdk_that_is_new_enough_and_has_a_compiler() {
        let folder = tempfile::tempdir().unwrap();
        let both = ["java", "javac"];
        let unsuitable =
            [jdk(folder.path(), "1.8.0_402", &both), jdk(folder.path(), "25.0.1", &["java"]), "/missing".into()];
        let suitable = [jdk(folder.path(), "26-ea", &both), jdk(folder.path(), "25", &both)];

        assert_eq!(Java::first_of(unsuitable.iter().chain(&suitable).cloned()).unwrap().version(), "26-ea");
        let message = format!("{:#}", Java::first_of(unsuitable).unwrap_err());
        assert!(message.starts_with("no JDK 25 or newer was found: run `tlafuzz install`"), "{message}");
    }
}
