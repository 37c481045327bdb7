//! Reads a reference to a part of a definition, such as `Inv!2` or `Op(a)!label(b)!<<`, as a copy of that part.

use itertools::Itertools;
use tree_sitter::Node;

use super::grouping::Grouping;
use super::nesting::{MAX_NESTING, too_deep};
use super::tree::parts;
use super::units::Reader;
use super::{Read, ReadError};
use crate::syntax::{Def, Expr, Fresh, Kind, Name, Op, Unit};

/// What a selector has passed on its way into a definition.
enum Passed {
    Definitions(Vec<Unit>),
    /// Parameters or bound names, with the index of the first one's argument.
    Names(Vec<Name>, usize),
}

/// The part that the selectors so far have picked.
struct Selection {
    part: Expr,
    /// Outermost first.
    passed: Vec<Passed>,
    /// The argument for each name that was passed. `None` makes the reference an operator that takes it.
    arguments: Vec<Option<Expr>>,
}

impl Selection {
    /// Binds names to arguments, or leaves them all open if there are none. `None` if the numbers differ.
    fn bind(&mut self, names: Vec<Name>, arguments: Vec<Expr>) -> Option<()> {
        let count = Some(names.len()).filter(|count| arguments.is_empty() || arguments.len() == *count)?;
        self.passed.push(Passed::Names(names, self.arguments.len()));
        self.arguments.extend(arguments.into_iter().map(Some).pad_using(count, |_| None));
        Some(())
    }

    fn enter(&mut self, def: &Def, arguments: Vec<Expr>) -> Option<()> {
        self.part = def.body.clone();
        self.bind(def.params.iter().map(|param| param.name.clone()).collect(), arguments)
    }

    /// Labels have no positions of their own.
    fn skip_labels(&mut self) {
        while let Kind::Label(_, _, body) = &self.part.kind {
            self.part = (**body).clone();
        }
    }

    fn enter_label(&mut self, label: &Name, arguments: Vec<Expr>) -> Option<()> {
        let mut definitions = Vec::new();
        let (names, body) = labelled(&self.part, label, &mut definitions)?;
        let (names, body, definitions) = (names.to_vec(), body.clone(), definitions.into_iter().rev().collect_vec());
        self.part = body;
        // A definition on the way may use the names that are bound around it.
        self.bind(names, arguments)?;
        self.passed.extend(definitions.into_iter().map(Passed::Definitions));
        Some(())
    }

    fn enter_local(&mut self, name: &Name, arguments: Vec<Expr>) -> Option<()> {
        self.skip_labels();
        let Kind::Let(units, _) = self.part.kind.clone() else { return None };
        self.passed.push(Passed::Definitions(units.clone()));
        let def = units.iter().find_map(|unit| match unit {
            Unit::Def(def) if def.name == *name => Some(def),
            _ => None,
        });
        self.enter(def?, arguments)
    }

    fn enter_binder(&mut self, arguments: Vec<Expr>) -> Option<()> {
        self.skip_labels();
        let Kind::Bind(_, bounds, body) = self.part.kind.clone() else { return None };
        self.part = *body;
        self.bind(bounds.iter().flat_map(|bound| bound.pattern.names()).cloned().collect(), arguments)
    }

    fn enter_operand(&mut self, index: usize, grouping: &Grouping) -> Option<()> {
        self.skip_labels();
        let pair = |first: &Expr, second: &Expr| Op::Tuple.of([first.clone(), second.clone()]);
        let operands = match &self.part.kind {
            _ if grouping.is_hidden(&self.part) => return None,
            Kind::Op(op @ (Op::And | Op::Or), operands) if grouping.is_chain(operands) => {
                let (last, others) = operands.split_last()?;
                vec![op.of(others.to_vec()), last.clone()]
            }
            Kind::Op(_, operands) | Kind::Call(_, operands) => operands.clone(),
            // The names of `x, y \in S` share one operand.
            Kind::Bind(_, bounds, _) => {
                let sets = bounds.iter().filter_map(|bound| bound.set.clone());
                sets.dedup_by(|left, right| left.origin.start == right.origin.start).collect()
            }
            Kind::Let(units, body) => {
                self.passed.push(Passed::Definitions(units.clone()));
                vec![(**body).clone()]
            }
            Kind::Case(arms, other) => {
                let other = other.iter().map(|value| pair(&Expr::bool(true), value));
                arms.iter().map(|(guard, value)| pair(guard, value)).chain(other).collect()
            }
            Kind::Record(fields) | Kind::RecordSet(fields) => fields.iter().map(|field| field.1.clone()).collect(),
            Kind::Field(record, field) => vec![(**record).clone(), Expr::string(field.clone())],
            Kind::Except(base, _) => vec![(**base).clone()],
            _ => return None,
        };
        self.part = operands.into_iter().nth(index)?;
        Some(())
    }

    /// The part inside the definitions that it may use, with a name that no module can have for each argument.
    fn closed(self) -> (Expr, Vec<Name>) {
        let holes = (0..self.arguments.len()).map(|index| Name::from(format!("#{index}#"))).collect_vec();
        let close = |mut part: Expr, passed| match passed {
            Passed::Definitions(units) => Expr { origin: part.origin, kind: Kind::Let(units, part.into()) },
            Passed::Names(names, first) => {
                part.substitute(&mut |name, args| {
                    Some(Expr::call(
                        holes[first + names.iter().position(|bound| bound == name)?].clone(),
                        args.to_vec(),
                    ))
                });
                part
            }
        };
        (self.passed.into_iter().rfold(self.part, close), holes)
    }
}

/// The parameters and the body of a label that stands in no other label or definition. Adds the definitions around
/// it to `definitions`, innermost first.
fn labelled<'e>(term: &'e Expr, label: &Name, definitions: &mut Vec<Vec<Unit>>) -> Option<(&'e [Name], &'e Expr)> {
    match &term.kind {
        Kind::Label(name, params, body) => (name == label).then_some((params, body)),
        Kind::Let(units, body) => labelled(body, label, definitions).inspect(|_| definitions.push(units.clone())),
        _ => term.children().into_iter().find_map(|child| labelled(child, label, definitions)),
    }
}

fn depth(term: &Expr) -> usize {
    1 + term.children().into_iter().map(depth).max().unwrap_or(0)
}

/// The selectors of `A!b(c)!1`, without the nodes that wrap each.
fn selectors(reference: Node<'_>) -> Vec<Node<'_>> {
    let [prefix, last] = parts(reference)[..] else { return Vec::new() };
    let is_wrapper = |node: &Node<'_>| ["subexpr_component", "subexpr_tree_nav"].contains(&node.kind());
    let unwrapped = |node| Some(node).filter(is_wrapper).and_then(|node| node.named_child(0)).unwrap_or(node);
    parts(prefix).into_iter().chain([last]).map(unwrapped).collect()
}

impl Reader<'_, '_> {
    /// Whether a name with a `!` starts with a definition, and not with an instance.
    pub(super) fn is_reference(&self, node: Node<'_>) -> bool {
        selectors(node).first().is_some_and(|first| self.definition(&self.head(*first).0).is_some())
    }

    pub(super) fn reference(&mut self, node: Node<'_>) -> Read<Kind> {
        let selection = self.select(node)?.ok_or_else(|| self.part_of_definition(node))?;
        let given = selection.arguments.clone();
        let (part, holes) = selection.closed();
        // The part may use a `LOCAL` definition of another module.
        if part.free_names().into_iter().any(|name| !holes.contains(name) && self.find(name).is_none()) {
            return Err(self.part_of_definition(node));
        }
        // Each use of a parameter gets a copy of the argument.
        let largest = given.iter().flatten().map(Expr::size).max().unwrap_or(1);
        let uses = part.free_names().into_iter().filter(|name| holes.contains(name)).count();
        self.count_terms(node, part.size() + uses * largest)?;

        let mut fresh = self.fresh.take().unwrap_or_else(|| {
            let words = self.source.code.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            Fresh::avoiding(words.map(Name::from).chain(self.visible.symbols.keys().cloned()))
        });
        let mut open = Vec::new();
        let mut open_argument = || Expr::name(open.push_mut(fresh.name("arg")).clone());
        let arguments = given.into_iter().map(|given| given.unwrap_or_else(&mut open_argument)).collect_vec();
        let copy = part.applied(&holes, &arguments, &mut fresh);
        self.fresh = Some(fresh);
        if self.depth + depth(&copy) > MAX_NESTING {
            return Err(too_deep(self.place(node)));
        }
        let origin = self.origin(node);
        self.grouping().note_hidden(origin);
        Ok(if open.is_empty() { copy.kind } else { Kind::Lambda(open, copy.into()) })
    }

    /// Follows the selectors. `None` if one does not fit, or leads where this reader does not go.
    fn select(&mut self, node: Node<'_>) -> Read<Option<Selection>> {
        let mut selection = Selection { part: Expr::bool(true), passed: Vec::new(), arguments: Vec::new() };
        let mut follows_name = false;
        for (index, selector) in selectors(node).into_iter().enumerate() {
            let position = match selector.kind() {
                "langle_bracket" => Some(0),
                "rangle_bracket" => Some(1),
                "child_id" => Some(self.text(selector).parse::<usize>().unwrap_or(0).wrapping_sub(1)),
                _ => None,
            };
            let was_after_name = std::mem::replace(&mut follows_name, false);
            let step = match selector.kind() {
                _ if let Some(position) = position => selection.enter_operand(position, self.grouping()),
                "colon" => Some(()),
                "address" => selection.enter_binder(Vec::new()),
                "operator_args" => selection.enter_binder(self.arguments(&parts(selector))?),
                "proof_step_ref" => None,
                _ => {
                    let (name, arguments) = self.head(selector);
                    let arguments = self.arguments(&arguments)?;
                    follows_name = true;
                    match (index, was_after_name) {
                        (0, _) => self.definition(&name).and_then(|def| selection.enter(&def, arguments)),
                        (_, true) => selection.enter_label(&name, arguments),
                        (_, false) => selection.enter_local(&name, arguments),
                    }
                }
            };
            if step.is_none() {
                return Ok(None);
            }
        }
        Ok(Some(selection))
    }

    pub(super) fn part_of_definition(&self, node: Node<'_>) -> ReadError {
        self.unsupported(node, "this reference to a part of a definition")
    }
}
