//! Puts the parts of TLC's command line together, in the usual way or in another that means the same.

use super::plan::Plan;
use crate::options::keys::{ARGUMENTS, Arguments, MONOLITH};

impl Plan {
    /// The command line for the module `root`. `modes` must follow `common`, some of whose flags it sets anew.
    pub(super) fn command_line(&self, common: &[String], modes: &[String], own: &[String], root: &str) -> Vec<String> {
        let way = ARGUMENTS.get(&self.options);
        let named = |extension: &str| match way {
            Some(Arguments::Paths) => format!("./{root}.{extension}"),
            Some(Arguments::Stems) => root.to_owned(),
            _ => format!("{root}.{extension}"),
        };
        let config = match self.has(MONOLITH) {
            true => vec!["-config".to_owned(), named("tla")],
            false if way.is_some() => vec!["-config".to_owned(), named("cfg")],
            false => Vec::new(),
        };
        let module = [named("tla")];
        if way != Some(Arguments::Reordered) {
            return [common, modes, own, &config, &module].concat();
        }
        let reversed: Vec<_> = modes.chunk_by(|_, word| !word.starts_with('-')).rev().flatten().cloned().collect();
        [&module, &config[..], common, own, &reversed].concat()
    }
}
