//! Turns the options of a case into the files and the command lines of Apalache's runs.

use itertools::Itertools;
use tlafuzz_core::{Case, Need, Prediction, Verdict};
use tlafuzz_interpreter::{State, Value, literal};
use tlafuzz_tla::print::one_line;
use tlafuzz_tla::syntax::{Behaviour, Config, Replacement, Type};

use super::{ApalacheSettings, printed};
use crate::job::Job;
use crate::judge::bounded::has_behaviour;
use crate::options::keys::{APALACHE_MODE, ApalacheMode};
use crate::options::{ENCODING, LENGTH, sufficient_length};

pub(super) const OUT: &str = "out";

/// The most counterexamples that `--max-error` asks for.
pub(super) const MAX_ERRORS: usize = 3;

/// The search length for a case with no prediction and no length option. It is Apalache's default.
const DEFAULT_LENGTH: usize = 10;

/// The most states that a formula lists.
const MAX_LISTED: usize = 12;

/// The largest bound that `Gen` is given. The solver's work grows with a power of it.
const MAX_GENERATED: usize = 4;

/// One way of running Apalache on one case.
pub(super) struct Plan {
    /// The case's mode, if that can be used for it.
    pub(super) mode: Option<ApalacheMode>,
    /// A run that writes the module which is then checked.
    pub(super) conversion: Option<Vec<String>>,
    pub(super) job: Job,
    /// The most steps from an initial state of the case that the run covers.
    pub(super) length: usize,
}

/// What a mode changes in a run.
#[derive(Default)]
struct Change {
    /// Definitions for a module that extends the case.
    definitions: String,
    flags: Vec<String>,
}

/// The states of a case, for writing them as terms.
struct Listing<'l> {
    prediction: &'l Prediction,
    variables: Vec<(&'l str, Type)>,
}

impl<'l> Listing<'l> {
    fn new(case: &'l Case, prediction: &'l Prediction) -> Option<Listing<'l>> {
        let types = case.types().ok()?;
        let typed = |name: &'l str| Some((name, types.iter().find(|(other, _)| other == name)?.1.parse().ok()?));
        Some(Listing { prediction, variables: case.variables().into_iter().map(typed).collect::<Option<_>>()? })
    }

    /// The chosen states as a disjunction, in which `owner` stands before the name of each variable.
    fn formula(&self, owner: &str, is_chosen: impl Fn(&State, usize) -> bool) -> Option<String> {
        let states = self.prediction.states().filter(|(state, depth)| is_chosen(state, *depth)).collect_vec();
        let equation = |((name, ty), value): (&(&str, Type), &Value)| {
            // A model value is a free name, and Apalache has no term for one.
            let term = Some(literal(value, Some(ty))).filter(|term| term.free_names().is_empty())?;
            Some(format!("{owner}{name} = ({})", one_line(&term)))
        };
        let conjunction = |(state, _): &(&State, usize)| {
            Some(format!(
                "({})",
                self.variables.iter().zip(state.iter()).map(equation).collect::<Option<Vec<_>>>()?.join(" /\\ ")
            ))
        };
        (1..=MAX_LISTED).contains(&states.len()).then_some(())?;
        Some(states.iter().map(conjunction).collect::<Option<Vec<_>>>()?.join("\n  \\/ "))
    }
}

/// Edits the configuration for a mode, and says what else changes. `None` if the mode cannot check this case.
fn change(mode: ApalacheMode, case: &Case, length: usize, config: &mut Config) -> Option<Change> {
    if mode == ApalacheMode::Printed {
        // Apalache prints its own versions of a library's definitions, and of none that `[M]` could name.
        return (!case.needs(Need::Libraries, None) && !case.needs(Need::ReplacedInModule, None)).then(Change::default);
    }
    let prediction = case.predict().ok().filter(|prediction| prediction.states().len() > 0)?;
    let is_safety = !case.needs(Need::Properties, None) && !case.variables().is_empty();
    let with = |definitions: String, flags: &[&str]| {
        Some(Change { definitions, flags: flags.iter().map(|flag| (*flag).into()).collect() })
    };
    let steps = prediction.steps_to(Verdict::Counterexample);
    match mode {
        ApalacheMode::ViaJson | ApalacheMode::ViaTla => Some(Change::default()),
        ApalacheMode::Offline => with(String::new(), &["--algo=offline"]),
        // Without a test of either kind, Apalache cannot tell that every behaviour ends early.
        ApalacheMode::KeepDisabled
            if case.checks_deadlock() || has_behaviour(&case.model().ok()?, &prediction, length).ok()? =>
        {
            with(String::new(), &["--discard-disabled=false"])
        }
        ApalacheMode::InvariantAfter => with(String::new(), &["--tuning-options=search.invariant.mode=after"]),
        ApalacheMode::Cinit => {
            let mut equations = Vec::new();
            config.overrides.retain(|entry| match &entry.by {
                Replacement::Value(value)
                    if case.spec().model_values().is_empty() && case.constants().contains(&entry.name.as_str()) =>
                {
                    equations.push(format!("{} = {value}", entry.name));
                    false
                }
                _ => true,
            });
            equations.first()?;
            with(format!("CInit_ == {}", equations.join(" /\\ ")), &["--cinit=CInit_"])
        }
        _ if !is_safety => None,
        ApalacheMode::TrueProperty => {
            config.properties.push("Holds_".into());
            with(format!("Holds_ == <>({0} = {0})", case.variables()[0]), &[])
        }
        ApalacheMode::Simulate => with(String::new(), &["--max-run=3"]),
        ApalacheMode::MaxError if steps == Some(length) => {
            let view = case.variables().iter().map(|name| format!("{name} |-> {name}")).join(", ");
            with(format!("View_ == [{view}]"), &["--view=View_", &format!("--max-error={MAX_ERRORS}")])
        }
        ApalacheMode::ActionInvariant if steps != Some(0) && !config.invariants.is_empty() => {
            let holds = std::mem::replace(&mut config.invariants, vec!["Inv_".into()]).join(" /\\ ");
            with(format!("Inv_ == ({holds})'"), &[])
        }
        ApalacheMode::TraceInvariant if steps == Some(length) => {
            let (listing, model) = (Listing::new(case, &prediction)?, case.model().ok()?);
            let is_violating =
                |state: &State, depth| depth == length && model.violated_by(state).is_ok_and(|names| !names.is_empty());
            let fields = listing.variables.iter().map(|(name, ty)| format!("{name}: {ty}")).join(", ");
            let is_last = listing.formula("trace_[Len(trace_)].", is_violating)?;
            config.invariants = vec!["Inv_".into()];
            with(format!("\\* @type: Seq({{ {fields} }}) => Bool;\nInv_(trace_) == ~({is_last})"), &[])
        }
        ApalacheMode::Inductive if prediction.steps_to(Verdict::Deadlock).is_none() => {
            let Behaviour::InitNext(init, _) = &mut config.behaviour else { return None };
            let before = length.checked_sub(1)?;
            *init = "Init_".into();
            with(format!("Init_ == {}", Listing::new(case, &prediction)?.formula("", |_, depth| depth == before)?), &[])
        }
        ApalacheMode::Generated => {
            let Behaviour::InitNext(init, _) = &mut config.behaviour else { return None };
            let initial = prediction.states().take_while(|(_, depth)| *depth == 0).collect_vec();
            let generated = |(slot, name): (usize, &str)| {
                let bound = initial.iter().map(|(state, _)| widest(&state[slot])).max()?;
                (bound <= MAX_GENERATED).then(|| format!("{name} = Gen({})", bound.max(1)))
            };
            let values = case.variables().into_iter().enumerate().map(generated).collect::<Option<Vec<_>>>()?;
            let tested = std::mem::replace(init, "Init_".into());
            with(format!("Init_ == {} /\\ {tested}", values.join(" /\\ ")), &[])
        }
        _ => None,
    }
}

/// The most elements of a set or a function within a value.
fn widest(value: &Value) -> usize {
    match value {
        Value::Set(members) => members.iter().map(widest).fold(members.len(), usize::max),
        Value::Function(pairs) => {
            pairs.iter().flat_map(|(at, result)| [at, result]).map(widest).fold(pairs.len(), usize::max)
        }
        _ => 0,
    }
}

impl Plan {
    pub(super) fn new(case: &Case, settings: &ApalacheSettings) -> Plan {
        let sufficient = case.predict().ok().map(|prediction| sufficient_length(case, &prediction));
        let length = LENGTH.get(case.options()).into_iter().chain(sufficient).min().unwrap_or(DEFAULT_LENGTH);
        let mut config = case.spec().config.clone();
        let changed =
            APALACHE_MODE.get(case.options()).and_then(|mode| Some((mode, change(mode, case, length, &mut config)?)));
        let (mode, Change { definitions, flags }) =
            changed.map_or_else(Default::default, |(mode, change)| (Some(mode), change));
        if mode == Some(ApalacheMode::Printed) {
            let (output, module) = (format!("--output={}", printed::FILE), format!("{}.tla", case.name()));
            let args = vec!["parse".into(), output, format!("--out-dir={OUT}"), module];
            return Plan { mode, conversion: None, job: Job { files: case.file_bytes(), args }, length };
        }
        let mut files = if case.is_written() { case.file_bytes() } else { case.annotated().file_bytes() };
        let root = format!("{}{}", case.name(), if definitions.is_empty() { "" } else { "_Run" });
        let mut input = format!("{root}.tla");
        if !definitions.is_empty() {
            let signs = [
                ("-", "Integers"),
                ("Len(", "Sequences"),
                (":>", "TLC"),
                ("Variant(", "Variants"),
                ("Gen(", "Apalache"),
            ];
            let used = signs.into_iter().filter(|(sign, _)| definitions.contains(sign)).map(|(_, module)| module);
            let extended = [case.name()].into_iter().chain(used).join(", ");
            files.push((
                input.clone(),
                format!("---- MODULE {root} ----\nEXTENDS {extended}\n{definitions}\n====\n").into(),
            ));
            files.push((format!("{root}.cfg"), config.to_string().into()));
        } else if let Some(ir) = (settings.takes_ir && mode.is_none()).then(|| case.typed_ir().ok()).flatten() {
            input = format!("{root}.json");
            files.push((input.clone(), ir.into()));
        }
        let converted = match mode {
            Some(ApalacheMode::ViaJson) => Some("Converted.json"),
            Some(ApalacheMode::ViaTla) => Some("Converted.tla"),
            _ => None,
        };
        let conversion = converted.map(|file| {
            vec![
                "typecheck".into(),
                format!("--output={file}"),
                format!("--out-dir={OUT}"),
                std::mem::replace(&mut input, file.into()),
            ]
        });

        let is_inductive = mode == Some(ApalacheMode::Inductive);
        let command = if mode == Some(ApalacheMode::Simulate) { "simulate" } else { "check" };
        let mut args = vec![
            command.into(),
            format!("--config={root}.cfg"),
            format!("--length={}", if is_inductive { 1 } else { length }),
        ];
        args.extend(["--output-traces".into(), format!("--out-dir={OUT}")]);
        args.extend((!case.checks_deadlock() || is_inductive).then(|| "--no-deadlock".into()));
        args.extend(ENCODING.get(case.options()).map(|encoding| format!("--smt-encoding={encoding}")));
        args.extend(flags.into_iter().chain(settings.args.iter().cloned()).chain([input]));
        Plan { mode, conversion, job: Job { files, args }, length }
    }
}
