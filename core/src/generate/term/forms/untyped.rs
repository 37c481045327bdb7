//! Terms that no type checker accepts. In TLA+ sequences, tuples and records are functions, and a string is a sequence.

use tlafuzz_tla::syntax::{Category, Expr, Kind, Name, Op, Type};

use super::{Terms, Want};
use crate::generate::cast;

impl Terms<'_> {
    /// Now and then, a term of another type whose value serves as one of the wanted type.
    pub(in crate::generate) fn in_another_role(&mut self, want: Want<'_>) -> Option<Expr> {
        let odds = if matches!(want.ty, Type::Int) { 40 } else { 4 };
        (self.swarm.has(Category::Untyped) && self.choices.chance(1, odds)).then_some(())?;
        if let Some(term) = self.with_model_value(want) {
            return Some(term);
        }
        let parts = want.ty.parts();
        let is_uniform = parts.windows(2).all(|pair| pair[0] == pair[1]);
        let term = match want.ty {
            Type::Seq(item) => {
                // Most integers would give no items, or too many.
                let length = match self.choices.chance(1, 6) {
                    true => self.leaf(want.part(&Type::Int, true)),
                    false => Expr::int(self.choices.within(0..=3) as i64),
                };
                self.function_on_interval(length, item, want)
            }
            Type::Tuple(items) if is_uniform => {
                self.function_on_interval(Expr::int(items.len() as i64), parts[0], want)
            }
            Type::Record(row) if is_uniform => {
                let fields = row.entries.iter().map(|(field, _)| Expr::string(field.clone()));
                self.function_on(Op::Enumerate.of(fields), Type::Str, want.part(parts[0], false))
            }
            Type::Function(..) if *parts[0] == Type::Int => self.term(want.part(&Type::seq(parts[1].clone()), false)),
            Type::Function(..) if *parts[0] == Type::Str => {
                self.term(want.part(&Type::record(["a", "b"].map(|field| (field.into(), parts[1].clone()))), false))
            }
            Type::Str => match self.pick_row(&[Op::Concat, Op::Tail, Op::SubSeq])? {
                Op::Concat => Op::Concat.of([0, 1].map(|_| self.characters(want))),
                Op::Tail => Op::Tail.of([self.characters(want)]),
                slice => {
                    let [from, to] = [1, 0].map(|least| Expr::int(self.choices.within(least..=2) as i64));
                    slice.of([self.characters(want), from, to])
                }
            },
            Type::Bool if self.swarm.allows(Op::Eq) && self.choices.chance(1, 8) => {
                return Some(self.unlike_functions(want));
            }
            Type::Int if self.swarm.allows(Op::Len) => return Some(Op::Len.of([self.characters(want)])),
            _ => return None,
        };
        Some(cast(self.fresh("t"), want.ty, term))
    }

    /// Now and then, a model value in place of a value of any type, or compared with one. It differs from all others.
    fn with_model_value(&mut self, want: Want<'_>) -> Option<Expr> {
        let model = self.scope.iter().find(|known| known.is_model)?.term.clone();
        self.choices.chance(1, 4).then_some(())?;
        let ty = if *want.ty == Type::Bool { self.swarm.draw_type(&mut self.choices, 1) } else { want.ty.clone() };
        // TLC refuses to ask whether a model value is in a `SUBSET S`, and that would lose the whole case.
        let (model, is_set) = (cast(self.fresh("t"), &ty, model), matches!(ty, Type::Set(_)));
        if *want.ty != Type::Bool {
            return (!is_set).then_some(model);
        } else if !is_set && self.pick_row(&[Op::In, Op::Eq]) == Some(Op::In) {
            return Some(Op::In.of([model, self.lazy_set(&ty, want)]));
        }
        let mut operands = [model, self.term(want.part(&ty, true))];
        operands.rotate_left(self.choices.below(2));
        Some(Op::Eq.of(operands))
    }

    /// Compares two functions whose domains differ, so that their results need not be of one kind.
    fn unlike_functions(&mut self, want: Want<'_>) -> Expr {
        let (has_fields, size) = (self.choices.chance(1, 2), self.choices.within(1..=3));
        let mut operands = [0, 1].map(|gap| {
            let ty = self.swarm.draw_type(&mut self.choices, 1);
            let keys = (1..=size).map(|key| if key == size { key + gap } else { key });
            let pairs: Vec<(usize, Expr)> = keys.map(|key| (key, self.leaf(want.part(&ty, true)))).collect();
            let field = |key: usize| Name::from(["a", "b", "c", "d"][key - 1]);
            let key = |key: usize| if has_fields { Expr::string(field(key)) } else { Expr::int(key as i64) };
            let function = match self.choices.chance(1, 2) {
                true if has_fields => {
                    Kind::Record(pairs.into_iter().map(|(key, result)| (field(key), result)).collect()).into()
                }
                true if gap == 0 => Op::Tuple.of(pairs.into_iter().map(|(_, result)| result)),
                _ => {
                    let mappings = pairs.into_iter().map(|(at, result)| Op::MapsTo.of([key(at), result]));
                    mappings.reduce(|left, right| Op::Merge.of([left, right])).expect("there is a pair")
                }
            };
            cast(self.fresh("t"), &Type::Int, function)
        });
        operands.rotate_left(self.choices.below(2));
        Op::Eq.of(operands)
    }

    /// A string, cast to a sequence.
    fn characters(&mut self, want: Want<'_>) -> Expr {
        let text = self.term(want.part(&Type::Str, true));
        cast(self.fresh("t"), &Type::seq(Type::Int), text)
    }

    /// A function on `1..length` under a chain of `EXCEPT` and `@@`, which a checker may keep as a list of changes.
    fn function_on_interval(&mut self, length: Expr, item: &Type, want: Want<'_>) -> Expr {
        // An index past the next would leave a gap, and so no sequence.
        let last_index = if matches!(length.kind, Kind::Int(1..)) { 2 } else { 1 };
        let (ty, mut function) = (Type::function(Type::Int, item.clone()), self.on_interval(length, item, want));
        for _ in 0..self.choices.below(3) {
            function = match self.pick_row(&[Op::Except, Op::Merge]) {
                Some(Op::Except) => self.except_of(function, want.part(&ty, true)),
                Some(merge) => {
                    let index = Expr::int(self.choices.within(1..=last_index) as i64);
                    merge.of([Op::MapsTo.of([index, self.leaf(want.part(item, true))]), function])
                }
                None => function,
            };
        }
        function
    }
}
