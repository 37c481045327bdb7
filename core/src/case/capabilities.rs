//! Decides which capabilities a case needs of a checker. In doubt it says "yes", which never gives a false finding.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tlafuzz_interpreter::{Model, Need, Operator, Prediction, Value};
use tlafuzz_tla::print::Spelling;
use tlafuzz_tla::syntax::{
    AT, Behaviour, Def, Entry, Expr, Kind, Module, Name, Names, NodeId, Op, Override, Spec, Unit, precedence_of_symbol,
    pruned,
};
use tlafuzz_tla::types;

use super::{Case, kinds};

impl Case {
    /// Whether the case needs this capability of a checker. Some capabilities show only in the prediction.
    pub fn needs(&self, need: Need, prediction: Option<&Prediction>) -> bool {
        let (spec, config) = (&self.spec, &self.spec.config);
        let has = |test: &dyn Fn(&Expr) -> bool| spec.roots().into_iter().any(|root| root.any(&test));
        let has_unit = |test: fn(&Unit) -> bool| {
            spec.units().into_iter().any(test)
                || has(&|expr| matches!(&expr.kind, Kind::Let(units, _) if units.iter().any(test)))
        };
        prediction.is_some_and(|found| found.needs.contains(&need))
            || match need {
                Need::WideIntegers => {
                    has(&|expr| matches!(expr.kind, Kind::Int(value) if i32::try_from(value).is_err()))
                }
                Need::MixedKinds => !self.is_typed && types::infer(spec).is_err(),
                Need::ComparedKinds => {
                    let may_meet = |prediction: &Prediction| {
                        // No term compares two states, but a person may know their checker to do so.
                        let counts_states = !self.is_generated || self.is_reduced();
                        prediction.needs.contains(&Need::MixedKinds) || kinds::may_meet(spec, prediction, counts_states)
                    };
                    self.needs(Need::MixedKinds, prediction) && prediction.is_none_or(may_meet)
                }
                Need::ConstantFormula => self.model().is_ok_and(|model| model.has_constant_formula()),
                Need::EmptyInit => {
                    config.behaviour != Behaviour::None
                        && prediction
                            .is_some_and(|found| found.distinct_states() == Some(0) && !found.has_false_assumption)
                }
                // A checker's version of a library may have other types than its definitions suggest.
                Need::ImplicitTypes => {
                    !(self.is_typed || (self.is_generated && spec.libraries.is_empty() && types::are_explicit(spec)))
                }
                Need::Libraries => !spec.libraries.is_empty(),
                Need::Unicode => {
                    self.style().has(Spelling::Unicode)
                        || has(&|expr| matches!(&expr.kind, Kind::Str(text) if !text.is_ascii()))
                }
                Need::AlikeStrings => prediction.is_some_and(|prediction| {
                    self.needs(Need::Unicode, None)
                        && !prediction.visits.keys().map(|class| class.iter().map(low_bytes).collect_vec()).all_unique()
                }),
                Need::LooseAssignments => {
                    !has_plain_behaviour(spec)
                        || super::violation::has_unnamed_behaviour(&self.options)
                        || self.sets_picked_from().is_none()
                }
                Need::VariableRange => self.lists(&|set| {
                    set.operator() == Some(Op::Range) && !set.children().into_iter().all(Expr::is_literal)
                }),
                Need::LazySets => {
                    self.lists(&|set| matches!(set.operator(), Some(Op::FunctionSet | Op::Nat | Op::Int)))
                        || calls_filter_of_functions(spec)
                }
                Need::GuardedArithmetic => has(&is_guarded_arithmetic),
                Need::Recursion => has_unit(|unit| {
                    matches!(unit, Unit::Recursive(_)) || matches!(unit, Unit::Def(def) if def.is_function)
                }),
                Need::Instances => has_unit(|unit| matches!(unit, Unit::Instance(_))),
                Need::Constants => !config.overrides.is_empty(),
                Need::ReplacedOperator => config.overrides.iter().any(|entry| replaces_operator(spec, entry)),
                Need::ReplacedInModule => config.overrides.iter().any(|entry| entry.module.is_some()),
                Need::ReplacedLiteral => config.overrides.iter().any(|entry| replaces_literal(spec, entry)),
                Need::Constraints => config.has_constraints(),
                Need::Reductions => self.is_reduced(),
                Need::Properties => !config.properties.is_empty(),
                Need::Fairness
                | Need::TemporalBinders
                | Need::TemporalForms
                | Need::LargeNormalForm
                | Need::ConstantOperand => {
                    let read = |model: Model<'_>| {
                        model.read_properties().map_or(true, |()| model.take_needs().contains(&need))
                    };
                    prediction.is_none() && !config.properties.is_empty() && self.model().map_or(true, read)
                }
                Need::Tableau => {
                    !config.properties.is_empty() && self.model().map_or(true, |model| model.may_need_tableau())
                }
                Need::Escapes => has(
                    &|expr| matches!(&expr.kind, Kind::Str(text) if text.contains(['"', '\\', '\n', '\t', '\r', '\x0c'])),
                ),
                Need::NestedLeadsTo => !config.properties.is_empty() && has(&|expr| may_nest_leads_to(spec, expr)),
                Need::TemporalLeadsTo => has(&|expr| {
                    expr.operands_of(Op::LeadsTo).is_some_and(|sides| sides.iter().any(|side| spec.is_temporal(side)))
                }),
                Need::OperatorArgument => has_operator_argument(spec),
                Need::TemporalArgument => has_temporal_argument(spec),
                Need::SpecificationArgument => has_specification_argument(spec),
                Need::OldValueInOperator => has_unit(
                    |unit| matches!(unit, Unit::Def(def) if !def.params.is_empty() && def.body.free_names().contains(&&AT.into())),
                ),
                Need::DefinedSymbols => {
                    has_unit(|unit| unit.name().is_some_and(|name| precedence_of_symbol(name).is_some()))
                }
                Need::LocalDefinitions => has_unit(|unit| matches!(unit, Unit::Def(def) if def.is_local)),
                Need::Labels => has(&|expr| matches!(expr.kind, Kind::Label(..))),
                Need::References => self.style().has(Spelling::References),
                Need::Module(module) => spec.uses_module(module.name()),
                Need::Operator(Operator(op)) => has(&|expr| expr.operator() == Some(op)),
                // The rest show only in the prediction.
                _ => false,
            }
    }

    fn sets_picked_from(&self) -> Option<FxHashSet<NodeId>> {
        self.model().ok()?.sets_picked_from()
    }

    /// Whether a checker must list the elements of a set that passes the test, other than to pick a variable's value.
    fn lists(&self, is_wanted: &dyn Fn(&Expr) -> bool) -> bool {
        let mut listed = Vec::new();
        self.spec.roots().into_iter().for_each(|root| collect_listed(root, false, is_wanted, &mut listed));
        let picked = (!listed.is_empty()).then(|| self.sets_picked_from()).flatten().unwrap_or_default();
        // A formula that is checked is negated, and then no longer picks.
        let checked = self.spec.config.invariants.iter().chain(&self.spec.config.properties);
        let is_checked = |set: &Expr| {
            checked.clone().any(|name| self.spec.reaches(&Expr::name(name.clone()), &|node| node.id() == set.id()))
        };
        listed.iter().any(|set| !picked.contains(&set.id()) || is_checked(set))
    }
}

/// Whether a library's operator, such as `Injection`, gives a part of a set of functions. One that only asks whether
/// that part is empty does not count, since a checker's own version of it need not list the set.
fn calls_filter_of_functions(spec: &Spec) -> bool {
    let is_filter = |expr: &Expr| {
        expr.operator() == Some(Op::Filter) && expr.children().iter().any(|set| set.operator() == Some(Op::FunctionSet))
    };
    let has_filter = |libraries: &[Arc<Module>]| {
        libraries.iter().flat_map(|library| &library.units).flat_map(Unit::roots).any(|root| root.any(&is_filter))
    };
    if !has_filter(&spec.libraries) {
        return false;
    }
    let mut libraries = spec.libraries.clone();
    for library in &mut libraries {
        Arc::make_mut(library)
            .units
            .retain(|unit| !matches!(unit, Unit::Def(def) if def.body.operator() == Some(Op::Neq)));
    }
    has_filter(&pruned(&libraries, spec.used_names()))
}

fn replaces_operator(spec: &Spec, entry: &Override) -> bool {
    spec.units().into_iter().any(|unit| match unit {
        Unit::Def(def) => def.name == entry.name && !def.params.is_empty(),
        Unit::Constant(declared) => declared.param.name == entry.name && declared.param.arity > 0,
        _ => false,
    })
}

fn replaces_literal(spec: &Spec, entry: &Override) -> bool {
    let is_it = |def: &&Def| def.name == entry.name && matches!(def.body.kind, Kind::Int(_) | Kind::Str(_));
    entry.module.is_some() && spec.definitions().iter().any(is_it)
}

fn has_operator_argument(spec: &Spec) -> bool {
    let with_parameters = spec.definitions().into_iter().filter(|def| !def.params.is_empty());
    let operators: FxHashSet<&Name> = with_parameters.map(|def| &def.name).collect();
    let is_operator = |mut expr: &Expr| {
        while let Kind::Member(_, _, member) = &expr.kind {
            expr = member;
        }
        match &expr.kind {
            Kind::Call(name, args) => args.is_empty() && operators.contains(name),
            // The definition of `FunAsSeq` passes one to `MkSeq`.
            kind => matches!(kind, Kind::Lambda(..) | Kind::Op(Op::FunAsSeq, _)),
        }
    };
    let takes_one = |unit: &Unit| matches!(unit, Unit::Def(def) if def.params.iter().any(|param| param.arity > 0));
    spec.roots().into_iter().any(|root| root.any(&is_operator))
        || spec.libraries.iter().flat_map(|library| &library.units).any(takes_one)
}

fn has_temporal_argument(spec: &Spec) -> bool {
    let temporal = spec.definitions().into_iter().filter(|def| spec.is_temporal(&def.body));
    let formulas: FxHashSet<&Name> = temporal.map(|def| &def.name).collect();
    let is_temporal =
        |term: &Expr| spec.is_temporal(term) || term.free_names().iter().any(|name| formulas.contains(name));
    let passes_one = |expr: &Expr| {
        matches!(expr.kind, Kind::Call(..) | Kind::Member(..)) && expr.children().into_iter().any(is_temporal)
    };
    spec.roots().into_iter().any(|root| root.any(&passes_one))
}

/// Whether a `~>` has another in an operand, or is an argument, which the callee may put in one.
fn may_nest_leads_to(spec: &Spec, expr: &Expr) -> bool {
    let leads_to = |part: &Expr| spec.reaches(part, &|inner| inner.operator() == Some(Op::LeadsTo));
    (expr.operator() == Some(Op::LeadsTo) || has_argument(expr)) && expr.children().into_iter().any(leads_to)
}

/// Whether a call, or an instance on the way to it, has an argument.
fn has_argument(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Call(_, args) => !args.is_empty(),
        Kind::Member(_, args, member) => !args.is_empty() || has_argument(member),
        _ => false,
    }
}

fn has_specification_argument(spec: &Spec) -> bool {
    let Behaviour::Specification(name) = &spec.config.behaviour else { return false };
    spec.reaches(&Expr::name(name.clone()), &|expr| has_argument(expr) && spec.is_temporal(expr))
}

/// Collects the wanted sets that are used for more than a membership test.
fn collect_listed<'e>(expr: &'e Expr, is_tested: bool, is_wanted: &dyn Fn(&Expr) -> bool, listed: &mut Vec<&'e Expr>) {
    listed.extend(Some(expr).filter(|set| !is_tested && is_wanted(set)));
    for (index, child) in expr.children().into_iter().enumerate() {
        let is_infinite = matches!(child.operator(), Some(Op::Nat | Op::Int));
        let is_child_tested = match (expr.operator(), index) {
            (Some(Op::In | Op::NotIn), 1) => true,
            (Some(Op::SubsetEq | Op::Intersect | Op::SetMinus), 1) => is_infinite,
            (Some(Op::Cardinality), _) => child.operator() == Some(Op::Range),
            (Some(Op::Powerset | Op::RecordSet), _) | (Some(Op::FunctionSet), 1) => is_tested && is_infinite,
            _ => false,
        };
        collect_listed(child, is_child_tested, is_wanted, listed);
    }
}

fn is_guarded_arithmetic(expr: &Expr) -> bool {
    let is_positive = |operand: &Expr| matches!(operand.kind, Kind::Int(1..));
    matches!(&expr.kind, Kind::Op(Op::Div | Op::Mod | Op::Power, operands) if !is_positive(&operands[1]))
}

/// Whether the behaviour is given by `INIT` and `NEXT`, or literally as `Init /\ [][Next]_v` with named operators.
fn has_plain_behaviour(spec: &Spec) -> bool {
    let is_name = |expr: &Expr| matches!(&expr.kind, Kind::Call(_, args) if args.is_empty());
    match &spec.config.behaviour {
        Behaviour::Specification(name)
            if let Some(Entry::Def { def, .. }) = Names::new(spec).get(0, name)
                && let Some([init, always]) = def.body.operands_of(Op::And)
                && let Some([step]) = always.operands_of(Op::Always)
                && let Some([next, _]) = step.operands_of(Op::OrStutter) =>
        {
            is_name(init) && is_name(next)
        }
        other => matches!(other, Behaviour::InitNext(..)),
    }
}

/// A value in whose strings each character is cut down to its low byte.
fn low_bytes(value: &Value) -> Value {
    match value {
        Value::Str(text) => Value::Str(text.encode_utf16().map(|unit| char::from(unit as u8)).collect()),
        Value::Set(members) => Value::set(members.iter().map(low_bytes)),
        Value::Function(pairs) => Value::function(pairs.iter().map(|(at, result)| (low_bytes(at), low_bytes(result)))),
        _ => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use tlafuzz_interpreter::Need;

    use crate::{Case, Files};

    #[test]
    fn a_library_that_filters_a_set_of_functions_needs_it_listed() {
        let module = "---- MODULE Maps ----\nOnto(S, T) == {f \\in [S -> T] : {f[k] : k \\in S} = T}\n\
            Both(S, T) == Onto(S, T) \\cup Onto(T, S)\nHasOnto(S, T) == Onto(S, T) # {}\n====";
        let library = |name: &str| (name == "Maps.tla").then(|| module.as_bytes().to_vec());
        for (operator, is_listed) in [("Onto", true), ("Both", true), ("HasOnto", false)] {
            let text = format!(
                "---- MODULE M ----\nEXTENDS Maps\nVARIABLE x\nInit == x = {operator}({{1}}, {{2}})\nNext == UNCHANGED x\n===="
            );
            let case = Case::read_written(text.as_bytes(), None, Files { beside: &|_| None, library: &library });
            assert_eq!(case.unwrap().needs(Need::LazySets, None), is_listed, "{operator}");
        }
    }

    #[test]
    fn a_range_that_an_action_picks_from_is_listed_where_that_action_is_only_tested() {
        for (next, checked, is_listed) in [
            ("Pick", "", false),
            ("Pick", "PROPERTY Steps", true),
            ("x' = 1 /\\ ~Pick", "", true),
            ("Pick /\\ ~Pick", "", true),
        ] {
            let text = format!(
                "---- MODULE M ----\nEXTENDS Integers\nVARIABLE x\nInit == x = 0\nPick == \\E k \\in 0..x : x' = k\n\
                 Next == {next}\nSteps == [][Next]_x\n====\n---- CONFIG M ----\nINIT Init NEXT Next {checked}\n===="
            );
            let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
            assert_eq!(case.needs(Need::VariableRange, None), is_listed, "{text}");
        }
    }

    #[test]
    fn only_a_property_about_what_recurs_needs_no_tableau() {
        for (property, is_needed) in [
            ("[]<>x", false),
            ("[]<>x => <>[](~x) \\/ SF_x(Next)", false),
            ("<>x", true),
            ("x ~> ~x", true),
            ("x => []<>x", true),
            ("[]<>(x /\\ <>(~x))", true),
        ] {
            let text = format!(
                "---- MODULE M ----\nVARIABLE x\nNext == x' = ~x\nSpec == x = TRUE /\\ [][Next]_x /\\ WF_x(Next)\n\
                 Prop == {property}\n====\n---- CONFIG M ----\nSPECIFICATION Spec PROPERTY Prop\n===="
            );
            let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
            assert_eq!(case.needs(Need::Tableau, None), is_needed, "{property}");
        }
    }

    #[test]
    fn a_function_that_calls_itself_leaves_the_assignments_plain() {
        for (last, is_loose) in [("x", false), ("x'", true)] {
            let text = format!(
                "---- MODULE M ----\nVARIABLE x\nInit == x = 0\n\
                 Next == x' = (LET f[k \\in {{0, 1}}] == IF k = 1 THEN f[0] ELSE {last} IN f[1])\n===="
            );
            let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
            assert_eq!(case.needs(Need::LooseAssignments, None), is_loose, "{text}");
        }
    }

    #[test]
    fn an_unused_definition_may_read_only_what_is_assigned() {
        for (init, next, is_loose) in [
            ("x = 0", "x' = (LET k == x IN 1)", false),
            ("x = 0", "x' = 1 /\\ (LET k == x' IN 1) = 1", false),
            ("x = 0", "x' = (LET k == x' IN 1)", true),
            ("x = 0", "LET k == x' IN x' = 1", true),
            ("x = (LET k == x IN 1)", "x' = 1", true),
        ] {
            let text = format!("---- MODULE M ----\nVARIABLE x\nInit == {init}\nNext == {next}\n====");
            let case = Case::read(text.as_bytes(), None, &|_| None).unwrap();
            assert_eq!(case.needs(Need::LooseAssignments, None), is_loose, "{text}");
        }
    }
}
