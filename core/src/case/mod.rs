//! A case: what the checkers are given, and what is claimed of it.

mod capabilities;
mod claim;
mod cost;
mod kinds;
mod options;
mod variant;
pub(crate) mod violation;
mod written;

use std::fmt;
use std::sync::Arc;

pub(crate) use claim::Claim;
use itertools::Itertools;
pub use options::{OptionKey, Options, Switch};
use tlafuzz_interpreter::{Budget, Model, NoPrediction, Prediction};
use tlafuzz_tla::print::Style;
use tlafuzz_tla::syntax::{Expr, Names, Spec};
use tlafuzz_tla::types;
pub(crate) use variant::{EquivalentVariant, difference};
use violation::Broken;
pub use violation::{BROKEN_RULE, LanguageRule, RuleViolation};
pub(crate) use written::Written;

pub(crate) const ROOT_MODULE: &str = "FuzzInput";

/// The start of a case file's first line, which the format's version follows.
pub(crate) const HEADER: &str = "\\* tlafuzz case, format ";
pub(crate) const FORMAT: u32 = 1;

/// The header's entry for a case that has all its annotations.
pub(crate) const TYPES: (&str, &str) = ("types", "explicit");

/// The header's entry for a case that has a checksum, though its modules are not valid by construction.
pub(crate) const UNPROVEN: (&str, &str) = ("validity", "unproven");
/// The header's key for [`checksum`].
pub(crate) const CHECKSUM: &str = "checksum";

/// Of what follows a case file's header, however an editor has spaced it.
pub(crate) fn checksum(body: &str) -> String {
    format!("{:08x}", crc32fast::hash(body.split_whitespace().collect::<String>().as_bytes()))
}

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
        }
    }

    /// An edit of this case. The claim was about the original.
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

    /// The same, to change them.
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

    /// Apalache's type for each constant, variable and definition of the root, or why there are none.
    pub fn types(&self) -> Result<Vec<(String, String)>, String> {
        match types::infer(&self.spec) {
            Ok(types) => Ok(types.iter().map(|(name, own)| (name.to_string(), own.to_string())).collect()),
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
        let spec = broken.as_ref().map_or(&self.spec, |own| &own.spec);
        let modules = spec.modules.iter().map(|module| (format!("{}.tla", module.name), self.style().print(module)));
        modules.chain([(format!("{}.cfg", self.name()), spec.config.to_string())]).collect()
    }

    /// The names of the variables, in the order of a [`State`](tlafuzz_interpreter::State).
    pub fn variables(&self) -> Vec<&str> {
        Names::new(&self.spec).variables().iter().map(|declared| declared.param.name.as_str()).collect()
    }

    /// Whether a state with no successor is an error. The configuration file does not say: old builds of TLC cannot read that.
    pub fn checks_deadlock(&self) -> bool {
        self.spec.config.check_deadlock
    }

    /// Whether the configuration has this `INVARIANT`.
    pub fn has_invariant(&self, name: &str) -> bool {
        self.spec.config.invariants.iter().any(|own| own == name)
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
        self.spec.config.symmetry.is_some() || self.spec.config.view.is_some()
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
        Prediction::of(&self.spec, if self.variant.is_some() { EquivalentVariant::BUDGET } else { Budget::GENERAL })
    }

    /// The case as a transition system.
    pub fn model(&self) -> Result<Model<'_>, NoPrediction> {
        Model::new(&self.spec, Budget::GENERAL).map_err(|fault| NoPrediction::new(&self.spec, &fault))
    }

    /// Says how a prediction contradicts what the technique knows. If it does, tlafuzz is wrong, not a checker.
    pub fn check_claim(&self, prediction: &Prediction) -> Result<(), String> {
        self.variant.iter().try_for_each(|variant| variant.check(&self.spec, prediction))?;
        self.claim.as_ref().map_or(Ok(()), |claim| claim.check(prediction))
    }

    /// The rule, of a rule module, that a guard of this case has shown to be wrong, with the counterexample.
    pub fn unsound_rule(&self) -> Option<&str> {
        self.variant
            .as_ref()
            .and_then(|variant| variant.unsound_rule.as_deref())
            .or_else(|| self.claim.as_ref()?.unsound_rule())
    }

    /// Whether it is one of the few that a technique makes small for the sake of slow checkers.
    pub fn is_light(&self) -> bool {
        self.claim.as_ref().is_some_and(|claim| claim.is_light())
    }

    /// How many expressions it holds, if it is a batch of them.
    pub fn expressions(&self) -> usize {
        self.claim.as_ref().map_or(0, |claim| claim.expressions())
    }

    /// The claim, the expected outcome and the modules, for a person to read.
    pub fn describe(&self, prediction: Result<&Prediction, &NoPrediction>) -> String {
        let expected = prediction.map_or_else(|cause| format!("no prediction ({cause})"), Prediction::to_string);
        let mut fields = self.claim();
        fields.extend(self.options.iter().map(|(key, value)| ("option", format!("{key} = {value}"))));
        fields.push(("expected", self.rule_violation().map_or(expected, |violation| violation.to_string())));
        fields.extend(self.remarks.iter().map(|remark| ("note", remark.clone())));
        if !self.is_generated {
            let listed = |types: Vec<_>| types.iter().map(|(name, own)| format!("\n  {name}: {own}")).join("");
            fields.push(("types", self.types().map_or_else(|cause| format!("none ({cause})"), listed)));
        }
        let fields = fields.into_iter().map(|(key, value)| format!("{key}: {value}\n").replace(" \n", "\n"));
        fields.chain(["module:\n".into()]).chain(self.modules()).collect()
    }

    pub(crate) fn style(&self) -> Style {
        Style::of(&self.options)
    }

    /// As the checkers get them, and then the twin's.
    fn modules(&self) -> Vec<String> {
        let files = self.files().into_iter().chain(self.variant().into_iter().flat_map(|variant| variant.files()));
        files.filter(|(name, _)| name.ends_with(".tla")).map(|(_, text)| text).collect()
    }

    fn text_of(&self, spec: &Spec) -> String {
        let modules = spec.modules.iter().map(|module| self.style().print(module)).join("");
        format!("{modules}---- CONFIG {} ----\n{}====\n", spec.root().name, spec.config)
    }

    fn claim(&self) -> Vec<(&'static str, String)> {
        let of_variant = self.variant.iter().map(|variant| (EquivalentVariant::KEY, variant.rewrites.join(", ")));
        self.claim.iter().flat_map(|claim| claim.fields()).chain(of_variant).collect()
    }
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{HEADER}{FORMAT}")?;
        let technique = self.technique.map(|technique| ("technique", technique.to_string()));
        let deadlock = ("deadlock", if self.checks_deadlock() { "checked" } else { "ignored" }.to_owned());
        let mut body = self.text_of(&self.spec);
        body.extend(
            self.variant.iter().map(|variant| format!("{}{}", EquivalentVariant::MARK, self.text_of(&variant.spec))),
        );
        let types = self.is_typed.then(|| (TYPES.0, TYPES.1.to_owned()));
        let has_promise = self.is_generated || self.is_typed || self.variant.is_some() || self.claim.is_some();
        let checksum = has_promise.then(|| (CHECKSUM, checksum(&body)));
        let source = (has_promise && !self.is_generated).then(|| (UNPROVEN.0, UNPROVEN.1.to_owned()));
        for (key, value) in
            technique.into_iter().chain(self.claim()).chain([deadlock]).chain(types).chain(source).chain(checksum)
        {
            writeln!(out, "\\* {key}: {value}")?;
        }
        self.options.iter().try_for_each(|(key, value)| writeln!(out, "\\* {key}: {value}"))?;
        out.write_str(&body)
    }
}
