//! Swarm testing: each input uses a random subset of the language, so that the features in it meet more often.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tlafuzz_tla::print::Style;
use tlafuzz_tla::syntax::{Category, Expr, Module, Name, Op, Row, Spec, Type, pruned};

use super::Choices;
use crate::library::{Operator, law_modules};
use crate::settings::Settings;

const FIELDS: [&str; 3] = ["a", "b", "c"];
/// The last starts as a keyword of type annotations does.
const TAGS: [&str; 3] = ["A", "B", "Setup"];

/// How many times in eight each category is off. Those that need another standard module are mostly off, since each
/// module takes a checker time to parse.
const ODDS: [(Category, usize); 19] = {
    use Category::*;
    [
        (Control, 2),
        (Quantifiers, 2),
        (Sets, 1),
        (SetsOfSets, 4),
        (Sequences, 2),
        (Functions, 2),
        (Records, 3),
        (Tlc, 5),
        (Bags, 7),
        (Variants, 6),
        (Folds, 6),
        (Infinite, 4),
        (Actions, 3),
        (Operators, 3),
        (Recursion, 4),
        (Instances, 6),
        (Boundaries, 5),
        (Untyped, 4),
        (Configuration, 3),
    ]
};

/// The operators that the portable dialect does not use inside a term.
const NOT_PORTABLE: [Op; 10] = {
    use Op::*;
    [Permutations, SortSeq, ToString, SubBag, Strings, Seq, Enabled, Unchanged, OrStutter, NoStutter]
};

/// The part of the language that a case keeps to. An input's bytes choose it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// All that the interpreter knows.
    #[default]
    Full,
    /// Typed, small and without recursion, so that a symbolic checker takes it too.
    Portable,
}

/// Rows of the operator table, with their weights.
type Rows = Rc<[(Op, usize)]>;

/// All that decides, besides its type, which operators a term may have.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub(super) is_portable: bool,
    /// Whether there are variables that an action under `ENABLED` may assign.
    pub(super) has_state: bool,
    /// Whether some variable has been assigned, so that it may be primed.
    pub(super) has_next_value: bool,
}

/// The features that one input may use.
#[derive(Clone)]
pub(crate) struct Swarm {
    off: Vec<Category>,
    /// The categories that the settings turn off for every input.
    ignored: Vec<Category>,
    /// The weight of each operator, indexed by `Op`. It is zero if the operator is off.
    weights: Vec<usize>,
    /// What [`Swarm::rows`] has worked out. Doing so for each term would be a third of the generator's time.
    rows: RefCell<FxHashMap<(Type, Place), Rows>>,
    /// How deeply operators nest in a term.
    pub(crate) depth: usize,
    pub(crate) dialect: Dialect,
    /// The options of the case. At first they hold only the printing style.
    pub(crate) options: BTreeMap<String, String>,
    /// Whether some strings have quotes, escapes and characters beyond ASCII.
    pub(super) has_odd_strings: bool,
    /// Whether strings are as common as numbers among the types, since model values stand in their place.
    pub(crate) has_many_strings: bool,
    /// Whether sets and functions may have dozens of elements, for which a checker has other code than for a few.
    pub(crate) is_wide: bool,
    /// The operators of a library that terms may call.
    pub(super) library_operators: Vec<Operator>,
    /// That library, last, and those that it uses.
    libraries: Vec<Arc<Module>>,
}

impl Swarm {
    pub(crate) fn draw(bytes: &[u8], settings: &Settings) -> Swarm {
        Swarm::draw_from(&mut Choices::new(bytes), settings)
    }

    /// Draws like [`Swarm::draw`], and now and then adds a few overridden operators of a library.
    pub(crate) fn draw_with_library(bytes: &[u8], settings: &Settings) -> Swarm {
        let choices = &mut Choices::new(bytes);
        let mut swarm = Swarm::draw_from(choices, settings);
        let index =
            (choices.chance(1, 6) && !swarm.is_portable()).then(|| choices.weighted(&settings.library.weights(false)));
        // The laws write files and set registers, so they are kept from a search that may have several threads.
        let module = index.flatten().map(|index| settings.library.module(index));
        let Some(module) = module.filter(|module| law_modules().all(|law| law != module.name)) else { return swarm };
        let usable = module
            .operators
            .iter()
            .filter(|operator| operator.is_overridden && operator.signatures[0].result.is_some());
        let usable: Vec<&Operator> = usable.collect();
        if !usable.is_empty() {
            swarm.library_operators = (0..3).map(|_| (*choices.pick(&usable)).clone()).collect();
            swarm.libraries =
                pruned(&module.modules, swarm.library_operators.iter().map(|operator| &operator.name).collect());
        }
        swarm
    }

    /// Lets every module of a specification call the library's operators.
    pub(crate) fn with_its_library(&self, mut spec: Spec) -> Spec {
        if let Some(library) = self.libraries.last() {
            spec.modules.iter_mut().for_each(|module| module.extends.push(library.name.clone()));
            spec.libraries.clone_from(&self.libraries);
        }
        spec
    }

    fn draw_from(choices: &mut Choices<'_>, settings: &Settings) -> Swarm {
        let (depth, is_portable) = (*choices.pick(&[2, 1, 2, 3]), !choices.chance(1, 2));
        // A symbolic checker's time grows with the text.
        let depth = if is_portable { depth.min(2) } else { depth };
        let mut off: Vec<Category> =
            ODDS.into_iter().filter(|(_, odds)| choices.chance(*odds, 8)).map(|(off, _)| off).collect();
        off.extend(settings.ignored_categories());
        off.extend([Category::Recursion, Category::Untyped].into_iter().filter(|_| is_portable));
        let is_off = |op: &Op| off.contains(&op.category()) || (is_portable && NOT_PORTABLE.contains(op));
        let weights = Op::ALL.iter().map(|op| if is_off(op) { 0 } else { settings.weight_of(*op) }).collect();
        let dialect = if is_portable { Dialect::Portable } else { Dialect::Full };
        let (options, has_odd_strings) = (draw_style(choices), choices.chance(1, 8));
        Swarm {
            off,
            ignored: settings.ignored_categories().collect(),
            weights,
            rows: RefCell::default(),
            depth,
            dialect,
            options,
            has_odd_strings,
            has_many_strings: false,
            is_wide: false,
            library_operators: Vec::new(),
            libraries: Vec::new(),
        }
    }

    /// Whether terms may call the library's operator of this name.
    pub(crate) fn calls(&self, name: &Name) -> bool {
        self.library_operators.iter().any(|operator| operator.name == *name)
    }

    pub(crate) fn is_portable(&self) -> bool {
        self.dialect == Dialect::Portable
    }

    pub(crate) fn has(&self, category: Category) -> bool {
        !self.off.contains(&category)
    }

    /// Whether a ready-made term has no operator of an ignored category.
    pub(crate) fn takes(&self, term: &Expr) -> bool {
        !term.any(&|part| part.operator().is_some_and(|op| self.ignored.contains(&op.category())))
    }

    pub(crate) fn weight(&self, op: Op) -> usize {
        self.weights[op as usize]
    }

    pub(crate) fn allows(&self, op: Op) -> bool {
        self.weight(op) > 0
    }

    pub(crate) fn forbid(&mut self, op: Op) {
        self.weights[op as usize] = 0;
        self.rows.take();
    }

    /// The rows that `list` gives for a type, in a place.
    pub(super) fn rows(&self, ty: &Type, place: Place, list: impl FnOnce() -> Vec<(Op, usize)>) -> Rows {
        self.rows.borrow_mut().entry((ty.clone(), place)).or_insert_with(|| list().into()).clone()
    }

    /// Draws a type with at most `depth` levels of collections, using only the categories that are on.
    pub(crate) fn draw_type(&self, choices: &mut Choices<'_>, depth: usize) -> Type {
        #[derive(Clone, Copy)]
        enum Kind {
            Int,
            Bool,
            Str,
            Unit,
            Set,
            Seq,
            Function,
            Bag,
            Tuple,
            Record,
            Variant,
            Powerset,
        }
        let nested = |category, weight| if self.has(category) { weight * depth.min(2) } else { 0 };
        let kind = choices.weighted(&[
            (Kind::Int, 7),
            (Kind::Bool, 1),
            (Kind::Str, if self.has_many_strings { 7 } else { 1 }),
            (Kind::Unit, usize::from(depth == 0 && self.allows(Op::Unit))),
            (Kind::Set, nested(Category::Sets, 3)),
            (Kind::Seq, nested(Category::Sequences, 2)),
            (Kind::Function, nested(Category::Functions, 2)),
            (Kind::Bag, nested(Category::Bags, 3)),
            (Kind::Tuple, nested(Category::Records, 1)),
            (Kind::Record, nested(Category::Records, 1)),
            (Kind::Variant, nested(Category::Variants, 2)),
            (Kind::Powerset, if depth > 1 { nested(Category::SetsOfSets, 2) } else { 0 }),
        ]);
        let part = |choices: &mut Choices<'_>| self.draw_type(choices, depth.saturating_sub(1));
        let row = |choices: &mut Choices<'_>, names: [&str; 3]| {
            let names = &names[..*choices.pick(&[2, 1, 2, 3])];
            Row::new(names.iter().map(|name| (Name::from(*name), part(choices))), None)
        };
        match kind {
            None | Some(Kind::Int) => Type::Int,
            Some(Kind::Bool) => Type::Bool,
            Some(Kind::Str) => Type::Str,
            Some(Kind::Unit) => Op::Unit.signature().result.clone(),
            Some(Kind::Set) => Type::set(part(choices)),
            Some(Kind::Seq) => Type::seq(part(choices)),
            Some(Kind::Function) => Type::function(part(choices), part(choices)),
            Some(Kind::Bag) => Type::function(part(choices), Type::Int),
            Some(Kind::Tuple) => Type::Tuple((0..*choices.pick(&[2, 2, 3])).map(|_| part(choices)).collect()),
            Some(Kind::Record) => Type::Record(row(choices, FIELDS)),
            Some(Kind::Variant) => Type::Variant(row(choices, TAGS)),
            Some(Kind::Powerset) => self.draw_lazy_set(choices),
        }
    }

    /// The type of a `SUBSET S`, `[S -> T]`, `S \X T` or `[a : S]`, which a checker may keep without enumerating.
    pub(crate) fn draw_lazy_set(&self, choices: &mut Choices<'_>) -> Type {
        let [first, second] = [0, 1].map(|_| self.draw_type(choices, 0));
        Type::set(match choices.below(6) {
            0 | 1 => Type::set(first),
            2 | 3 => Type::function(first, second),
            4 => Type::Tuple([first, second].into()),
            _ => Type::record(FIELDS.into_iter().map(Name::from).zip([first, second])),
        })
    }

    /// A variant type with two tags, one of which carries `payload`.
    pub(super) fn draw_variant(&self, choices: &mut Choices<'_>, payload: &Type) -> Type {
        let (place, other) = (choices.below(2), self.draw_type(choices, 0));
        Type::Variant(Row::new([(TAGS[place].into(), payload.clone()), (TAGS[1 - place].into(), other)], None))
    }
}

/// Draws the options of a printing style. Each is left at its default half of the time.
fn draw_style(choices: &mut Choices<'_>) -> BTreeMap<String, String> {
    let mut options = BTreeMap::new();
    for (key, values) in Style::OPTIONS {
        let value = choices.below(2 * values.len()).checked_sub(values.len()).map(|index| values[index]);
        options.extend(value.map(|value| (key.into(), value.into())));
    }
    options
}
