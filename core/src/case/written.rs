//! A person's own files, which a checker gets byte for byte in the place of tlafuzz's print of them.

use std::sync::Arc;

use tlafuzz_tla::parse::ASSUMPTION;
use tlafuzz_tla::print::Spelling;

use super::Case;

/// The bytes of the files that a case was read from.
#[derive(Clone, Debug)]
pub(crate) struct Written {
    /// The file name and bytes of each module.
    pub(crate) modules: Arc<[(String, Vec<u8>)]>,
    /// The configuration file. `None` if there was none, or if entries have since been taken out of the case.
    pub(crate) config: Option<Vec<u8>>,
}

impl Case {
    /// Whether a checker gets the files as a person wrote them.
    pub fn is_written(&self) -> bool {
        self.written.is_some()
    }

    /// The name and bytes of each file for a checker: a person's own, or else those of [`Case::files`].
    pub fn file_bytes(&self) -> Vec<(String, Vec<u8>)> {
        let Some(written) = &self.written else {
            return self.files().into_iter().map(|(name, text)| (name, text.into_bytes())).collect();
        };
        let config = written.config.clone().unwrap_or_else(|| self.spec.config.to_string().into_bytes());
        written.modules.iter().cloned().chain([(format!("{}.cfg", self.name()), config)]).collect()
    }

    /// The same case, as tlafuzz prints it.
    pub fn reprinted(&self) -> Case {
        Case { written: None, ..self.clone() }
    }

    /// The case in each spelling on its own, vouched for as valid. A checker must have accepted the [plain
    /// one](Case::reprinted).
    pub fn respelled(&self) -> impl Iterator<Item = Case> {
        Spelling::ALL.iter().map(|spelling| {
            let mut case = Case { is_generated: true, ..self.reprinted() };
            let style = [(spelling.key(), "1"), ("print.parentheses", "minimal"), ("print.junctions", "bullets")];
            case.options.extend(style.map(|(key, value)| (key.into(), value.into())));
            case
        })
    }

    /// The assumptions and the entries of the configuration, such as `ALIAS A`, that are no part of the prediction.
    pub fn left_out(&self) -> &[String] {
        &self.left_out
    }

    /// The case with only what is predicted. Its modules keep their text, unless one must lose an assumption.
    pub fn without_left_out(&self) -> Case {
        let mut case = Case { left_out: Vec::new(), ..self.clone() };
        case.written.take_if(|_| self.left_out.iter().any(|part| part == ASSUMPTION));
        case.written.iter_mut().for_each(|written| written.config = None);
        case
    }
}

#[cfg(test)]
mod tests {
    use tlafuzz_tla::parse::Files;

    use super::*;

    const ROOT: &[u8] = b"\xef\xbb\xbf---- MODULE M ----\r\nEXTENDS N\r\nInit == x = (1)\r\nNext == x' = x\r\n====";
    const OTHER: &[u8] = b"---- MODULE N ---- VARIABLE x (* \xe9 *) ====";
    const CONFIG: &[u8] = b"INIT Init NEXT Next ALIAS Init";

    #[test]
    fn the_files_keep_their_bytes_until_something_is_taken_out() {
        let beside = |name: &str| Some(if name == "N.tla" { OTHER } else { CONFIG }.to_vec());
        let case = Case::read_written(ROOT, None, Files::beside(&beside)).unwrap();
        let files = |config: &[u8]| {
            [("M.tla", ROOT), ("N.tla", OTHER), ("M.cfg", config)]
                .map(|(name, bytes)| (name.to_owned(), bytes.to_vec()))
        };
        assert_eq!((case.file_bytes(), case.left_out()), (files(CONFIG).into(), &["ALIAS Init".to_owned()][..]));
        assert_eq!(case.without_left_out().file_bytes(), files(b"INIT Init\nNEXT Next\n"));
        assert!(!Case::read_written(case.to_string().as_bytes(), None, Files::beside(&|_| None)).unwrap().is_written());
    }
}
