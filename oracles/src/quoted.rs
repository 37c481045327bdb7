//! Blanks the TLA+ strings in a checker's output, so that their contents are not taken for the checker's messages.

/// The output with the contents of each string replaced by underscores. Every other byte keeps its offset.
pub(crate) fn blank_strings(output: &str) -> String {
    let mut blanked = String::with_capacity(output.len());
    for line in output.split_inclusive('\n') {
        let mut rest = line;
        while let Some((before, after)) = rest.split_once('"')
            && let Some(length) = closing_quote(after)
        {
            blanked.extend([before, "\"", &"_".repeat(length), "\""]);
            rest = &after[length + 1..];
        }
        blanked.push_str(rest);
    }
    blanked
}

/// The offset of the quote that ends a string, given the text after the quote that starts it.
pub(crate) fn closing_quote(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    text.bytes().position(|byte| {
        let is_end = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_whole_strings_of_one_line_are_blanked() {
        assert_eq!(super::blank_strings("x = \"é\\\"!\" y \"open\nz\" \"\"\n"), "x = \"_____\" y \"open\nz\"_\"\"\n");
    }
}
