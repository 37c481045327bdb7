//! What an option adds to the module that extends a case.

/// The words before a definition's name in the configuration, which are none if it is not there, its name and its body.
/// Without a body it is a constant, and without a name an assumption.
pub(super) type Definition = (&'static str, &'static str, String);

/// The level of the present state, as that module can read it.
pub(super) const LEVEL: &str = "TLC_!TLCGet(\"level\")";

/// What a run prints if it meets a flaw.
pub(super) fn mark(flaw: &str) -> String {
    format!("\"tlafuzz: {flaw}\"")
}

/// A formula that always holds, and prints the flaw's mark if the law is false.
pub(super) fn checked(law: &str, flaw: &str) -> String {
    format!("(IF {law} THEN TRUE ELSE TLC_!PrintT({}))", mark(flaw))
}
