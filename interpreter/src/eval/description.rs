//! Sets that are described rather than listed, and how large they are.

use tlafuzz_tla::syntax::Bound;

use super::env::Term;
use crate::value::Value;

/// Its operands are all evaluated, as a checker would.
pub(crate) enum Description<'a> {
    Listed(Value),
    Integers {
        low: Option<i64>,
        high: Option<i64>,
    },
    Strings,
    Sequences(Box<Description<'a>>),
    Subsets(Box<Description<'a>>),
    Functions(Value, Box<Description<'a>>),
    /// Records or tuples: the set for each argument, sorted by argument.
    Structures(Vec<(Value, Description<'a>)>),
    Union(Vec<Description<'a>>),
    /// The elements of the first that are, or are not, in the second.
    Restricted(Box<[Description<'a>; 2]>, bool),
    Filter(Box<Description<'a>>, &'a [Bound], Term<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Extent {
    Empty,
    Finite,
    Infinite,
}

impl Description<'_> {
    /// `None` where the form does not settle it.
    pub(crate) fn extent(&self) -> Option<Extent> {
        use Extent::{Empty, Finite, Infinite};
        let is_empty = |set: &Value| *set == Value::set([]);
        Some(match self {
            Description::Listed(set) if is_empty(set) => Empty,
            Description::Integers { low: Some(low), high: Some(high) } if low > high => Empty,
            Description::Listed(_) | Description::Integers { low: Some(_), high: Some(_) } => Finite,
            Description::Sequences(items) if items.extent()? == Empty => Finite,
            Description::Integers { .. } | Description::Strings | Description::Sequences(_) => Infinite,
            Description::Subsets(set) => set.extent()?.max(Finite),
            Description::Functions(domain, _) if is_empty(domain) => Finite,
            Description::Functions(_, range) => range.extent()?,
            Description::Structures(parts) => {
                let extents: Vec<Extent> = parts.iter().map(|(_, set)| set.extent()).collect::<Option<_>>()?;
                if extents.contains(&Empty) { Empty } else { extents.into_iter().max()? }
            }
            Description::Union(sets) => sets.iter().try_fold(Empty, |most, set| Some(most.max(set.extent()?)))?,
            Description::Restricted(sets, false) if sets[0].extent()? == Infinite && sets[1].extent()? < Infinite => {
                Infinite
            }
            Description::Restricted(..) | Description::Filter(..) => return None,
        })
    }
}
