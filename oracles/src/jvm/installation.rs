//! The files that a checker's JVMs load, which are put back if the cache is deleted under them.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{Read, Seek};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::tools::Tools;
use super::{ClassPath, Java};
use crate::host::process::read_text;
use crate::{Cache, EdgeMap};

const REWRITTEN_JAR: &str = "checker.jar";

/// How long to wait for a deletion of the cache to finish, before rebuilding it.
const PAUSE: Duration = Duration::from_secs(1);

/// One build of a checker, its instrumented copy, and the compiled worker.
pub(crate) struct Installation {
    pub(crate) class_path: ClassPath,
    pub(crate) sha256: String,
    pub(super) java: Java,
    cache: Cache,
    /// The main class that instruments the checker.
    rewriter: &'static str,
    /// The checker's jars that lie in the cache. An open file can still be read after it is deleted.
    open_jars: Vec<(PathBuf, File)>,
    /// The entries of the cache that hold the worker's classes and the instrumented copy.
    entries: [PathBuf; 2],
    /// Each file of the cache that a run needs, with its inode, which tells if another process has made it anew.
    inodes: Vec<(PathBuf, Option<u64>)>,
    edge_map: OnceCell<EdgeMap>,
}

fn inode(file: &Path) -> Option<u64> {
    fs::metadata(file).ok().map(|metadata| metadata.ino())
}

impl Installation {
    /// Compiles the worker and instruments the checker, unless the cache already has the results.
    pub(crate) fn new(
        java: &Java,
        cache: &Cache,
        class_path: ClassPath,
        rewriter: &'static str,
    ) -> Result<Installation> {
        let cached = class_path.parts().iter().filter(|part| part.is_file() && cache.holds(part));
        let mut installation = Installation {
            open_jars: cached.map(|jar| Ok((jar.clone(), File::open(jar)?))).collect::<Result<_>>()?,
            sha256: class_path.sha256()?,
            class_path,
            java: java.clone(),
            cache: cache.clone(),
            rewriter,
            entries: Default::default(),
            inodes: Vec::new(),
            edge_map: OnceCell::new(),
        };
        installation.derive().map(|()| installation)
    }

    /// The class path of a worker. Instrumented classes come first, and the checker's jars supply the rest.
    pub(super) fn worker_class_path(&self) -> Result<OsString> {
        let [worker, rewritten] = self.entries.clone();
        let jar = rewritten.join(REWRITTEN_JAR);
        Ok(std::env::join_paths([worker, rewritten, jar].iter().chain(self.class_path.parts()))?)
    }

    /// A line for each instrumented class, with its number of edges and its name.
    pub(crate) fn classes(&self) -> String {
        read_text(&self.entries[1].join("classes.txt"))
    }

    /// The location of each edge. The table is read on first use, since most runs never ask for it.
    pub(crate) fn edge_map(&self) -> &EdgeMap {
        let table = |name| read_text(&self.entries[1].join(name));
        self.edge_map.get_or_init(|| EdgeMap::parse(&table("methods.txt")).with_digests(table("digests.txt")))
    }

    /// Rebuilds the cached files if any has gone or changed. Returns whether it did, as the last run is then worthless.
    pub(super) fn restore(&mut self) -> Result<bool> {
        let is_damaged = self.inodes.iter().any(|(file, known)| inode(file) != *known);
        if is_damaged {
            std::thread::sleep(PAUSE);
            self.put_back().context("the cache was deleted during the run, and cannot be rebuilt")?;
        }
        for part in self.class_path.parts() {
            ensure!(part.exists(), "{} was deleted during the run", part.display());
        }
        Ok(is_damaged)
    }

    fn put_back(&mut self) -> Result<()> {
        for (path, jar) in self.open_jars.iter_mut().filter(|(path, _)| !path.exists()) {
            let mut bytes = Vec::new();
            jar.rewind().and_then(|()| jar.read_to_end(&mut bytes))?;
            self.cache.store(path, &bytes)?;
        }
        for entry in &self.entries {
            if self.inodes.iter().any(|(file, _)| file.starts_with(entry) && !file.exists()) {
                // It may be gone altogether.
                fs::remove_dir_all(entry).ok();
            }
        }
        self.derive()
    }

    fn derive(&mut self) -> Result<()> {
        let tools = Tools::compile(&self.java, &self.cache)?;
        let rewritten = tools.rewrite(self.rewriter, (&self.class_path, &self.sha256), REWRITTEN_JAR)?;
        self.entries = [tools.classes, rewritten];
        let derived = self.entries.iter().flat_map(WalkDir::new).flatten().map(walkdir::DirEntry::into_path);
        let files = derived.chain(self.open_jars.iter().map(|(path, _)| path.clone()));
        self.inodes = files.map(|file| (file.clone(), inode(&file))).collect();
        Ok(())
    }
}
