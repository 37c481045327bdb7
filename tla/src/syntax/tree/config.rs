//! A TLC configuration.

use super::Name;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    pub behaviour: Behaviour,
    pub overrides: Vec<Override>,
    pub invariants: Vec<Name>,
    pub properties: Vec<Name>,
    pub constraints: Vec<Name>,
    pub action_constraints: Vec<Name>,
    pub symmetry: Option<Name>,
    pub view: Option<Name>,
    pub check_deadlock: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Behaviour {
    /// Only the assumptions are checked.
    #[default]
    None,
    InitNext(Name, Name),
    Specification(Name),
}

/// `name = value` or `name <- other`, for a constant or a definition.
#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    /// It may be an operator's symbol, or have the form `I!Op`.
    pub name: Name,
    /// The `M` of `name <- [M]other`.
    pub module: Option<Name>,
    pub by: Replacement,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Replacement {
    Value(Constant),
    Definition(Name),
}

/// What a configuration can write as a value.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Bool(bool),
    Int(i64),
    /// All that stands between the quotes: a configuration has no escapes.
    Str(Name),
    Model(Name),
    Set(Vec<Constant>),
}

/// The symbols that TLC reads in only one spelling in a configuration: that spelling, then the one in the tree.
pub const CONFIG_SPELLINGS: [(&str, &str); 4] =
    [("\\leq", "<="), ("\\geq", ">="), ("\\oplus", "(+)"), ("\\ominus", "(-)")];

impl Config {
    /// Whether it has a constraint of either kind.
    pub fn has_constraints(&self) -> bool {
        !self.constraints.is_empty() || !self.action_constraints.is_empty()
    }

    /// Whether `SYMMETRY` or `VIEW` makes several states count as one.
    pub fn is_reduced(&self) -> bool {
        self.symmetry.is_some() || self.view.is_some()
    }

    /// The definitions and constants that it names.
    pub fn names(&self) -> Vec<&Name> {
        let mut names = match &self.behaviour {
            Behaviour::None => Vec::new(),
            Behaviour::InitNext(init, next) => vec![init, next],
            Behaviour::Specification(name) => vec![name],
        };
        let lists = [&self.invariants, &self.properties, &self.constraints, &self.action_constraints];
        names.extend(lists.into_iter().flatten().chain(&self.symmetry).chain(&self.view));
        for entry in &self.overrides {
            names.push(&entry.name);
            names.extend(if let Replacement::Definition(other) = &entry.by { Some(other) } else { None });
        }
        names
    }

    /// `INIT Init`, `NEXT Next` and `INVARIANT Inv`, without deadlock checking.
    pub fn init_next_inv() -> Config {
        Config {
            behaviour: Behaviour::InitNext("Init".into(), "Next".into()),
            invariants: vec!["Inv".into()],
            ..Config::default()
        }
    }
}
