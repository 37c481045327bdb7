//! Configurations mean what they mean to TLC, and so do their reprints.

use tlafuzz_core::{Case, ReadError};

const OTHERS: &str = r"
---- MODULE Free ----
EXTENDS Naturals
Base == 1
Twice == 2 * Base
Add(a) == a + Base
====
---- MODULE Bound ----
EXTENDS Naturals
CONSTANT K
Unit == 1
Scaled == K * Unit
====
---- MODULE Private ----
LOCAL INSTANCE Naturals
Sum(a, b) == a + b
====";

/// A model whose one state has `x = value`.
fn read(units: &str, value: &str, config: &str) -> Result<Case, ReadError> {
    let text = format!(
        "---- MODULE M ----\nEXTENDS Integers, Sequences, TLC\nVARIABLE x\n{units}\nSeven == 7\nMost(a, b) == 9\n\
         Init == x = ({value})\nNext == UNCHANGED x\n===={OTHERS}"
    );
    Case::read(text.as_bytes(), Some(format!("INIT Init NEXT Next\n{config}").as_bytes()), &|_| None)
}

/// The value of `x`, or why there is none. The reprint must have the same.
#[track_caller]
fn outcome(units: &str, value: &str, config: &str) -> Result<String, String> {
    let of = |case: &Case| case.predict().map(|found| found.states().next().unwrap().0[0].to_string());
    let case = read(units, value, config).unwrap();
    let reprint = Case::read(case.to_string().as_bytes(), None, &|_| None).unwrap();
    assert_eq!((of(&reprint).ok(), reprint.files()), (of(&case).ok(), case.files()));
    of(&case).map_err(|cause| cause.to_string())
}

#[test]
fn what_tlc_cannot_parse_is_invalid() {
    for (config, words) in [
        ("INIT Init", "INIT may stand only once"),
        ("VIEW Seven VIEW Seven", "VIEW may stand only once"),
        ("ALIAS Seven ALIAS Seven", "ALIAS may stand only once"),
        ("CHECK_DEADLOCK TRUE CHECK_DEADLOCK TRUE", "CHECK_DEADLOCK may stand only once"),
        ("VIEW Seven Seven", "`Seven` is not a keyword"),
        ("SYMMETRY", "expected a name"),
        ("CHECK_DEADLOCK", "TRUE or FALSE"),
        ("CONSTANT Seven = -1", "only numbers from 0"),
        ("CONSTANT Seven = {2147483648}", "only numbers from 0"),
        (r#"CONSTANT Seven = "a\q""#, "a backslash"),
        ("CONSTANT Seven = SF_a", "expected `=` or `<-`"),
        ("CONSTANT Seven ← Init", "expected `=` or `<-`"),
        ("CONSTANT Most <- <=", r"as `\leq`"),
        ("CONSTANT Seven!Part <- Seven", "Seven!Part is unknown"),
    ] {
        let error = read("", "0", config).unwrap_err();
        assert!(matches!(&error, ReadError::Invalid(cause) if cause.contains(words)), "{config}: {error}");
    }
}

#[test]
fn replacements_have_the_meaning_that_tlc_gives_them() {
    for (units, value, constants, wanted) in [
        ("CONSTANT C", "Len(C)", r#"C = "\\\n\"""#, "6"),
        ("CONSTANT C", "C", "C = 1 C = 2", "2"),
        ("CONSTANT C", "C", "C <- Seven C = 2", "7"),
        ("CONSTANT C", "C", "C <- TRUE x = 3 Nothing = 4", "TRUE"),
        ("CONSTANT C", "C", "C <- BOOLEAN", "{FALSE, TRUE}"),
        ("CONSTANT C", r"-1 \in C", "C <- Nat", "FALSE"),
        ("CONSTANT F(_)", "F(<<4, 5>>)", "F <- Tail", "<<5>>"),
        ("CONSTANT F(_)", "F(3)", "F <- -.", "-3"),
        ("CONSTANT F(_, _)", "F(3, 4)", "F<-*", "12"),
        ("CONSTANT F(_, _)", "F(3, 4)", r"F <- \leq", "TRUE"),
        ("CONSTANT F(_, _)", "SortSeq(<<1, 3, 2>>, F)", "F <- >", "<<3, 2, 1>>"),
        ("CONSTANT _ ++ _", "3 ++ 4", "++ <- -", "-1"),
        (r"a \oplus b == 0", r"3 (+) 4", r"\oplus <- Most", "9"),
        ("", r"<<>> \o <<>>", r"\o <- Most", "9"),
        ("I == INSTANCE Free", "<<I!Base, I!Twice>>", "I!Base <- Seven", "<<7, 2>>"),
        ("I == INSTANCE Free", "<<I!Base, I!Twice>>", "I!Base = 5", "<<5, 2>>"),
        ("I == INSTANCE Free", "<<I!Base, I!Twice>>", "Base <- [Free] Seven", "<<7, 14>>"),
        ("I(k) == INSTANCE Bound WITH K <- k", "<<I(3)!Unit, I(3)!Scaled>>", "I!Unit <- -.", "<<-3, 3>>"),
        ("INSTANCE Free", "<<Base, Twice>>", "Base <- Seven", "<<7, 14>>"),
        ("INSTANCE Free", "<<Base, Add(1)>>", "Base = 5", "<<5, 6>>"),
        ("INSTANCE Bound WITH K <- 3", "<<Unit, Scaled>>", "Unit <- Seven", "<<7, 3>>"),
        (
            "CONSTANTS A, B, U",
            "<<A = B, A = U, U = 1, [a |-> A, b |-> 1].b>>",
            "A = t_1 B = t_2 U = u",
            "<<FALSE, FALSE, FALSE, 1>>",
        ),
    ] {
        assert_eq!(outcome(units, value, &format!("CONSTANT {constants}")).as_deref(), Ok(wanted), "{constants}");
    }
}

#[test]
fn nothing_is_predicted_where_tlc_refuses_or_is_in_doubt() {
    let (typed, values) = ("CONSTANTS A, B, U", "CONSTANT A = a_1 B = c_1 U = b");
    for (units, value, config, words) in [
        ("CONSTANT C Now == x", "0", "CONSTANT C <- Now", "reads a variable"),
        ("CONSTANT C", "0", "CONSTANT C <- x", "no definition"),
        ("CONSTANT C", "0", "CONSTANT C <- Most", "takes 0 arguments"),
        ("CONSTANT C One == 1", "0", "CONSTANT C <- Seven Seven <- One", "itself replaced"),
        ("CONSTANT C", "0", "CONSTANT C = [M] 1", "nothing that a configuration can replace"),
        ("", "0", "CONSTANT x <- Seven", "nothing that a configuration can replace"),
        ("", "0", "CONSTANT Nat <- [Absent] Seven", "not defined in a module Absent"),
        ("INSTANCE Free I == INSTANCE Free", "I!Base", "CONSTANT Base <- Seven", "only some of its uses"),
        ("INSTANCE Private", "Sum(1, 2)", "CONSTANT + <- Most", "only some of its uses"),
        ("Step == TRUE \\/ x' = x", "0", "INVARIANT Step", "speaks of the next state"),
        ("", "TRUE", "INVARIANT x", "is a variable"),
        (typed, "A = B", values, "typed model value"),
        (typed, "A = 1", values, "typed model value"),
        (typed, "<<A, 1>> = <<B, 2>>", values, "typed model value"),
        (typed, "{A, U, B}", values, "typed model value"),
        (typed, r"A \in {U, B}", values, "typed model value"),
        (typed, r"A \in Nat", values, "another kind"),
        ("CONSTANT C", "0", "CONSTANT C = {a_1, b_1}", "mixes model values"),
    ] {
        let cause = outcome(units, value, config).unwrap_err();
        assert!(cause.contains(words), "{value}, {config}: {cause}");
    }
}

#[test]
fn a_stored_case_keeps_a_number_that_tlc_cannot_read() {
    let stored = read("CONSTANT C", "C", "CONSTANT C = 1").unwrap().to_string().replace("C = 1", "C = -5000000000");
    let found = Case::read(stored.as_bytes(), None, &|_| None).unwrap().predict().unwrap();
    assert_eq!(found.states().next().unwrap().0[0].to_string(), "-5000000000");
}

#[test]
fn a_reprint_keeps_the_spaces_and_parentheses_that_sany_needs() {
    for (units, printed) in [
        ("D == ENABLED (x')", "ENABLED (x')"),
        ("D == ENABLED (x'[1].f)", "ENABLED (x'[1].f)"),
        ("D == ENABLED (x[1]')", "ENABLED (x[1]')"),
        ("D == ~(x')", "~x'"),
        ("a ** b == 1 Use(F(_, _)) == F(1, 2) D == Use( ** )", "Use( ** )"),
        ("a / b == 1 Use(F(_, _)) == F(1, 2) D == Use( / )", "Use( / )"),
    ] {
        assert_eq!(outcome(units, "0", "").as_deref(), Ok("0"));
        assert!(read(units, "0", "").unwrap().to_string().contains(printed), "{units}");
    }
}
