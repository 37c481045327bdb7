//! A case: what the checkers are given, and what is claimed of it.

mod capabilities;
mod claim;
mod cost;
mod kinds;
mod options;
mod variant;
pub(crate) mod violation;
mod written;

use std::sync::Arc;

pub(crate) use claim::Claim;
use itertools::Itertools;
pub use options::{OptionKey, Options, Switch};
use tlafuzz_interpreter::{Budget, Model, NoPrediction, Prediction};
use tlafuzz_tla::print::{Spelling, Style};
use tlafuzz_tla::syntax::{Entry, Expr, Name, Names, Op, Spec, Unit};
use tlafuzz_tla::types;
pub(crate) use variant::{EquivalentVariant, difference};
use violation::Broken;
pub use violation::{BROKEN_RULE, LanguageRule, RuleViolation};
pub(crate) use written::Written;

pub(crate) const ROOT_MODULE: &str = "FuzzInput";

/// Modules and their configuration. It displays as a case file.
#[derive(Clone, Debug)]
pub struct Case {
    pub(crate) spec: Spec,
    /// The name of the technique that made it.
    pub(crate) technique: Option<&'static str>,
    pub(crate) claim: Option<Arc<dyn Claim>>,
    /// Whether it is valid TLA+ by construction.
    pub(crate) is_generated: bool,
    /// Whether it has, by construction, every annotation that a type checker needs.
    pub(crate) is_typed: bool,
    pub(crate) variant: Option<Box<EquivalentVariant>>,
    pub(crate) remarks: Vec<String>,
    /// The entries of the configuration that the reader left out.
    pub(crate) left_out: Vec<String>,
    pub(crate) written: Option<Written>,
    pub(crate) options: Options,
    /// The witness that each `CHOOSE` is taken to pick. See [`Budget::witness`].
    pub(crate) witness: Option<usize>,
}

impl Case {
    pub(crate) fn plain(spec: Spec) -> Case {
        Case {
            spec,
            technique: None,
            claim: None,
            is_generated: false,
            is_typed: false,
            variant: None,
            remarks: Vec::new(),
            left_out: Vec::new(),
            written: None,
            options: Options::new(),
            witness: None,
        }
    }

    /// This case with an edited specification. The claim and the equivalent variant were about the original, and go.
    pub(crate) fn derive(&self, spec: Spec) -> Case {
        Case {
            technique: self.technique,
            is_generated: self.is_generated,
            options: self.options.clone(),
            ..Case::plain(spec)
        }
    }

    /// Its modules and configuration, as a tree. That type may change in any release.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// What the reader left out or assumed, such as a property that is not judged.
    pub fn remarks(&self) -> &[String] {
        &self.remarks
    }

    /// The number of nodes in its terms.
    pub fn size(&self) -> usize {
        self.spec.roots().into_iter().map(Expr::size).sum()
    }

    /// How the checkers are to be run: the keys of the header that have a dot, such as `apalache.length`.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The options, for changing them.
    pub fn options_mut(&mut self) -> &mut Options {
        &mut self.options
    }

    /// The case with the type annotations that it lacks, as far as they can be inferred.
    pub fn annotated(&self) -> Case {
        let explicit =
            (!self.is_typed && !BROKEN_RULE.is_in(&self.options)).then(|| types::made_explicit(&self.spec)).flatten();
        explicit.map_or_else(|| self.clone(), |spec| self.derive(spec))
    }

    /// Whether some module extends or instantiates the one with this name.
    pub fn uses_module(&self, name: &str) -> bool {
        self.spec.uses_module(name)
    }

    /// Each use of an operator that a library defines, as `Module!Name`.
    pub fn library_calls(&self) -> Vec<String> {
        let used = if self.spec.libraries.is_empty() { Vec::new() } else { self.spec.used_names() };
        let home = |name: &Name| {
            let defines = |unit: &Unit| matches!(unit, Unit::Def(def) if def.name == *name && !def.is_local);
            self.spec.libraries.iter().rfind(|library| library.units.iter().any(defines))
        };
        used.into_iter().filter_map(|name| Some(format!("{}!{name}", home(name)?.name))).collect()
    }

    /// The same case with its libraries copied under other names, so that the checker evaluates their definitions.
    pub fn with_libraries_copied(&self) -> Option<Case> {
        let mut spec = Some(&self.spec).filter(|spec| !spec.libraries.is_empty())?.clone();
        spec.copy_libraries();
        Some(self.derive(spec))
    }

    /// Apalache's type for each constant, variable and definition of the root, or why there are none.
    pub fn types(&self) -> Result<Vec<(String, String)>, String> {
        match types::infer(&self.spec) {
            Ok(types) => Ok(types.iter().map(|(name, ty)| (name.to_string(), ty.to_string())).collect()),
            Err(untyped) => Err(self.spec.place(untyped.origin).into_iter().chain([untyped.reason]).join(": ")),
        }
    }

    /// The name of the root module, and so of its file and its configuration's.
    pub fn name(&self) -> &str {
        &self.spec.root().name
    }

    /// The name and text of each file that a checker reads.
    pub fn files(&self) -> Vec<(String, String)> {
        let broken = Broken::of(&self.spec, &self.options);
        let spec = broken.as_ref().map_or(&self.spec, |broken| &broken.spec);
        let modules = spec.modules.iter().map(|module| (format!("{}.tla", module.name), self.style().print(module)));
        modules.chain([(format!("{}.cfg", self.name()), self.style().print_config(&spec.config))]).collect()
    }

    /// The names of the variables, in the order of a [`State`](tlafuzz_interpreter::State).
    pub fn variables(&self) -> Vec<&str> {
        Names::new(&self.spec).variables().iter().map(|declared| declared.param.name.as_str()).collect()
    }

    /// Whether deadlock is an error. The configuration file does not say, since old builds of TLC cannot read that.
    pub fn checks_deadlock(&self) -> bool {
        self.spec.config.check_deadlock
    }

    /// Whether the configuration has this `INVARIANT`.
    pub fn has_invariant(&self, name: &str) -> bool {
        self.spec.config.invariants.iter().any(|invariant| invariant == name)
    }

    /// The names of the root's constants that take no arguments, in alphabetical order.
    pub fn constants(&self) -> Vec<&str> {
        let names = Names::new(&self.spec);
        let is_constant = |entry: &Entry<'_>| matches!(entry, Entry::Parameter { is_variable: false, declared, .. } if declared.param.arity == 0);
        names.all(0).filter(|(_, entry)| is_constant(entry)).map(|(name, _)| name.as_str()).sorted().collect()
    }

    /// The same case without its `PROPERTY` entries, if it has any.
    pub fn without_properties(&self) -> Option<Case> {
        (!self.spec.config.properties.is_empty()).then(|| {
            let mut case = self.clone();
            case.spec.config.properties.clear();
            case.written.iter_mut().for_each(|written| written.config = None);
            case.variant.iter_mut().for_each(|variant| variant.spec.config.properties.clear());
            case
        })
    }

    /// Whether `SYMMETRY` or `VIEW` makes several states count as one.
    pub fn is_reduced(&self) -> bool {
        self.spec.config.is_reduced()
    }

    /// Whether all its definitions stand in the root module.
    pub fn has_one_module(&self) -> bool {
        self.spec.modules.len() == 1 && !self.spec.root().units.iter().any(|unit| matches!(unit, Unit::Module(_)))
    }

    /// Whether it was read from a module with no header.
    pub fn is_plain(&self) -> bool {
        self.technique.is_none() && !self.is_generated && self.variant.is_none()
    }

    /// Whether tlafuzz made the modules, and so vouches that they are valid TLA+.
    pub fn is_generated(&self) -> bool {
        self.is_generated
    }

    /// Runs the interpreter.
    pub fn predict(&self) -> Result<Prediction, NoPrediction> {
        let budget = if self.variant.is_some() { EquivalentVariant::BUDGET } else { Budget::GENERAL };
        Prediction::of(&self.spec, Budget { witness: self.witness, ..budget })
    }

    /// Some legal answers for a case whose answer depends on what `CHOOSE` picks, each with the case that assumes its
    /// choices. A checker that gives one of them is right, and one that gives none may be right too.
    pub fn legal_answers(&self) -> impl Iterator<Item = (Case, Prediction)> {
        const WITNESSES: usize = 3;
        let choosing = (0..WITNESSES).map(|index| Case { witness: Some(index), ..self.clone() });
        choosing.map_while(|case| case.predict().ok().map(|prediction| (case, prediction)))
    }

    /// The case as a transition system.
    pub fn model(&self) -> Result<Model<'_>, NoPrediction> {
        Model::new(&self.spec, Budget { witness: self.witness, ..Budget::GENERAL })
            .map_err(|fault| NoPrediction::new(&self.spec, &fault))
    }

    /// Says how a prediction contradicts what the technique knows. If it does, tlafuzz is wrong, not a checker.
    pub fn check_claim(&self, prediction: &Prediction) -> Result<(), String> {
        self.variant.iter().try_for_each(|variant| variant.check(&self.spec, prediction))?;
        self.claim.as_ref().map_or(Ok(()), |claim| claim.check(prediction))
    }

    /// A message with the counterexample, if making this case showed a rule of the rule module to be unsound.
    pub fn unsound_rule(&self) -> Option<&str> {
        let of_variant = self.variant.as_ref().and_then(|variant| variant.unsound_rule.as_deref());
        of_variant.or_else(|| self.claim.as_ref()?.unsound_rule())
    }

    /// Whether the technique made this case small on purpose, so that slow checkers can run it.
    pub fn is_light(&self) -> bool {
        self.claim.as_ref().is_some_and(|claim| claim.is_light())
    }

    /// How many expressions it holds, if it is a batch of them.
    pub fn expressions(&self) -> usize {
        self.claim.as_ref().map_or(0, |claim| claim.expressions())
    }

    pub(crate) fn style(&self) -> Style {
        // The configuration replaces an operator under its own name, and not behind that of an instance.
        let replaces_standard =
            self.spec.config.overrides.iter().any(|entry| Op::spelled(&entry.name).next().is_some());
        let is_kept = |(key, _): &(String, String)| key != Spelling::Qualified.key();
        match replaces_standard {
            true => Style::of(&self.options.clone().into_iter().filter(is_kept).collect()),
            false => Style::of(&self.options),
        }
    }
}
