//! How a case is printed and run. Each option has a typed key, and is stored as a line of the case file's header.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::marker::PhantomData;
use std::str::FromStr;

/// A case's options as text, by name. An [`OptionKey`] reads and writes one as its type.
pub type Options = BTreeMap<String, String>;

/// Names an option whose value is a `T`.
#[derive(Debug)]
pub struct OptionKey<T> {
    name: &'static str,
    value: PhantomData<T>,
}

/// The only value of an option that is either there or not.
#[derive(Clone, Copy, Debug, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Switch {
    /// The option is there.
    On,
}

impl<T: FromStr + Display> OptionKey<T> {
    /// The name must have a dot, as `break.rule` does: that is what sets an option apart in a header.
    pub const fn new(name: &'static str) -> OptionKey<T> {
        OptionKey { name, value: PhantomData }
    }

    /// The option's name in a header.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The option's value, unless it is absent or mistyped.
    pub fn get(&self, options: &Options) -> Option<T> {
        options.get(self.name)?.parse().ok()
    }

    /// Whether the option is set.
    pub fn is_in(&self, options: &Options) -> bool {
        options.contains_key(self.name)
    }

    /// Sets the option.
    pub fn set(&self, options: &mut Options, value: T) {
        options.insert(self.name.into(), value.to_string());
    }

    /// Removes the option.
    pub fn clear(&self, options: &mut Options) {
        options.remove(self.name);
    }

    /// Whether a line of a header is this option, with a value of its type.
    pub fn takes(&self, name: &str, value: &str) -> bool {
        name == self.name && value.parse::<T>().is_ok()
    }
}
