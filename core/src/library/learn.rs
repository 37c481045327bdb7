//! Learns what each operator of a library takes: from its annotation, by inference, or by trying values on it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;
use tlafuzz_interpreter::literal;
use tlafuzz_tla::syntax::{Def, Expr, Module, Name, Op, Param, Type, Unit, pruned};
use tlafuzz_tla::{parse, types};

use super::laws;
use super::operands::{lambda, operand};
use super::representation::Writer;
use super::trial::Trial;

/// How many random calls are tried for a signature that inference gave, and for one that is only a guess.
const SAMPLES: u64 = 40;
const SAMPLES_OF_GUESS: u64 = 6;

/// The most guesses at the signature of one operator.
const MAX_GUESSES: usize = 400;

/// The types of an operator's operands, and of its result if that is known.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Signature {
    pub(crate) operands: Vec<Type>,
    pub(crate) result: Option<Type>,
}

/// An operator of which calls can be generated.
#[derive(Clone, Debug)]
pub(crate) struct Operator {
    pub(crate) name: Name,
    form: Form,
    /// The kinds of operands for which its definition has a value. There is at least one.
    pub(crate) signatures: Vec<Signature>,
    /// Its signature in a symbolic checker, if that has it.
    pub(crate) portable: Option<Signature>,
    pub(crate) is_overridden: bool,
}

#[derive(Clone, Copy, Debug)]
enum Form {
    Call,
    /// A function definition, whose one operand is its argument.
    Application,
    /// A row of the operator table.
    Row(Op),
}

/// What has been learned of one library.
pub(crate) struct LibraryModule {
    pub(crate) name: Name,
    /// The library, last, and those that it uses. There are none for a standard module.
    pub(crate) modules: Vec<Arc<Module>>,
    pub(crate) operators: Vec<Operator>,
    /// The other operators, each with whether it is overridden and why it is not called.
    pub(crate) left_out: Vec<(Name, bool, String)>,
}

impl Operator {
    /// An operator of a standard module.
    pub(crate) fn of_row(op: Op) -> Operator {
        let signature =
            Signature { operands: op.signature().operands.clone(), result: Some(op.signature().result.clone()) };
        Operator {
            name: op.spelling().into(),
            form: Form::Row(op),
            signatures: vec![signature],
            portable: None,
            is_overridden: true,
        }
    }

    pub(crate) fn call(&self, args: Vec<Expr>) -> Expr {
        match self.form {
            Form::Call => Expr::call(self.name.clone(), args),
            Form::Application => Op::Apply.of([Expr::name(self.name.clone())].into_iter().chain(args)),
            Form::Row(op) => op.of(args),
        }
    }

    /// Whether each of some random calls with these operand types has a value.
    fn samples<'s>(&'s self, types: &'s [Type], count: u64, trial: &'s mut Trial) -> impl Iterator<Item = bool> + 's {
        (0..count).map(move |seed| {
            let mut writer = Writer::new(seed);
            let mut rng = writer.rng.fork();
            let arg = |ty: &Type| match ty.substitute(&mut |_| Type::Int) {
                Type::Operator(operands, result) => lambda(&operands, &result, &mut || writer.fresh(), &mut rng),
                ty => literal(&operand(&ty, &mut rng), None),
            };
            trial.values(&self.call(types.iter().map(arg).collect()), self.is_overridden).is_some()
        })
    }
}

impl Signature {
    fn of(ty: &Type, form: Form) -> Signature {
        let (operands, result) = match (ty.with_closed_rows(), form) {
            (Type::Operator(operands, result), _) => (operands.to_vec(), (*result).clone()),
            (Type::Function(domain, range), Form::Application) => (vec![(*domain).clone()], (*range).clone()),
            (plain, _) => (Vec::new(), plain),
        };
        Signature { operands, result: Some(result) }
    }

    /// The signature with sequences in the place of its functions, if it has some that could be.
    fn on_sequences(&self) -> Option<Signature> {
        let domains = self
            .operands
            .iter()
            .filter_map(|ty| if let Type::Function(domain, _) = ty { Some(&**domain) } else { None });
        let domains = domains.collect_vec();
        let narrowed = |ty: &Type| match ty
            .substitute(&mut |id| if domains.contains(&&Type::Variable(id)) { Type::Int } else { Type::Variable(id) })
        {
            Type::Function(domain, range) if *domain == Type::Int => Type::Seq(range),
            other => other,
        };
        let operands = self.operands.iter().map(narrowed).collect_vec();
        (operands != self.operands).then(|| Signature { operands, result: self.result.as_ref().map(narrowed) })
    }

    /// The signature with strings in the place of its sequences, if it has some.
    fn on_strings(&self) -> Option<Signature> {
        let string = |ty: &Type| match ty {
            Type::Seq(_) => Type::Str,
            Type::Set(element) if matches!(**element, Type::Seq(_)) => Type::set(Type::Str),
            other => other.clone(),
        };
        let operands = self.operands.iter().map(string).collect_vec();
        (operands != self.operands).then_some(Signature { operands, result: None })
    }
}

/// The types that a parameter may have, where inference fails.
fn guesses(param: &Param) -> Vec<Type> {
    let (numbers, set) = (Type::seq(Type::Int), Type::set(Type::Int));
    let graph = |edge| Type::record([("node".into(), set.clone()), ("edge".into(), Type::set(edge))]);
    match param.arity {
        0 => vec![
            numbers.clone(),
            Type::Int,
            set.clone(),
            Type::function(Type::Int, Type::Int),
            Type::seq(numbers.clone()),
            Type::set(numbers),
            graph(Type::Tuple([Type::Int, Type::Int].into())),
            graph(set.clone()),
        ],
        arity => [Type::Int, Type::Bool].map(|result| Type::operator(vec![Type::Int; arity], result)).into(),
    }
}

impl LibraryModule {
    /// Studies a library. The other arguments are the fields of the same names in its sources.
    pub(super) fn learn(
        name: &str,
        files: &BTreeMap<String, String>,
        overridden: &BTreeSet<String>,
        portable: &BTreeMap<String, String>,
    ) -> LibraryModule {
        let text =
            |file: &str| files.get(file).map(String::as_str).or_else(|| laws::text_of(file.strip_suffix(".tla")?));
        let mut learned =
            LibraryModule { name: name.into(), modules: Vec::new(), operators: Vec::new(), left_out: Vec::new() };
        let is_overridden = |operator: &str| overridden.contains(&format!("{name}!{operator}"));
        match parse::read_library(name, &|file| text(file).map(Vec::from)) {
            Ok(library) => {
                let is_its_own = |(_, cause): &(Name, String)| cause.contains(&format!(" of module {name}:"));
                let left_out = library.left_out.into_iter().filter(is_its_own);
                learned.left_out =
                    left_out.map(|(operator, cause)| (operator.clone(), is_overridden(&operator), cause)).collect();
                learned.modules = library.modules;
            }
            Err(cause) => learned.left_out.push((Name::default(), false, cause.to_string())),
        }
        let library = learned.modules.last().cloned();
        for unit in library.iter().flat_map(|library| &library.units) {
            let Unit::Def(def @ Def { is_local: false, .. }) = unit else { continue };
            let used = pruned(&learned.modules, vec![&def.name]).pop();
            let is_behind_it = |unit: &Unit| matches!(unit, Unit::Def(other) if (other.is_local || other.name == def.name) && is_overridden(&other.name));
            let form = if def.is_function { Form::Application } else { Form::Call };
            let portable = portable.get(&format!("{name}!{}", def.name)).and_then(|ty| ty.parse().ok());
            let mut operator = Operator {
                name: def.name.clone(),
                form,
                signatures: Vec::new(),
                portable: portable.map(|ty| Signature::of(&ty, form)),
                is_overridden: used.is_some_and(|used| used.units.iter().any(is_behind_it))
                    || laws::text_of(name).is_some(),
            };
            match learned.signatures(&operator, def) {
                Ok(signatures) => {
                    operator.signatures = signatures;
                    learned.operators.push(operator);
                }
                Err(cause) => learned.left_out.push((operator.name, operator.is_overridden, cause)),
            }
        }
        learned
    }

    fn signatures(&self, operator: &Operator, def: &Def) -> Result<Vec<Signature>, String> {
        let used = def.body.free_names();
        if let Some(ignored) = def.params.iter().find(|param| !used.contains(&&param.name)) {
            return Err(format!("its definition ignores {}, and so does not say what that may be", ignored.name));
        }
        let mut trial = Trial::new(&self.modules, vec![&def.name]);
        let args = def.params.iter().map(|param| Expr::name(param.name.clone()));
        let probe = Def { params: def.params.clone(), ..Def::new("Probe_", Expr::call(def.name.clone(), args)) };
        let inferred = types::infer(trial.with(probe)).ok().and_then(|mut types| types.pop());
        let mut signatures = Vec::from_iter(inferred.map(|(_, ty)| Signature::of(&ty, operator.form)));
        if let Some(narrow) = signatures.first().filter(|_| def.annotation.is_none()).and_then(Signature::on_sequences)
        {
            // `DOMAIN s` and `s[i]` would do for any function, so only the names tell that a sequence is meant.
            let mut names = [&self.name, &def.name].into_iter().chain(def.params.iter().map(|param| &param.name));
            signatures.truncate(usize::from(!names.any(|name| name.to_lowercase().contains("seq"))));
            signatures.push(narrow);
        }
        signatures.retain(|signature| operator.samples(&signature.operands, SAMPLES, &mut trial).contains(&true));
        if signatures.is_empty() && def.annotation.is_none() {
            let all = def.params.iter().map(guesses).multi_cartesian_product().take(MAX_GUESSES);
            let mut best = (0, Vec::new());
            for operands in all {
                let score =
                    operator.samples(&operands, SAMPLES_OF_GUESS, &mut trial).filter(|has_value| *has_value).count();
                best = if score > best.0 { (score, operands) } else { best };
                if best.0 as u64 == SAMPLES_OF_GUESS {
                    break;
                }
            }
            signatures.extend((best.0 > 0 && !def.is_function).then_some(Signature { operands: best.1, result: None }));
        }
        // A string is a sequence only to a definition that never looks at one of its items.
        let on_strings = signatures.last().filter(|_| def.annotation.is_none()).and_then(Signature::on_strings);
        let mut takes_all = |signature: &Signature| {
            operator
                .samples(&signature.operands, SAMPLES / 2, &mut trial)
                .filter(|has_value| !has_value)
                .nth(3)
                .is_none()
        };
        signatures.extend(on_strings.filter(|signature| takes_all(signature)));
        match signatures.is_empty() {
            true => Err("its definition has no small value for any operands that were tried".into()),
            false => Ok(signatures),
        }
    }
}
