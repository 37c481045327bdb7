//! A finding, as a fuzzing process reports it to the user.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Something to tell the user about one input.
#[derive(Debug, Deserialize, Serialize)]
pub enum Finding {
    /// A checker is wrong.
    Checker {
        /// The id that the finding has before it is shrunk.
        id: String,
        /// Some words that tell it from other findings with that id.
        variety: String,
        /// What is wrong.
        account: String,
        /// The path of the stored entry.
        entry: PathBuf,
        /// The finding's folder, if that holds it unshrunk.
        unshrunk: Option<PathBuf>,
        /// Whether the baseline gets the case right. `None` if this checker has no baseline.
        is_regression: Option<bool>,
    },
    /// The interpreter contradicts the technique's own claim.
    Ours(String),
}

impl Finding {
    pub(crate) fn id(&self) -> Option<&str> {
        if let Finding::Checker { id, .. } = self { Some(id) } else { None }
    }

    /// Whether the baseline has the same defect.
    pub fn is_already_there(&self) -> bool {
        matches!(self, Finding::Checker { is_regression: Some(false), .. })
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Finding::Checker { account, entry, is_regression, .. } => {
                write!(out, "{account}\n  case file: {}", entry.with_extension("tla").display())?;
                let label = is_regression.map(|is_new| if is_new { "a regression" } else { "already there" });
                label.map_or(Ok(()), |label| write!(out, "\n  against the baseline: {label}"))
            }
            Finding::Ours(contradiction) => out.write_str(contradiction),
        }
    }
}
