//! The text of the unusual [spellings](Spelling). All of it is legal by *Specifying Systems* and the TLA+ 2 guide.

use itertools::Itertools;

use super::{Spelling, Style};
use crate::syntax::{Config, Op, Type};

const UNICODE: [(&str, &str); 14] = [
    (" ==", " ≜"),
    (" \\in ", " ∈ "),
    (" |->", " ↦"),
    (" |-> ", " ↦ "),
    (" ->", " →"),
    (" <- ", " ← "),
    ("<<", "⟨"),
    (">>", "⟩"),
    (">>_", "⟩_"),
    ("\\A", "∀"),
    ("\\E", "∃"),
    ("[] ", "□ "),
    (":: ", "∷ "),
    ("..", "‥"),
];

const KEYWORDS: [(&str, &str); 5] = [
    ("\\A", "\\forall"),
    ("\\E", "\\exists"),
    ("VARIABLE", "VARIABLES"),
    ("CONSTANT", "CONSTANTS"),
    ("ASSUME ", "ASSUMPTION "),
];

const COMMENTS: [&str; 8] = [
    "(**)",
    "(***)",
    "(* (* inner *) outer *)",
    "(* \" *)",
    "(* ==== *)",
    "(* /\\ ELSE ) *)",
    "(*(**)*)",
    "(* ( * ) *)",
];

const LINE_COMMENTS: [&str; 5] = ["\\*", "\\* (* never closed", "\\* *)", "\\* \" ====", "\\* /\\ TRUE"];

/// Units that change nothing. `#` stands for the name of the definition before them.
const PROOFS: [&str; 10] = [
    "THEOREM TRUE",
    "LEMMA #_fact == TRUE OBVIOUS",
    "PROPOSITION #_fact == TRUE PROOF OMITTED\nCOROLLARY #_fact BY ONLY #_fact DEFS #",
    "THEOREM ASSUME NEW CONSTANT c_, NEW VARIABLE v_, NEW F_(_), NEW e_ \\in {c_} PROVE F_(e_) = F_(c_) BY DEF #",
    "THEOREM TRUE\n<1>1. TRUE\n  <2>a. CASE TRUE OBVIOUS\n  <2> QED BY <2>a\n<1>2. QED BY <1>1 DEF #",
    "THEOREM \\A a_ : \\E b_ : a_ = b_\n<1> TAKE a_\n<1> DEFINE d_ == a_\n<1> HIDE DEF d_\n<1> WITNESS d_\n<1> QED OBVIOUS",
    "THEOREM TRUE\nPROOF\n<+> SUFFICES ASSUME NEW n_ PROVE n_ = n_ OBVIOUS\n<*> PICK p_ \\in {0} : p_ = p_ OBVIOUS\n<*> QED",
    "THEOREM TRUE => TRUE\n<5> HAVE TRUE\n<5>1. 1 = 1 OBVIOUS\n<5>2. @ = 1 OBVIOUS\n<5> USE <5>1, <5>2\n<5>3. QED OMITTED",
    "THEOREM ASSUME NEW STATE s_, NEW ACTION a_, NEW TEMPORAL t_, ASSUME s_ PROVE s_' PROVE [][a_]_s_ => t_",
    "USE DEF #\nHIDE DEF #",
];

/// Definitions that nothing uses. `#` stands for the name of the definition before them. A case file picks them by
/// number, so a further row would change the text of stored cases.
const UNUSED: [&str; 13] = [
    "#_tick == \"`\" \\* '",
    "#_all == \\A a_ : a_ => a_",
    "#_some == \\E a_, b_ : a_ /\\ b_",
    "#_other == CHOOSE a_ : a_ \\notin {0}",
    "#_hidden == \\EE a_ : <>a_",
    "#_any == \\AA a_, b_ : [](a_ => b_)",
    "#_while(a_) == []a_ -+-> []a_",
    "#_steps(a_, b_) == (a_ \\cdot b_) \\/ ENABLED a_",
    "#_fair(a_, v_) == WF_v_(a_) /\\ SF_(v_)(a_)",
    "#_twice(F_(_, _), a_) == F_(a_, a_)",
    "#_table[a_, b_ \\in BOOLEAN] == a_ /\\ b_",
    "LOCAL #_none == CHOOSE a_ \\in BOOLEAN : FALSE",
    "AXIOM #_given == TRUE\n---- MODULE #_empty ----\n====\n---- MODULE #_inner ----\nEXTENDS #_empty\n====",
];

/// A margin that takes the tokens of a line past column 1,000.
const WIDE_MARGIN: usize = 980;

impl Style {
    /// A keyword or a piece of punctuation, or another spelling of it.
    pub(super) fn token(self, usual: &'static str) -> &'static str {
        let other = |spelling, table: &[(&str, &'static str)]| {
            table
                .iter()
                .find(|(plain, _)| *plain == usual && self.roll(spelling, usual, 3).is_some_and(|roll| roll > 0))
                .map(|pair| pair.1)
        };
        other(Spelling::Unicode, &UNICODE).or_else(|| other(Spelling::Keywords, &KEYWORDS)).unwrap_or(usual)
    }

    /// The symbol of an operator, if it is written in Unicode.
    pub(super) fn unicode(self, op: Op) -> Option<&'static str> {
        self.roll(Spelling::Unicode, op, 4).and_then(|roll| op.unicode(roll.checked_sub(1)?))
    }

    /// A number that is not negative, if it is not written in the usual way.
    pub(super) fn number(self, value: i64) -> Option<String> {
        Some(match self.roll(Spelling::Numbers, value, 9).filter(|_| value >= 0)? {
            0 => format!("\\b{value:b}"),
            1 => format!("\\B0{value:b}"),
            2 => format!("\\o{value:o}"),
            3 => format!("\\O{value:o}"),
            4 => format!("\\h{value:x}"),
            5 => format!("\\H0{value:X}"),
            6 => format!("00{value}"),
            _ => return None,
        })
    }

    /// The comment before each use of an operator, if it has one.
    pub(super) fn comment(self, op: Option<Op>) -> Option<&'static str> {
        COMMENTS.get(self.roll(Spelling::Comments, op, 3 * COMMENTS.len())?).copied()
    }

    /// The lines that annotate a variable or a constant, if they are not the usual one.
    pub(super) fn annotation(self, name: &str, ty: &Type) -> Option<Vec<String>> {
        let alias = format!("type{}Of{}", name.len(), name.replace('_', "U"));
        // A further comment at the end of a line would end or cut one that goes on in the next.
        let may_go_on = !self.has(Spelling::Comments);
        let text = match self.roll(Spelling::Types, name, 6).filter(|_| ty.arity() == 0)? {
            0 | 1 => format!("\\* @typeAlias: {alias} = {ty};\n\\* @type: ${alias};"),
            2 if may_go_on => format!("(* About it.\n   @type: // a comment\n     {ty}\n   ; *)"),
            3 => format!("\\* @type(\"{ty}\")"),
            4 if may_go_on => format!("\\* @type:\n\\* ({ty});"),
            _ => return None,
        };
        Some(text.lines().map(String::from).collect())
    }

    /// The lines of the theorem and the unused definition that follow a definition, if any do.
    pub(super) fn units_after(self, name: &str) -> Vec<String> {
        let pick = |spelling, units: &[&'static str]| units.get(self.roll(spelling, name, 2 * units.len())?).copied();
        let units = [pick(Spelling::Proofs, &PROOFS), pick(Spelling::Unused, &UNUSED)].into_iter().flatten();
        units.flat_map(str::lines).map(|line| line.replace('#', name)).collect()
    }

    /// Adds what stands between the lines of a module, and around them.
    pub(super) fn dressed(self, mut module: String) -> String {
        if self.has(Spelling::Comments) {
            let with_comment = |line: &str| match self.roll(Spelling::Comments, line.trim_start().chars().next(), 12) {
                Some(index @ ..5) if !line.contains("\\*") => format!("{line} {}\n", LINE_COMMENTS[index]),
                // A comment is no token, so it ends no bulleted list.
                Some(5) => format!("{line}\n(* left of\n/\\ every bullet *)\n\n"),
                _ => format!("{line}\n"),
            };
            module = module.lines().map(with_comment).collect();
        }
        if self.roll(Spelling::Layout, "margin", 4) == Some(0) {
            module = module.lines().map(|line| format!("{:WIDE_MARGIN$}{line}\n", "")).collect();
        }
        if let Some(roll) = self.roll(Spelling::Margins, (), 12) {
            let before = ["Text (* before \" it\n", "--- MODULE\n", "====\n", "\n\n"][roll % 4];
            let after = ["after *) it \"", "\\* no line end", "\nx == ("][roll % 3];
            let rules = module.replacen("---- MODULE", ["----MODULE", "--------  MODULE"][roll % 2], 1);
            module =
                format!("{before}{}=====\n{after}", rules.trim_end().rsplit_once("====").map_or("", |(rest, _)| rest));
            module = module.replace('\n', ["\r\n", "\n", "\r"][roll / 4]);
        }
        module
    }

    /// Prints a configuration.
    pub fn print_config(self, config: &Config) -> String {
        let Some(roll) = self.roll(Spelling::Keywords, (), 4) else { return config.to_string() };
        let plurals = [
            ("CONSTANT ", "CONSTANTS\n"),
            ("INVARIANT ", "INVARIANTS "),
            ("PROPERTY ", "PROPERTIES "),
            ("CONSTRAINT ", "CONSTRAINTS "),
        ];
        let in_plural =
            |line: &str| plurals.iter().fold(line.to_owned(), |line, (one, many)| line.replacen(one, many, 1));
        config
            .to_string()
            .lines()
            .map(in_plural)
            .join([" ", "\r\n", " \\* INIT Other\n", "\n(* NEXT\n Other *)\t"][roll])
    }
}
