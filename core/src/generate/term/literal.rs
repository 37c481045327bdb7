//! Constant terms of a given type.

use tlafuzz_tla::syntax::{Binder, Category, Expr, Kind, Op, Type, annotated};

use super::Terms;
use crate::library::operands::ODD_STRINGS;

/// The usual integers. Most are small, so that indices hit and sets overlap.
const INTEGERS: [i64; 16] = [1, 0, 2, 3, -1, 1, 2, 4, 5, -2, 3, 7, 0, -3, 10, 100];

/// The ends of 32 bits, and the numbers whose sum or product just fits.
const BOUNDARIES: [i64; 12] =
    [MAX, MAX - 1, -MAX, -MAX - 1, 1 << 30, -(1 << 30), (1 << 30) - 1, 46_340, -46_340, 65_536, 32_768, 31];
const MAX: i64 = i32::MAX as i64;

/// The strings. The first two are also names of record fields, and the last two are not identifiers.
const STRINGS: [&str; 6] = ["a", "b", "ok", "zz", "", "a b"];

/// The numbers of elements of a set or sequence that is written out.
const LENGTHS: [usize; 5] = [1, 2, 0, 2, 3];

/// The sizes of wide sets.
const WIDE_SIZES: [i64; 8] = [33, 7, 11, 32, 40, 17, 31, 5];

impl Terms<'_> {
    /// A constant of the wanted type. If `is_anchored`, the context fixes the type, so the term needs no annotation.
    pub(crate) fn literal(&mut self, wanted: &Type, is_anchored: bool) -> Expr {
        match wanted {
            Type::Bool => Expr::bool(self.choices.chance(1, 2)),
            Type::Int => integer(self.number()),
            Type::Named(_) => Op::Unit.of([]),
            Type::Str if self.swarm.has_odd_strings && self.choices.chance(1, 2) => {
                Expr::string(*self.choices.pick(&ODD_STRINGS))
            }
            Type::Str => Expr::string(*self.choices.pick(&STRINGS)),
            Type::Set(element) if self.swarm.is_wide && self.choices.chance(1, 3) => {
                self.wide_set(element, is_anchored)
            }
            Type::Function(domain, range) => {
                let set = self.literal(&Type::Set(domain.clone()), is_anchored);
                Expr::bind(Binder::Function, self.fresh("x"), set, self.literal(range, is_anchored))
            }
            _ => self.constructor(wanted, is_anchored, Terms::literal),
        }
    }

    /// A set of up to some dozens of elements, around the sizes at which a checker starts to search, index or abbreviate.
    fn wide_set(&mut self, element: &Type, is_anchored: bool) -> Expr {
        let (low, size) = (*self.choices.pick(&[1, 1, 0, -3]), *self.choices.pick(&WIDE_SIZES));
        let (interval, name) = (Op::Range.of([low, low + size - 1].map(Expr::int)), self.fresh("x"));
        let item = Expr::name(name.clone());
        let image = match element {
            Type::Int if self.choices.chance(1, 2) => return interval,
            // The images come out of order, and some twice.
            Type::Int => Op::Mod.of([Op::Times.of([item, Expr::int(7)]), Expr::int(*self.choices.pick(&[41, 37, 12]))]),
            Type::Str if self.swarm.allows(Op::ToString) => Op::ToString.of([item]),
            Type::Set(member) if **member == Type::Int && self.swarm.allows(Op::Powerset) => {
                return Op::Powerset.of([Op::Range.of([low, low + size.min(7) - 1].map(Expr::int))]);
            }
            _ => self.literal_around(element, is_anchored, &item),
        };
        Expr::bind(Binder::Map, name, interval, image)
    }

    /// A constant whose integers are mostly `number`.
    fn literal_around(&mut self, wanted: &Type, is_anchored: bool, number: &Expr) -> Expr {
        match wanted {
            Type::Int if !self.choices.chance(1, 4) => number.clone(),
            Type::Record(_) | Type::Tuple(_) | Type::Seq(_) | Type::Set(_) => {
                self.constructor(wanted, is_anchored, |terms, part, _| terms.literal_around(part, true, number))
            }
            _ => self.literal(wanted, is_anchored),
        }
    }

    pub(super) fn number(&mut self) -> i64 {
        let is_large = self.swarm.has(Category::Boundaries) && self.choices.chance(1, 3);
        *self.choices.pick(if is_large { &BOUNDARIES } else { &INTEGERS })
    }

    /// An interval of at most three numbers, or an empty one.
    ///
    /// It stops short of the greatest integer, on which a checker may hang. Other intervals get there often enough.
    pub(super) fn short_interval(&mut self) -> Expr {
        let low = self.number().max(-MAX);
        Op::Range.of([low, (low + self.choices.pick(&[1, 2, 0, -1, 2, -3])).clamp(-MAX, MAX - 1)].map(Expr::int))
    }

    /// A set, sequence, tuple, record or variant that is written out, with each part made by `part`.
    pub(super) fn constructor(
        &mut self,
        wanted: &Type,
        is_anchored: bool,
        mut part: impl FnMut(&mut Self, &Type, bool) -> Expr,
    ) -> Expr {
        match wanted {
            Type::Record(row) => {
                let fields = row.entries.iter().map(|(name, field)| (name.clone(), part(self, field, is_anchored)));
                Kind::Record(fields.collect()).into()
            }
            Type::Variant(row) => {
                let (tag, payload) = self.choices.pick(&row.entries);
                // A symbolic checker pads the other tags with blanks, which a real payload must be told from.
                let blank = blank(payload).filter(|_| self.choices.chance(1, 3));
                let payload = blank.unwrap_or_else(|| part(self, payload, true));
                self.anchor(Op::Variant.of([Expr::string(tag.clone()), payload]), wanted, is_anchored)
            }
            Type::Set(element) => match *self.choices.pick(&LENGTHS) {
                0 => self.anchor(Op::Enumerate.of([]), wanted, is_anchored),
                count => Op::Enumerate.of((0..count).map(|index| part(self, element, is_anchored || index > 0))),
            },
            Type::Seq(element) => {
                let sequence = Op::Tuple.of((0..*self.choices.pick(&LENGTHS)).map(|_| part(self, element, true)));
                self.anchor(sequence, wanted, is_anchored)
            }
            _ => {
                let types = wanted.parts();
                let could_be_sequence = types.windows(2).all(|pair| pair[0] == pair[1]);
                let tuple = Op::Tuple.of(types.iter().map(|item| part(self, item, is_anchored || could_be_sequence)));
                self.anchor(tuple, wanted, is_anchored || !could_be_sequence)
            }
        }
    }

    /// Annotates a term with its type, unless the context fixes that.
    pub(super) fn anchor(&mut self, term: Expr, ty: &Type, is_anchored: bool) -> Expr {
        if is_anchored { term } else { annotated(self.fresh("t"), ty, term) }
    }
}

/// The term for an integer. The least 32-bit integer is written as a difference, since its magnitude does not fit.
fn integer(value: i64) -> Expr {
    if value < -MAX { Op::Minus.of([Expr::int(-MAX), Expr::int(1)]) } else { Expr::int(value) }
}

/// The zero or the empty value of a type, for a context that fixes the type.
fn blank(wanted: &Type) -> Option<Expr> {
    match wanted {
        Type::Bool => Some(Expr::bool(false)),
        Type::Int => Some(Expr::int(0)),
        Type::Set(_) => Some(Op::Enumerate.of([])),
        Type::Seq(_) => Some(Op::Tuple.of([])),
        _ => None,
    }
}
