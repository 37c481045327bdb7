//! A checker's jars and class folders.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fmt};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use walkdir::WalkDir;

use crate::sha256;

/// Absolute paths of jars and folders that all exist.
#[derive(Clone, Debug)]
pub struct ClassPath(Vec<PathBuf>);

type Jar = zip::ZipArchive<BufReader<File>>;

fn open_jar(path: &Path) -> Option<Jar> {
    zip::ZipArchive::new(BufReader::new(File::open(path).ok()?)).ok()
}

/// A file in one jar or folder.
fn file_in(part: &Path, name: &str) -> Option<Vec<u8>> {
    thread_local! {
        /// Opening a jar reads its whole index, and reading a library asks for dozens of files.
        static OPEN: RefCell<HashMap<(PathBuf, SystemTime), Option<Jar>>> = RefCell::default();
    }
    if part.is_dir() {
        return fs::read(part.join(name)).ok();
    }
    OPEN.with_borrow_mut(|open| {
        let key = (part.to_owned(), fs::metadata(part).ok()?.modified().ok()?);
        let (jar, mut bytes) = (open.entry(key).or_insert_with(|| open_jar(part)).as_mut()?, Vec::new());
        jar.by_name(name).ok()?.read_to_end(&mut bytes).ok().map(|_| bytes)
    })
}

/// The files that a jar's manifest adds to the class path, as far as they exist.
fn named_by_manifest(jar: &Path) -> Vec<PathBuf> {
    let manifest = file_in(jar, "META-INF/MANIFEST.MF").filter(|_| jar.is_file()).unwrap_or_default();
    // A long line goes on in the next, after a space.
    let manifest = tlafuzz_tla::text_of(&manifest).replace("\r\n", "\n").replace("\n ", "");
    let names = manifest.lines().filter_map(|line| line.strip_prefix("Class-Path: ")).flat_map(str::split_whitespace);
    let real = jar.canonicalize().unwrap_or_else(|_| jar.to_owned());
    names.map(|name| real.with_file_name(name)).filter(|file| file.is_file()).collect()
}

impl ClassPath {
    /// Reads a class path as `java` does, `folder/*` included. Relative paths start from `base`.
    pub fn parse(text: impl AsRef<OsStr>, base: &Path) -> Result<ClassPath> {
        let mut parts = Vec::new();
        for part in env::split_paths(text.as_ref()).filter(|part| !part.as_os_str().is_empty()) {
            let part = std::path::absolute(base.join(part))?;
            match part.parent().filter(|_| part.ends_with("*")) {
                Some(folder) => {
                    let files = WalkDir::new(folder).max_depth(1).sort_by_file_name().into_iter().flatten();
                    let is_jar = |file: &PathBuf| file.extension() == Some("jar".as_ref());
                    parts.extend(files.map(|file| file.into_path()).filter(is_jar));
                }
                None => {
                    ensure!(part.exists(), "{} does not exist", part.display());
                    parts.push(part);
                }
            }
        }
        ensure!(!parts.is_empty(), "it names no jar or folder");
        let with_named = parts.iter().flat_map(|part| [vec![part.clone()], named_by_manifest(part)].concat());
        Ok(ClassPath(with_named.unique().collect()))
    }

    /// The contents of a file, from the first part that has it.
    pub fn file(&self, name: &str) -> Option<Vec<u8>> {
        self.0.iter().find_map(|part| file_in(part, name))
    }

    /// The parts that lack a class, such as the libraries beside a checker.
    pub(crate) fn without_class(&self, class: &str) -> ClassPath {
        let file = format!("{}.class", class.replace('.', "/"));
        ClassPath(self.0.iter().filter(|part| file_in(part, &file).is_none()).cloned().collect())
    }

    /// This class path, and then the parts of another.
    pub(crate) fn followed_by(&self, other: &ClassPath) -> ClassPath {
        ClassPath(self.0.iter().chain(&other.0).unique().cloned().collect())
    }

    /// Its jars and folders, in order.
    pub fn parts(&self) -> &[PathBuf] {
        &self.0
    }

    /// Fails unless some part holds a class, such as `tlc2.TLC`.
    pub(crate) fn ensure_class(&self, class: &str) -> Result<()> {
        let file = &format!("{}.class", class.replace('.', "/"));
        let mut is_held = false;
        for part in &self.0 {
            is_held |= match part.is_dir() {
                true => part.join(file).is_file(),
                false => {
                    let jar = File::open(part).with_context(|| format!("cannot read {}", part.display()))?;
                    let jar = zip::ZipArchive::new(BufReader::new(jar));
                    jar.ok().with_context(|| format!("{} is not a jar", part.display()))?.index_for_name(file).is_some()
                }
            };
        }
        ensure!(is_held, "{self} has no class {class}");
        Ok(())
    }

    /// The hash of the build: for a lone jar what `sha256sum` prints, otherwise a hash of every file's name and hash.
    pub fn sha256(&self) -> Result<String> {
        let hash = |file: &Path| fs::read(file).map(sha256).with_context(|| format!("cannot read {}", file.display()));
        if let [jar] = &self.0[..]
            && jar.is_file()
        {
            return hash(jar);
        }
        let mut listing = String::new();
        for part in &self.0 {
            for file in WalkDir::new(part).follow_links(true).sort_by_file_name() {
                let file = file?.into_path();
                if file.is_file() {
                    listing += &format!("{} {}\n", hash(&file)?, file.strip_prefix(part)?.display());
                }
            }
        }
        Ok(sha256(listing))
    }

    /// The class path as `java -cp` takes it.
    pub fn joined(&self) -> OsString {
        self.0.iter().map(|part| part.as_os_str()).collect::<Vec<_>>().join(OsStr::new(":"))
    }
}

impl fmt::Display for ClassPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.joined().display().fmt(out)
    }
}
