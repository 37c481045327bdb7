//! TLA+ values, each in one canonical form.

mod endless;
mod literal;

use std::fmt;
use std::rc::Rc;

pub use endless::Endless;
use itertools::Itertools;
pub use literal::{declare_model_values_in, equations, literal};
use smol_str::SmolStr;
use tlafuzz_tla::print::{quote, unquote};

/// A value. Equal values have equal representations, so `==` is TLA+'s `=` wherever that is defined.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Value {
    /// `TRUE` or `FALSE`.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// A string.
    Str(SmolStr),
    /// A model value.
    Model(SmolStr),
    /// The elements, sorted and without repeats. Build it with [`Value::set`].
    Set(Rc<[Value]>),
    /// A function, tuple, sequence or record, sorted by argument. Build it with [`Value::function`].
    Function(Rc<[(Value, Value)]>),
    /// A function on an infinite set that has one result for nearly all arguments.
    Endless(Rc<Endless>),
}

/// The value of each variable, in the order of [`Names::variables`](tlafuzz_tla::syntax::Names::variables).
pub type State = Rc<[Value]>;

impl Value {
    /// The string that a literal stands for, given what is between its quotes.
    pub fn from_literal(escaped: &str) -> Value {
        Value::Str(if escaped.contains('\\') { unquote(escaped).into() } else { escaped.into() })
    }

    /// The set of these elements.
    pub fn set(elements: impl IntoIterator<Item = Value>) -> Value {
        let mut elements: Vec<Value> = elements.into_iter().collect();
        elements.sort_unstable();
        elements.dedup();
        Value::Set(elements.into())
    }

    /// The function with these arguments and results. If an argument is repeated, its first result counts.
    pub fn function(pairs: impl IntoIterator<Item = (Value, Value)>) -> Value {
        let mut pairs: Vec<(Value, Value)> = pairs.into_iter().collect();
        pairs.sort_by(|left, right| left.0.cmp(&right.0));
        pairs.dedup_by(|later, earlier| later.0 == earlier.0);
        Value::Function(pairs.into())
    }

    /// The tuple or sequence of these items.
    pub fn tuple(items: impl IntoIterator<Item = Value>) -> Value {
        Value::Function(items.into_iter().zip(1..).map(|(item, index)| (Value::Int(index), item)).collect())
    }

    /// The pairs, if this is a function on `1..n`.
    pub fn as_sequence(&self) -> Option<&[(Value, Value)]> {
        let Value::Function(pairs) = self else { return None };
        let has_bounds = match (pairs.first(), pairs.last()) {
            (Some(first), Some(last)) => first.0 == Value::Int(1) && last.0 == Value::Int(pairs.len() as i64),
            _ => true,
        };
        has_bounds.then_some(pairs)
    }

    /// The text, if this is a string that can be a record's field name. A lowercase first letter rules out keywords.
    pub fn as_field(&self) -> Option<&SmolStr> {
        let Value::Str(text) = self else { return None };
        let is_word = text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        (is_word && text.starts_with(|c: char| c.is_ascii_lowercase())).then_some(text)
    }

    /// Whether two values that are not identical are known to differ. TLA+ does not say whether `1 = "a"`.
    pub fn is_distinct_from(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Model(_), _) | (_, Value::Model(_)) => {
                self != other && self.can_compare_with(other) && other.can_compare_with(self)
            }
            (Value::Bool(_), Value::Bool(_)) | (Value::Int(_), Value::Int(_)) | (Value::Str(_), Value::Str(_)) => {
                self != other
            }
            (Value::Set(left), Value::Set(right)) => {
                left.len() != right.len()
                    || left
                        .iter()
                        .any(|a| right.binary_search(a).is_err() && right.iter().all(|b| a.is_distinct_from(b)))
            }
            (Value::Endless(left), Value::Endless(right)) => left.is_distinct_from(right),
            (Value::Endless(_), Value::Function(_)) | (Value::Function(_), Value::Endless(_)) => true,
            (Value::Function(left), Value::Function(right)) => {
                left.len() != right.len()
                    || left.iter().any(|(argument, result)| match right.binary_search_by(|pair| pair.0.cmp(argument)) {
                        Ok(index) => result.is_distinct_from(&right[index].1),
                        Err(_) => right.iter().all(|pair| argument.is_distinct_from(&pair.0)),
                    })
            }
            _ => false,
        }
    }

    /// The `t` of a model value such as `t_1`. TLC compares it only with model values of that type, or of none.
    pub fn model_type(&self) -> Option<u8> {
        let Value::Model(name) = self else { return None };
        if let [letter, b'_', _, ..] = name.as_bytes() { Some(*letter) } else { None }
    }

    /// Whether this value may be compared with another. Only a typed model value restricts that.
    fn can_compare_with(&self, other: &Value) -> bool {
        self.model_type().is_none_or(|wanted| {
            matches!(other, Value::Model(_)) && other.model_type().is_none_or(|found| found == wanted)
        })
    }

    /// Whether this value is or contains a model value with a [type](Value::model_type).
    pub fn has_typed_model_value(&self) -> bool {
        match self {
            Value::Set(elements) => elements.iter().any(Value::has_typed_model_value),
            Value::Function(pairs) => pairs.iter().any(|(a, b)| a.has_typed_model_value() || b.has_typed_model_value()),
            _ => self.model_type().is_some(),
        }
    }

    /// Whether sorting these values, in any order, may compare a typed model value with a value of another type.
    pub fn types_clash(values: &[&Value]) -> bool {
        if let Some(typed) = values.iter().find(|value| value.model_type().is_some()) {
            return !values.iter().all(|other| typed.can_compare_with(other));
        }
        let (mut members, mut pairs) = (Vec::new(), Vec::new());
        for value in values {
            match value {
                Value::Set(elements) => members.extend(elements.iter()),
                Value::Function(mappings) => pairs.extend(mappings.iter().map(|(argument, result)| (argument, result))),
                _ => {}
            }
        }
        let arguments = pairs.iter().map(|(argument, _)| *argument).collect();
        let groups = [members, arguments].into_iter().chain(pairs.into_iter().into_group_map().into_values());
        groups.filter(|group| !group.is_empty()).any(|group| Value::types_clash(&group))
    }

    /// Whether two sets or functions share one allocation.
    pub fn is_shared_with(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Set(left), Value::Set(right)) => Rc::ptr_eq(left, right),
            (Value::Function(left), Value::Function(right)) => Rc::ptr_eq(left, right),
            _ => false,
        }
    }

    /// The number of values in this one, itself included, and how deeply they nest.
    pub fn measure(&self) -> (usize, usize) {
        let add = |(size, depth): (usize, usize), part: &Value| {
            let (part_size, part_depth) = part.measure();
            (size + part_size, depth.max(part_depth + 1))
        };
        match self {
            Value::Set(elements) => elements.iter().fold((1, 1), add),
            Value::Function(pairs) => pairs.iter().flat_map(|(a, b)| [a, b]).fold((1, 1), add),
            Value::Endless(function) => {
                function.exceptions.iter().flat_map(|(a, b)| [a, b]).chain([&function.usual]).fold((1, 1), add)
            }
            _ => (1, 1),
        }
    }
}

/// Prints the value in TLA+ syntax.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Bool(value) => out.write_str(if *value { "TRUE" } else { "FALSE" }),
            Value::Int(value) => write!(out, "{value}"),
            Value::Str(text) => out.write_str(&quote(text)),
            Value::Model(name) => out.write_str(name),
            Value::Endless(function) => out.write_str(&tlafuzz_tla::print::one_line(&function.term())),
            Value::Set(elements) => write!(out, "{{{}}}", elements.iter().format(", ")),
            Value::Function(pairs) if self.as_sequence().is_some() => {
                write!(out, "<<{}>>", pairs.iter().map(|(_, item)| item).format(", "))
            }
            Value::Function(pairs) => match pairs.iter().map(|(key, _)| key.as_field()).collect::<Option<Vec<_>>>() {
                Some(fields) => {
                    let fields = fields.iter().zip(pairs.iter()).map(|(field, pair)| format!("{field} |-> {}", pair.1));
                    write!(out, "[{}]", fields.format(", "))
                }
                None => write!(out, "({})", pairs.iter().map(|(a, b)| format!("{a} :> {b}")).format(" @@ ")),
            },
        }
    }
}
