//! A TLC configuration.

use super::Name;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Config {
    pub(crate) behaviour: Behaviour,
    pub(crate) overrides: Vec<Override>,
    pub(crate) invariants: Vec<Name>,
    pub(crate) properties: Vec<Name>,
    pub(crate) constraints: Vec<Name>,
    pub(crate) action_constraints: Vec<Name>,
    pub(crate) symmetry: Option<Name>,
    pub(crate) view: Option<Name>,
    pub(crate) check_deadlock: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Behaviour {
    /// Only the assumptions are checked.
    #[default]
    None,
    InitNext(Name, Name),
    Specification(Name),
}

/// `name = value` or `name <- other`, for a constant or a definition.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Override {
    /// It may be an operator's symbol, or have the form `I!Op`.
    pub(crate) name: Name,
    /// The `M` of `name <- [M]other`.
    pub(crate) module: Option<Name>,
    pub(crate) by: Replacement,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Replacement {
    Value(Constant),
    Definition(Name),
}

/// What a configuration can write as a value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Constant {
    Bool(bool),
    Int(i64),
    /// All that stands between the quotes: a configuration has no escapes.
    Str(Name),
    Model(Name),
    Set(Vec<Constant>),
}

/// The symbols that a configuration must write in another way than the modules are printed: that way, then ours.
pub(crate) const CONFIG_SPELLINGS: [(&str, &str); 4] =
    [("\\leq", "<="), ("\\geq", ">="), ("\\oplus", "(+)"), ("\\ominus", "(-)")];

impl Config {
    /// `INIT Init`, `NEXT Next` and `INVARIANT Inv`, without deadlock checking.
    pub(crate) fn init_next_inv() -> Config {
        Config {
            behaviour: Behaviour::InitNext("Init".into(), "Next".into()),
            invariants: vec!["Inv".into()],
            ..Config::default()
        }
    }
}
