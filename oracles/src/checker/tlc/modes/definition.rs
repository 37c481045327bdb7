//! What an option adds to the module that extends a case.

/// The words before a definition's name in the configuration, which are none if it is not there, its name and its body.
/// Without a body it is a constant, and without a name an assumption.
pub(super) type Definition = (&'static str, &'static str, String);

/// The level of the present state, as that module can read it.
pub(super) const LEVEL: &str = "TLC_!TLCGet(\"level\")";
