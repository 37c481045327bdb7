//! The reader and the interpreter, on our own cases and on other people's models.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;
use tlafuzz_core::{Case, Files, Prediction, Verdict};
use tlafuzz_testkit::{sample, tlc_class_path};
use walkdir::WalkDir;

use crate::lab::is_wanted;

pub(crate) fn round_trips() {
    const CASES: u64 = 10_000;
    let same = (0..CASES).map(sample::case).filter(|(case, prediction)| sample::round_trips(case, prediction)).count();
    println!("  same text and expectation after printing and reading: {same} of {CASES}");
}

/// Compares the interpreter's state counts with those that a checkout of tlaplus/Examples publishes.
pub(crate) fn examples() {
    let Some(root) = env::var_os("TLAFUZZ_EXAMPLES").map(PathBuf::from) else {
        return println!("  SKIPPED: set TLAFUZZ_EXAMPLES to a checkout of tlaplus/Examples");
    };
    let (mut right, mut chosen, mut wrong, mut none) = (0, 0, 0, 0);
    for (module, model) in small_models(&root).into_iter().filter(|(_, model)| is_wanted(&model["path"].to_string())) {
        let (path, published) = (&model["path"], &model["distinctStates"]);
        // A published count is of a search that found nothing wrong.
        let is_right = |prediction: &Prediction| {
            prediction.verdict() == Verdict::Pass
                && prediction.distinct_states().is_some_and(|count| *published == count)
        };
        match read(&module, &root.join(path.as_str().expect("a path"))).map(|case| (case.predict(), case)) {
            Ok((Ok(prediction), _)) if is_right(&prediction) => right += 1,
            Ok((Ok(prediction), _)) => {
                wrong += 1;
                println!("  WRONG {path}: {prediction}, not {published}");
            }
            Ok((Err(cause), case)) if cause.is_choice && case.legal_answers().any(|(_, legal)| is_right(&legal)) => {
                chosen += 1
            }
            Ok((Err(cause), _)) => {
                none += 1;
                println!("  {path}: {cause}");
            }
            Err(cause) => {
                none += 1;
                println!("  {path}: {cause}");
            }
        }
    }
    println!("  {right} predicted, {chosen} legal for some CHOOSE, {wrong} wrong, {none} without a count");
}

fn small_models(root: &Path) -> Vec<(PathBuf, Value)> {
    let mut models = Vec::new();
    for manifest in WalkDir::new(root).sort_by_file_name().into_iter().flatten() {
        if manifest.file_name() != "manifest.json" {
            continue;
        }
        let manifest: Value = serde_json::from_slice(&fs::read(manifest.path()).expect("a file")).expect("JSON");
        for module in manifest["modules"].as_array().into_iter().flatten() {
            let is_small = |model: &&Value| {
                model["mode"] == "exhaustive search" && model["distinctStates"].as_u64().is_some_and(|n| n <= 20_000)
            };
            let small = module["models"].as_array().into_iter().flatten().filter(is_small);
            models.extend(small.map(|model| (root.join(module["path"].as_str().expect("a path")), model.clone())));
        }
    }
    models
}

fn read(module: &Path, config: &Path) -> anyhow::Result<Case> {
    let beside = |name: &str| fs::read(module.with_file_name(name)).ok();
    let tlc = tlc_class_path();
    let files = Files { beside: &beside, library: &|name| tlc.module(name) };
    Ok(Case::read_with(&fs::read(module)?, Some(&fs::read(config)?), files)?)
}
