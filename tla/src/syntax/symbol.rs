//! The infix and postfix symbols that a module may define, with their precedences as *Specifying Systems* gives them.

use super::Precedence;

/// Each group's range, whether its symbols chain, and the symbols. Those of the standard modules are in the operator
/// table.
const INFIX: [(u8, u8, bool, &str); 14] = [
    (5, 5, false, r"-| ::= := =| |- |= \approx \asymp \cong \doteq \gg \ll \prec \preceq \propto \sim \simeq"),
    (5, 5, false, r"\sqsubset \sqsupset \sqsupseteq \subset \succ \succeq \supset \supseteq"),
    (7, 7, false, "<:"),
    (9, 9, false, "..."),
    (9, 13, false, "!!"),
    (9, 13, true, r"## $ $$ ?? \sqcap \sqcup \uplus"),
    (9, 14, false, r"\wr"),
    (10, 10, true, "++"),
    (10, 11, true, "%% | ||"),
    (11, 11, true, "--"),
    (13, 13, true, r"& && ** \bigcirc \bullet \star"),
    (13, 13, true, r"\odot \otimes"),
    (13, 13, false, r"/ // \oslash"),
    (14, 14, false, "^^"),
];

/// The postfix symbols that a module may define.
pub const POSTFIX_SYMBOLS: [&str; 3] = ["^+", "^*", "^#"];

/// The infix symbols that no standard module defines.
pub fn infix_symbols() -> impl Iterator<Item = &'static str> {
    INFIX.iter().flat_map(|(.., symbols)| symbols.split(' '))
}

/// The precedence of one of [`infix_symbols`] or [`POSTFIX_SYMBOLS`].
pub fn precedence_of_symbol(symbol: &str) -> Option<Precedence> {
    let group = INFIX.into_iter().find(|(.., symbols)| symbols.split(' ').any(|other| other == symbol));
    let (low, high, chains, _) = group.or(POSTFIX_SYMBOLS.contains(&symbol).then_some((15, 15, false, "")))?;
    Some(Precedence { low, high, chains })
}
