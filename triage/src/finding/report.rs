//! Formats a defect as Markdown, to paste into an issue.

use tlafuzz_oracles::{files_with_library, sha256};

use super::defect::Defect;
use super::explain::Explanation;
use crate::search::Hit;

const WHERE_TO_LOOK: &str =
    "The lines that best tell the wrong runs from the right runs of similar models, likeliest first:";

/// A code block whose fence nothing in the text can close.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end())
}

pub(super) fn markdown(defect: &Defect, transcript: Option<&str>) -> String {
    let Defect { build, hit: Hit { case, wrong, report, .. }, .. } = defect;
    let account = wrong.to_string().lines().map(str::trim_start).collect::<Vec<_>>().join("\n");
    let mut parts =
        vec![format!("# {}\n", defect.id()), fenced("text", &format!("{build}: {}\n{account}", wrong.symptom()))];
    // Only a user's files keep their layout, so line numbers are valid only for them.
    let shown = |explanation: Explanation| if case.is_written() { explanation } else { explanation.without_line() };
    parts.extend(defect.explanation.clone().map(|explanation| fenced("text", &shown(explanation).to_string())));
    if !defect.place.suspects.is_empty() {
        parts.push(format!("## Where to look\n\n{WHERE_TO_LOOK}\n\n{}", fenced("text", &defect.place.to_string())));
    }
    parts.push("## The model\n".into());
    let is_law = |(name, _): &(String, Vec<u8>)| name.ends_with("Laws.tla");
    for (name, bytes) in case.file_bytes().into_iter().chain(files_with_library(case).into_iter().filter(is_law)) {
        let text = tlafuzz_tla::text_of(&bytes);
        parts.push(format!("`{name}`:\n\n{}", fenced(if name.ends_with(".tla") { "tla" } else { "text" }, &text)));
    }
    parts.push(format!("Deadlock is {}checked.\n", if case.checks_deadlock() { "" } else { "not " }));
    parts.extend(
        report
            .origin()
            .map(|origin| format!("## Where the error was raised\n\n{}", fenced("text", &origin.to_string()))),
    );
    parts.extend(transcript.map(|text| format!("## `./run.sh` on this build\n\n{}", fenced("text", text))));
    let facts = [
        format!("checker: {build}"),
        format!("its SHA-256: {}", build.sha256),
        format!("platform: {} {}", std::env::consts::OS, std::env::consts::ARCH),
        format!("found by: tlafuzz {}", env!("CARGO_PKG_VERSION")),
        format!("SHA-256 of case.tla: {}", sha256(case.to_string())),
    ];
    parts.push(fenced("text", &facts.join("\n")));
    parts.join("\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_cannot_leave_its_block() {
        assert_eq!(super::fenced("tla", "x = \"\n```\n<b>\""), "````tla\nx = \"\n```\n<b>\"\n````\n");
    }
}
