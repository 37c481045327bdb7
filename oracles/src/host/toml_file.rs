//! Reads the TOML that users write, with errors that they can act on.

use std::path::Path;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use tlafuzz_tla::text_of;

/// Reads a file, and hands its text to `parse`. Any error names the file.
pub fn load_toml<T>(file: &Path, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T> {
    let parsed = std::fs::read(file).map_err(|cause| cause.to_string()).and_then(|bytes| parse(&text_of(&bytes)));
    parsed.map_err(anyhow::Error::msg).with_context(|| file.display().to_string())
}

/// Parses TOML. An error gives the line, and for an unknown key the nearest known one.
pub fn from_toml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    toml::from_str(text).map_err(|error| {
        let cause = with_nearest_key(error.message()).unwrap_or_else(|| error.message().replace('\n', ": "));
        format!("line {}: {cause}", line_at(text, error.span().map_or(0, |span| span.start)))
    })
}

/// The number of the line in which a byte of the text lies.
pub fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}

/// Rewords serde's error for an unknown key, which quotes that key and then each known one, to suggest the nearest.
fn with_nearest_key(message: &str) -> Option<String> {
    let mut keys = message.strip_prefix("unknown field ")?.split('`').skip(1).step_by(2);
    let unknown = keys.next()?;
    let nearest = keys.min_by_key(|known| strsim::damerau_levenshtein(unknown, known))?;
    Some(format!("unknown key `{unknown}`; the nearest known key is `{nearest}`"))
}
