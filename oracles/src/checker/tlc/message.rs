//! Splits the output of TLC under `-tool` into its messages.

/// One `@!@!@STARTMSG code:severity` block.
pub(super) struct Message<'o> {
    pub(super) code: u32,
    pub(super) severity: u32,
    pub(super) text: &'o str,
    /// The text with its strings blanked, which is where to look for TLC's own words.
    pub(super) words: &'o str,
}

/// The messages in the output, of which `words` is a copy with its strings blanked. A nested block counts for both.
pub(super) fn messages<'o>(output: &'o str, words: &'o str) -> Vec<Message<'o>> {
    let message = |start: usize| {
        let (label, rest) = words[start..].strip_prefix("@!@!@STARTMSG ")?.split_once(" @!@!@")?;
        let (code, severity) = label.split_once(':')?;
        let first = words.len() - rest.len();
        let body = first..first + rest.find(&format!("@!@!@ENDMSG {code} ")).unwrap_or(rest.len());
        let (text, words) = (output[body.clone()].trim(), words[body].trim());
        Some(Message { code: code.parse().ok()?, severity: severity.parse().ok()?, text, words })
    };
    words.match_indices("@!@!@STARTMSG ").filter_map(|(start, _)| message(start)).collect()
}

pub(super) fn with_code<'m>(
    messages: &'m [Message<'m>],
    code: u32,
) -> impl DoubleEndedIterator<Item = &'m str> + Clone {
    messages.iter().filter(move |message| message.code == code).map(|message| message.text)
}
