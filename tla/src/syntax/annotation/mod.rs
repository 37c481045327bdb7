//! The types that Apalache's `@type` annotations write.

mod parse;

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use super::Name;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Int,
    Str,
    /// An uninterpreted type, such as that of model values.
    Named(Name),
    Set(Arc<Type>),
    Seq(Arc<Type>),
    Function(Arc<Type>, Arc<Type>),
    Tuple(Arc<[Type]>),
    Record(Row),
    Variant(Row),
    Operator(Arc<[Type]>, Arc<Type>),
    Variable(u32),
}

/// The fields of a record or the tags of a variant, sorted, and a variable if there may be more.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Row {
    pub entries: Arc<[(Name, Type)]>,
    pub rest: Option<u32>,
}

impl Row {
    pub fn new(entries: impl IntoIterator<Item = (Name, Type)>, rest: Option<u32>) -> Row {
        Row { entries: entries.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).collect(), rest }
    }

    pub fn get(&self, name: &str) -> Option<&Type> {
        self.entries.iter().find(|(candidate, _)| candidate == name).map(|(_, found)| found)
    }
}

impl Type {
    pub fn set(element: Type) -> Type {
        Type::Set(element.into())
    }

    pub fn seq(element: Type) -> Type {
        Type::Seq(element.into())
    }

    pub fn function(domain: Type, range: Type) -> Type {
        Type::Function(domain.into(), range.into())
    }

    pub fn record(fields: impl IntoIterator<Item = (Name, Type)>) -> Type {
        Type::Record(Row::new(fields, None))
    }

    pub fn operator(operands: impl IntoIterator<Item = Type>, result: Type) -> Type {
        Type::Operator(operands.into_iter().collect(), result.into())
    }

    /// Apalache gives the string `"a_OF_T"` the uninterpreted type `T`.
    pub(crate) fn of_string(text: &str) -> Type {
        let is_type = |name: &&str| !name.is_empty() && name.chars().all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'));
        text.rsplit_once("_OF_")
            .map(|(_, name)| name)
            .filter(is_type)
            .map_or(Type::Str, |name| Type::Named(name.into()))
    }

    /// This type with its variables renamed to `a`, `b` and so on, in order of appearance.
    pub(crate) fn normalised(&self) -> Type {
        let order = self.variables().into_iter().unique().collect_vec();
        self.substitute(&mut |old| Type::Variable(order.iter().take_while(|other| **other != old).count() as u32))
    }

    /// The number of operands of an operator's type, and 0 for a value's.
    pub(crate) fn arity(&self) -> usize {
        if let Type::Operator(operands, _) = self { operands.len() } else { 0 }
    }

    /// This type with `Int` for each type variable, and with its rows closed.
    pub(crate) fn defaulted(&self) -> Type {
        self.substitute(&mut |_| Type::Int)
    }

    /// The types directly inside this one.
    pub fn parts(&self) -> Vec<&Type> {
        match self {
            Type::Bool | Type::Int | Type::Str | Type::Named(_) | Type::Variable(_) => Vec::new(),
            Type::Set(element) | Type::Seq(element) => vec![element],
            Type::Function(domain, range) => vec![domain, range],
            Type::Tuple(items) => items.iter().collect(),
            Type::Record(row) | Type::Variant(row) => row.entries.iter().map(|(_, entry)| entry).collect(),
            Type::Operator(operands, result) => operands.iter().chain([&**result]).collect(),
        }
    }

    /// The type variables and row variables in this type, with repeats.
    pub fn variables(&self) -> Vec<u32> {
        let variable = match self {
            Type::Variable(variable) => Some(*variable),
            Type::Record(row) | Type::Variant(row) => row.rest,
            _ => None,
        };
        self.parts().into_iter().flat_map(Type::variables).chain(variable).collect()
    }

    /// This type without its row variables, so that no record or variant may have further entries.
    pub fn with_closed_rows(&self) -> Type {
        fn open_rows(ty: &Type) -> Vec<u32> {
            let rest = if let Type::Record(row) | Type::Variant(row) = ty { row.rest } else { None };
            ty.parts().into_iter().flat_map(open_rows).chain(rest).collect()
        }
        let rows = open_rows(self);
        self.substitute(&mut |id| if rows.contains(&id) { Type::record([]) } else { Type::Variable(id) })
    }

    /// Replaces each variable. A row variable may become a variable, or a record whose fields join the row.
    /// Anything else closes the row.
    pub fn substitute(&self, replace: &mut impl FnMut(u32) -> Type) -> Type {
        match self {
            Type::Bool | Type::Int | Type::Str | Type::Named(_) => self.clone(),
            Type::Variable(variable) => replace(*variable),
            Type::Set(element) => Type::set(element.substitute(replace)),
            Type::Seq(element) => Type::seq(element.substitute(replace)),
            Type::Function(domain, range) => Type::function(domain.substitute(replace), range.substitute(replace)),
            Type::Tuple(items) => Type::Tuple(items.iter().map(|item| item.substitute(replace)).collect()),
            Type::Record(row) => Type::Record(substitute_row(row, replace)),
            Type::Variant(row) => Type::Variant(substitute_row(row, replace)),
            Type::Operator(operands, result) => {
                let operands = operands.iter().map(|operand| operand.substitute(replace)).collect_vec();
                Type::operator(operands, result.substitute(replace))
            }
        }
    }
}

fn substitute_row(row: &Row, replace: &mut impl FnMut(u32) -> Type) -> Row {
    let entries = row.entries.iter().map(|(name, entry)| (name.clone(), entry.substitute(replace))).collect_vec();
    match row.rest.map(replace) {
        Some(Type::Variable(rest)) => Row::new(entries, Some(rest)),
        Some(Type::Record(more)) => Row::new(entries.into_iter().chain(more.entries.iter().cloned()), more.rest),
        _ => Row::new(entries, None),
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nested = |inner: &Type| match inner {
            Type::Function(..) | Type::Operator(..) | Type::Variant(_) => format!("({inner})"),
            _ => inner.to_string(),
        };
        let rest = |row: &Row| row.rest.map(|rest| Type::Variable(rest).to_string());
        match self {
            Type::Bool => out.write_str("Bool"),
            Type::Int => out.write_str("Int"),
            Type::Str => out.write_str("Str"),
            Type::Named(name) => out.write_str(name),
            Type::Set(element) => write!(out, "Set({element})"),
            Type::Seq(element) => write!(out, "Seq({element})"),
            Type::Function(domain, range) => write!(out, "{} -> {}", nested(domain), nested(range)),
            Type::Tuple(items) => write!(out, "<<{}>>", items.iter().format(", ")),
            Type::Record(row) => {
                let fields = row.entries.iter().map(|(name, field)| format!("{name}: {field}"));
                write!(out, "{{ {} }}", fields.chain(rest(row)).format(", "))
            }
            Type::Variant(row) if row.entries.is_empty() => write!(out, "Variant({})", rest(row).unwrap_or_default()),
            Type::Variant(row) => {
                let tags = row.entries.iter().map(|(tag, payload)| format!("{tag}({payload})"));
                write!(out, "{}", tags.chain(rest(row)).format(" | "))
            }
            Type::Operator(operands, result) => {
                write!(out, "({}) => {}", operands.iter().format(", "), nested(result))
            }
            Type::Variable(letter @ 0..26) => write!(out, "{}", char::from(b'a' + *letter as u8)),
            Type::Variable(number) => write!(out, "a{number}"),
        }
    }
}
