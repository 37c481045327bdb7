//! Maps positions in the code that the parser sees back to the file as it was saved.

use std::ops::Range;

use super::text::{self, Source, TAB};

/// The code and comments of one module of a file.
pub struct Layout {
    source: Source,
}

impl Layout {
    /// The module with this name, if the file has it.
    pub fn of(file: &str, module: &str) -> Option<Layout> {
        let modules = text::split(&text::decode(file.as_bytes()).ok()?).ok()?.modules;
        modules.into_iter().find(|source| source.name == module).map(|source| Layout { source })
    }

    /// Decodes a file, keeping its line ends and any UTF-8 byte-order mark.
    pub fn text_of(file: &[u8]) -> String {
        String::from_utf8(file.to_vec()).unwrap_or_else(|_| crate::text_of(file).into_owned())
    }

    /// The offsets, ascending, of the tokens that follow a comment in which a line starts with `word`.
    /// Only comments that contain an `@` are searched.
    pub fn marked(&self, word: &str) -> Vec<usize> {
        let is_mark = |line: &str| line.trim_matches(['*', ' ', '\t']).split([' ', ':']).next() == Some(word);
        let marks = self.source.comments.iter().filter(|(_, comments)| comments.lines().any(is_mark));
        itertools::sorted(marks.map(|(offset, _)| *offset)).collect()
    }

    /// The module's code from an offset to its end.
    pub fn code(&self, offset: usize) -> &str {
        &self.source.code[offset..]
    }

    /// Describes an offset as "line 7 of module M".
    pub fn place(&self, offset: usize) -> String {
        self.source.place(self.position(offset).0)
    }

    /// The row and the column of an offset, counted from 0.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let before = &self.source.code[..offset];
        (before.matches('\n').count(), before.chars().rev().take_while(|c| *c != '\n').count())
    }

    /// Where a range of the code is in the file, without the blanks and comments at its end.
    pub fn in_file(&self, range: Range<usize>, file: &str) -> Option<Range<usize>> {
        let end = range.start + self.source.code.get(range.clone())?.trim_end().len();
        Some(self.offset_in(range.start, file)?..self.offset_in(end, file)?)
    }

    fn offset_in(&self, offset: usize, file: &str) -> Option<usize> {
        let (row, column) = self.position(offset);
        let (wanted, mut at) = ((self.source.first_line + row, column), (1, 0));
        let mut characters = file.char_indices().peekable();
        while at != wanted {
            at = match characters.next()?.1 {
                '\r' if characters.peek().is_some_and(|next| next.1 == '\n') => at,
                '\n' | '\r' => (at.0 + 1, 0),
                '\t' => (at.0, at.1 + TAB - at.1 % TAB),
                '\u{feff}' => at,
                _ => (at.0, at.1 + 1),
            };
        }
        characters.next().map(|(index, _)| index)
    }
}
