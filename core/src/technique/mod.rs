//! The ways of making a case from bytes. Nothing outside this folder depends on which one made a case.

mod breed;
#[cfg(test)]
mod census;
mod gbt;
mod ill_formed;
mod layers;
mod library;
mod modes;
mod mt;
mod offspring;
mod pbt;
mod renewal;
mod restate;
mod silly;
mod spoil;
mod syntax;
mod temporal;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;
pub use pbt::Contexts;
use tlafuzz_interpreter::{Budget, Cause, NoPrediction, Prediction};
use tlafuzz_tla::syntax::{Config, Declaration, Def, Expr, Module, Op, Spec, Type, Unit};

use crate::case::{Case, Claim, EquivalentVariant, ROOT_MODULE};
use crate::generate::{Choices, Definitions, Dialect, Known, Sections, Swarm, finish};
use crate::settings::{CaseKind, Settings};

/// What a technique makes of an input, before it becomes a [`Case`].
struct Decoded {
    spec: Spec,
    claim: Option<Arc<dyn Claim>>,
    /// The prediction, if making the specification defined has already given one.
    prediction: Option<Prediction>,
    swarm: Swarm,
}

impl Decoded {
    /// The case with another form of its specification, if there is one and it has a prediction.
    fn restated(self, spec: Option<Spec>, budget: Budget) -> Decoded {
        match spec.map(|spec| (Prediction::of(&spec, budget), spec)) {
            Some((Ok(prediction), spec)) => Decoded { spec, prediction: Some(prediction), ..self },
            // The case is interpreted again, and the contradiction stops the run.
            Some((Err(cause), spec)) if cause.is_contradiction() => Decoded { spec, prediction: None, ..self },
            _ => self,
        }
    }
}

/// Looks up a key of a case file's header.
pub(crate) type Header<'h> = &'h dyn Fn(&str) -> Option<&'h str>;

/// What each technique implements. [`Technique`] is the public handle to one.
trait Method: Sync {
    fn name(&self) -> &'static str;

    fn kinds(&self) -> &'static [CaseKind] {
        &[CaseKind::Module]
    }

    fn split(&self, input: &[u8], settings: &Settings) -> Sections;

    /// The sections that a mutation may change. No later one has an effect on the case.
    fn sections_in_use(&self, sections: &Sections, settings: &Settings) -> Range<usize>;

    /// The sections that each hold one of many independent parts, such as the expressions of a batch.
    fn parts(&self, _sections: &Sections, _settings: &Settings) -> Vec<usize> {
        Vec::new()
    }

    /// Replaces every part: most by a mutant of a `credited` one, and the rest at random. Some other sections change.
    fn renew_parts(&self, sections: &mut Sections, credited: &[usize], rng: &mut Rng, settings: &Settings) {
        let (parts, in_use) = (self.parts(sections, settings), self.sections_in_use(sections, settings));
        renewal::renew_each(sections, (parts, in_use), credited, rng);
    }

    /// See [`Technique::with_rare_contexts`]. `None` if the input is no batch.
    fn with_rare_contexts(
        &self,
        _input: &[u8],
        _contexts: &mut Contexts,
        _rng: &mut Rng,
        _settings: &Settings,
    ) -> Option<Vec<u8>> {
        None
    }

    /// The part that a definition comes from, given the letters of its name and the number that follows them.
    fn part_defining(&self, _stem: &str, _number: usize, _settings: &Settings) -> Option<usize> {
        None
    }

    /// The section that chooses the dialect, unless portable cases have shapes that the others seldom do.
    fn dialect_section(&self, _settings: &Settings) -> Option<usize> {
        Some(pbt::SWARM)
    }

    /// Adjusts a new input or a mutant as a last step, for example to renew the section that is under test.
    fn refresh(&self, _sections: &mut Sections, _rng: &mut Rng, _settings: &Settings) {}

    fn decode(&self, sections: &Sections, settings: &Settings) -> Decoded;

    /// An equivalent variant of the finished specification, if the technique makes one.
    fn variant(&self, _decoded: &Decoded, _sections: &Sections, _settings: &Settings) -> Option<EquivalentVariant> {
        None
    }

    /// See [`Technique::adopt`].
    fn adopt(&self, _case: &mut Case, _seed: u64, _settings: &Settings) {}

    /// Reads the claim from a case file's header. Returns `None` if the header makes no claim.
    fn read_claim(&self, _header: Header<'_>) -> Result<Option<Arc<dyn Claim>>, String> {
        Ok(None)
    }
}

/// A way of making cases, and the name of its fuzz target.
#[derive(Clone, Copy)]
pub struct Technique(&'static dyn Method);

impl Technique {
    /// Graph-based testing.
    pub const GBT: Technique = Technique(&gbt::Gbt { is_guarded: false });
    /// Graph-based testing with guards that are always true on the edges, and never true on decoys.
    pub const GUARDED_GBT: Technique = Technique(&gbt::Gbt { is_guarded: true });
    /// Free-form modules, and batches of expressions.
    pub const PBT: Technique = Technique(&pbt::Pbt);
    /// Small systems with cycles and fairness, each with a temporal property.
    pub const TEMPORAL: Technique = Technique(&temporal::Temporal);
    /// A module, and a rewrite of it that means the same.
    pub const MT: Technique = Technique(&mt::Mt);
    /// A module that violates one rule of the language.
    pub const ILL_FORMED: Technique = Technique(&ill_formed::IllFormed);
    /// Calls of a library's operators, each held to its definition.
    pub const LIBRARY: Technique = Technique(&library::LibraryCalls);
    /// A small model, to be run in one of the many ways that a checker has.
    pub const MODES: Technique = Technique(&modes::Modes);
    /// Legal text in unusual spellings.
    pub const SYNTAX: Technique = Technique(&syntax::Syntax);
    /// A tiny module with a term to which TLA+ may give no value.
    pub const SILLY: Technique = Technique(&silly::Silly);

    /// Every technique.
    pub const ALL: &[Technique] = &[
        Technique::GBT,
        Technique::GUARDED_GBT,
        Technique::PBT,
        Technique::TEMPORAL,
        Technique::MT,
        Technique::ILL_FORMED,
        Technique::LIBRARY,
        Technique::MODES,
        Technique::SYNTAX,
        Technique::SILLY,
    ];

    /// Its share of the time in a run of all techniques, on checkers that take this dialect. The shares follow where
    /// real defects have lain: in TLC's modes and values, and in the passes that Apalache makes before its search.
    pub fn share(self, dialect: Dialect) -> u32 {
        let shares: &[(Technique, u32)] = match dialect {
            Dialect::Full => &[
                (Technique::MODES, 5),
                (Technique::PBT, 4),
                (Technique::TEMPORAL, 3),
                (Technique::LIBRARY, 3),
                (Technique::SILLY, 2),
            ],
            Dialect::Portable => &[
                (Technique::SYNTAX, 5),
                (Technique::PBT, 4),
                (Technique::MODES, 4),
                (Technique::TEMPORAL, 2),
                (Technique::LIBRARY, 2),
            ],
        };
        shares.iter().find(|(technique, _)| *technique == self).map_or(1, |(_, share)| *share)
    }

    /// The name of the fuzz target.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// Fails if the settings ask for a kind of case that it does not make.
    pub fn accepts(self, settings: &Settings) -> Result<(), String> {
        match settings.kind.filter(|kind| !self.0.kinds().contains(kind)) {
            Some(kind) => Err(format!("{self} makes no case of the kind `{}`", format!("{kind:?}").to_lowercase())),
            None => Ok(()),
        }
    }

    /// The case that any bytes stand for, and what a checker must report for it. `settings` must be valid.
    ///
    /// Only the modules that keep an undefined term on purpose, or that `mt` makes large, have no prediction.
    /// For a case with a rule violation, the prediction is that of the module without the violation.
    pub fn decode(self, input: &[u8], settings: &Settings) -> (Case, Result<Prediction, NoPrediction>) {
        let sections = self.0.split(input, settings);
        let mut decoded = self.0.decode(&sections, settings);
        // A batch that is not portable is too large for a type checker, and annotations would only slow the parser.
        let is_batch = decoded.claim.as_ref().is_some_and(|claim| claim.expressions() > 0);
        let wants_types = decoded.swarm.is_portable() || (!is_batch && decoded.spec.libraries.is_empty());
        let is_typed = finish(&mut decoded.spec, wants_types);
        let case = Case {
            technique: Some(self.name()),
            variant: self.0.variant(&decoded, &sections, settings).map(Box::new),
            claim: decoded.claim,
            is_generated: true,
            is_typed,
            options: decoded.swarm.options,
            ..Case::plain(decoded.spec)
        };
        let expected = decoded.prediction.map_or_else(|| case.predict(), Ok).map_err(|cause| {
            // Each term of a case with a claim has had a value in isolation, so an undefined one is our defect.
            if case.claim.is_none() || cause.is_past_budget() || cause.is_contradiction() {
                return cause;
            }
            let what = format!("every term of the case was made defined, but the interpreter says: {cause}");
            NoPrediction::new(&case.spec, &Cause::Contradiction(what).overall())
        });
        (case, expected)
    }

    /// Adds to a plain module what this technique tests. Only `mt` adds anything: a variant that `seed` picks.
    pub fn adopt(self, case: &mut Case, seed: u64, settings: &Settings) {
        self.0.adopt(case, seed, settings);
    }

    /// Whether an input keeps to the portable dialect, and so tests less of a checker that takes the full one.
    pub fn is_needlessly_portable(self, input: &[u8], settings: &Settings) -> bool {
        let swarm = |section| Swarm::draw(self.0.split(input, settings).get(section), settings);
        self.0.dialect_section(settings).is_some_and(|section| swarm(section).is_portable())
    }

    /// An input in which every section is random.
    pub fn random_input(self, seed: u64, settings: &Settings) -> Vec<u8> {
        let (mut sections, mut rng) = (self.0.split(&[], settings), Rng::with_seed(seed));
        sections.randomise(&mut rng);
        self.0.refresh(&mut sections, &mut rng, settings);
        sections.to_bytes()
    }

    /// Mutates one section of an input. The technique may renew others. A mutant of TLA+ text is unrelated to it.
    pub fn mutate(self, input: &[u8], seed: u64, settings: &Settings) -> Vec<u8> {
        let mut rng = Rng::with_seed(seed);
        let mut sections = self.0.split(input, settings);
        sections.mutate(rng.usize(self.0.sections_in_use(&sections, settings)), &mut rng);
        self.0.refresh(&mut sections, &mut rng, settings);
        sections.to_bytes()
    }

    /// The first input, with a run of sections from the second.
    pub fn cross_over(self, first: &[u8], second: &[u8], seed: u64, settings: &Settings) -> Vec<u8> {
        let (mut sections, mut rng) = (self.0.split(first, settings), Rng::with_seed(seed));
        let in_use = self.0.sections_in_use(&sections, settings);
        let start = rng.usize(in_use.clone());
        sections.copy_from(&self.0.split(second, settings), start..rng.usize(start + 1..=in_use.end));
        self.0.refresh(&mut sections, &mut rng, settings);
        sections.to_bytes()
    }

    pub(crate) fn read_claim(self, header: Header<'_>) -> Result<Option<Arc<dyn Claim>>, String> {
        self.0.read_claim(header)
    }
}

impl Case {
    /// Whether this technique made the case, or the one that it was derived from.
    pub fn is_made_by(&self, technique: Technique) -> bool {
        self.technique == Some(technique.name())
    }

    /// Whether it was made around a silly term. It is then small whatever that term comes to.
    pub fn is_silly(&self) -> bool {
        self.is_generated && self.is_made_by(Technique::SILLY)
    }
}

/// Draws the names and types of a module's data variables.
fn draw_variables(choices: &mut Choices<'_>, swarm: &Swarm, settings: &Settings) -> Vec<Known> {
    let count = choices.within(1..=settings.max_variables + 1).min(settings.max_variables);
    (0..count).map(|index| Known::global(format!("var{index}"), swarm.draw_type(choices, 2))).collect()
}

/// A specification whose root module has the declarations of `variables`, then the `needed` definitions, then `units`.
fn assemble(variables: &[Known], needed: Definitions, units: impl Iterator<Item = Unit>, config: Config) -> Spec {
    let declared = variables.iter().map(|known| Unit::Variable(Declaration::typed(known.name(), known.ty.clone())));
    let root = Module::new(ROOT_MODULE, declared.chain(needed.units).chain(units).collect());
    Spec::new([root].into_iter().chain(needed.modules).collect(), config)
}

/// Changes the body of a definition in the root module.
fn edit(spec: &mut Spec, name: &str, change: impl FnOnce(Expr) -> Expr) {
    let mut units = spec.modules[0].units.iter_mut();
    if let Some(Unit::Def(def)) = units.find(|unit| unit.name().is_some_and(|defined| defined == name)) {
        def.body = change(std::mem::replace(&mut def.body, Expr::bool(true)));
    }
}

fn number(number: usize) -> Expr {
    Expr::int(number as i64)
}

fn unchanged(variables: &[Known]) -> Expr {
    Expr::unchanged(&variables.iter().map(Known::name).collect_vec())
}

/// `name == <<x, y>>`, with its type.
fn tuple_definition(name: &str, variables: &[Known]) -> Def {
    let ty = Type::Tuple(variables.iter().map(|known| known.ty.clone()).collect());
    Def::typed(name, &[], &ty, Op::Tuple.of(variables.iter().map(|known| known.term.clone())))
}

impl FromStr for Technique {
    type Err = String;

    fn from_str(name: &str) -> Result<Technique, String> {
        let found = Technique::ALL.iter().copied().find(|technique| technique.name() == name);
        found.ok_or_else(|| {
            format!("there is no technique `{name}`: choose from {}", Technique::ALL.iter().format(", "))
        })
    }
}

impl PartialEq for Technique {
    fn eq(&self, other: &Technique) -> bool {
        self.name() == other.name()
    }
}

impl fmt::Display for Technique {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl fmt::Debug for Technique {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
