//! Writes a mutant into the files that its original was read from, so that comments and layout stay.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use tlafuzz_tla::syntax::{Expr, Op, Path, Spec};

use super::MarkedModule;
use crate::case::Case;

/// A file that a mutant changes.
#[derive(Clone, Debug)]
pub struct Changed {
    /// Its name.
    pub name: String,
    /// Its text before.
    pub old: String,
    /// Its text after.
    pub new: String,
}

/// The outermost places at which two terms differ.
fn differences(old: &Expr, new: &Expr, path: Path, found: &mut Vec<Path>) {
    let mut grafted = new.clone();
    grafted.children_mut().into_iter().zip(old.children()).for_each(|(child, old)| child.clone_from(old));
    if grafted != *old {
        return found.push(path);
    }
    for (index, (old, new)) in old.children().into_iter().zip(new.children()).enumerate() {
        if old != new {
            differences(old, new, [&path[..], &[index]].concat(), found);
        }
    }
}

impl MarkedModule {
    /// The files as edited to read as the mutant. `None` if no edit of the text does.
    pub(super) fn patched(&self, mutant: &Spec) -> Option<Vec<Changed>> {
        let mut paths = Vec::new();
        for (index, (old, new)) in self.case.spec.roots().into_iter().zip(mutant.roots()).enumerate() {
            differences(old, new, vec![index], &mut paths);
        }
        // A term may have no text of its own, such as the second `S` of `x, y \in S`. Then its parent is rewritten.
        loop {
            let mut tried =
                [false, true].into_iter().filter_map(|parentheses| self.edited(mutant, &paths, parentheses));
            if let Some(files) = tried.find(|files| self.reads_as(files, mutant)) {
                let changed = files.into_iter().filter(|(name, new)| *new != self.files[name]);
                return Some(
                    changed.map(|(name, new)| Changed { old: self.files[&name].clone(), name, new }).collect(),
                );
            }
            paths.iter().any(|path| path.len() > 1).then_some(())?;
            paths.iter_mut().for_each(|path| path.truncate((path.len() - 1).max(1)));
            paths.sort();
            paths.dedup_by(|later, earlier| later.starts_with(earlier));
        }
    }

    fn edited(&self, mutant: &Spec, paths: &[Path], needs_parentheses: bool) -> Option<BTreeMap<String, String>> {
        let mut edits = Vec::new();
        for path in paths {
            let origin = self.case.spec.at(path).origin;
            let (name, layout) = self.layouts.get(origin.module as usize)?;
            let file = &self.files[name];
            let range = layout.in_file(origin.start as usize..origin.end as usize, file)?;
            let is_enclosed = needs_parentheses || is_in_parentheses(&file[range.clone()]);
            let margin = " ".repeat(layout.position(origin.start as usize).1 + usize::from(is_enclosed));
            let line_end = if file.contains("\r\n") { "\r\n" } else { "\n" };
            let text = written(mutant.at(path), &file[range.clone()]).lines().join(&format!("{line_end}{margin}"));
            edits.push((name, range, if is_enclosed { format!("({text})") } else { text }));
        }
        let mut files = self.files.clone();
        for (name, range, text) in edits.into_iter().sorted_by_key(|(_, range, _)| Reverse(range.start)) {
            let file = files.get_mut(name).filter(|file| file.get(range.clone()).is_some())?;
            file.replace_range(range, &text);
        }
        Some(files)
    }

    fn reads_as(&self, files: &BTreeMap<String, String>, mutant: &Spec) -> bool {
        let beside = |name: &str| files.get(name).map(|text| text.clone().into_bytes());
        Case::read(files[&self.root].as_bytes(), self.config.as_deref(), &beside).is_ok_and(|case| case.spec == *mutant)
    }
}

fn is_in_parentheses(text: &str) -> bool {
    let depths = text.chars().scan(0, |depth, letter| {
        *depth += i32::from(letter == '(') - i32::from(letter == ')');
        Some(*depth)
    });
    text.starts_with('(') && depths.take_while(|depth| *depth > 0).count() + 1 == text.chars().count()
}

/// The text of a new term. A conjunction or disjunction that replaces several lines is written as a bulleted list.
fn written(new: &Expr, old: &str) -> String {
    match new.operator().filter(|op| matches!(op, Op::And | Op::Or) && old.contains('\n')) {
        Some(op) => {
            let item = |term: &Expr| format!("{} {}", op.spelling(), term.to_string().replace('\n', "\n   "));
            new.children().into_iter().map(item).join("\n")
        }
        None => new.to_string(),
    }
}
