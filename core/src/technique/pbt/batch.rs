//! Many expressions in one run. Each is computed twice, since checkers take different paths for constants and
//! for variables: in `Init` from constants, and in `Next` from variables that hold the same values.

use std::sync::Arc;

use itertools::Itertools;
use tlafuzz_interpreter::{Prediction, State, Value, Verdict};
use tlafuzz_tla::syntax::{
    Category, Config, Constant, Declaration, Def, Expr, Name, Op, Override, Param, Replacement, Spec, Type, Unit,
    simplest,
};

use super::FIRST_OF_KIND;
use crate::case::Claim;
use crate::generate::{Choices, Definitions, Known, Sections, Swarm, Terms, cast};
use crate::technique::{Decoded, Header, assemble, unchanged};
use crate::transform::define::Bench;

// The sections after the common ones.
const SIZE: usize = FIRST_OF_KIND;
const FIRST_OPERAND: usize = SIZE + 1;
pub(super) const FIRST_EXPRESSION: usize = FIRST_OPERAND + OPERANDS;

const OPERANDS: usize = 6;
pub(super) const MAX_EXPRESSIONS: usize = 480;

/// The most expressions in a portable batch. A symbolic checker is slow on each, and one known defect spoils the run.
const MAX_PORTABLE: usize = 40;

/// How many of the first expressions lend their sub-terms to the others. A value that is rarely made, such as a lazy set
/// in some state, then meets many operators in one run.
pub(super) const LENDERS: usize = 8;

/// The most nodes in a sub-term that is lent.
const MAX_LENT_SIZE: usize = 24;

/// How many results one variable holds, as a tuple.
const GROUP: usize = 10;

/// How the names of an expression's definitions start: on constants, on variables, and on parameters. The number that
/// follows counts its section from the first expression's.
pub(super) const STEMS: [&str; 3] = ["C", "V", "E"];

/// A constant that is a model value.
const NIL: Name = Name::new_inline("Nil");

const KEY: &str = "expressions";

/// The claim that each of this many expressions has the same value both times.
#[derive(Debug)]
pub(in crate::technique) struct Batch(pub(in crate::technique) usize);

impl Claim for Batch {
    fn fields(&self) -> Vec<(&'static str, String)> {
        vec![(KEY, self.0.to_string())]
    }

    fn check(&self, prediction: &Prediction) -> Result<(), String> {
        match (prediction.verdict(), prediction.distinct_states()) {
            (Verdict::Pass, Some(1)) => Ok(()),
            _ => Err(format!("a batch has one state, but the interpreter gives a {prediction}")),
        }
    }

    fn expressions(&self) -> usize {
        self.0
    }
}

pub(in crate::technique) fn read_claim(header: Header<'_>) -> Result<Option<Arc<dyn Claim>>, String> {
    let count = header(KEY).map(|count| count.parse().map_err(|_| format!("`{KEY}` is no number"))).transpose()?;
    Ok(count.map(|count| Arc::new(Batch(count)) as Arc<dyn Claim>))
}

/// A variable, and the constant term that gives it its value.
struct Operand {
    variable: Known,
    term: Expr,
    value: Value,
}

/// A term over the operands, and the number of its section.
struct Expression {
    number: usize,
    term: Expr,
    ty: Type,
}

pub(super) fn decode(sections: &Sections, mut swarm: Swarm) -> Decoded {
    let choices = &mut Choices::new(sections.get(SIZE));
    let missing = MAX_EXPRESSIONS / 4 - choices.within(0..=MAX_EXPRESSIONS / 4);
    swarm.is_wide = choices.chance(1, 6) && !swarm.is_portable() && swarm.allows(Op::Range);
    let operands = (0..OPERANDS).map(|index| operand(index, sections.get(FIRST_OPERAND + index), &swarm)).collect_vec();
    let variables = operands.iter().map(|operand| operand.variable.clone()).collect_vec();
    let state: [State; 1] = [operands.iter().map(|operand| operand.value.clone()).collect()];
    let mut bench = Bench::with_library(&variables, &swarm);
    let count = match () {
        () if swarm.is_portable() => MAX_PORTABLE - missing % (MAX_PORTABLE / 4 + 1),
        () if swarm.is_wide => (MAX_EXPRESSIONS - missing) / 3,
        () => MAX_EXPRESSIONS - missing,
    };
    let numbered = (0..count).map(|number| (number, sections.get(FIRST_EXPRESSION + number)));
    let (mut expressions, mut lent): (Vec<Expression>, Vec<Known>) = Default::default();
    for (number, bytes) in numbered.unique_by(|(_, bytes)| *bytes) {
        let scope = match lent.len() {
            kinds @ 1.. if number >= LENDERS && number % 2 == 1 => {
                vec![
                    variables[0].clone(),
                    variables[1 + number / 2 % (OPERANDS - 1)].clone(),
                    lent[number / 2 % kinds].clone(),
                ]
            }
            _ => variables.clone(),
        };
        let terms = Terms::new(bytes, &swarm, &scope);
        let mut terms = if number < LENDERS && !swarm.is_portable() { terms.lending(number) } else { terms };
        let ty = match terms.choices.below(4) {
            0 => terms.any_type(),
            1 => terms.choices.pick(&scope).ty.clone(),
            _ => Type::Bool,
        };
        let made = bench.made_defined(terms.expression(&ty, swarm.depth.max(2)), &ty, &state);
        let made = made.filter(|(term, _)| expressions.iter().all(|earlier| earlier.term != *term));
        expressions.extend(made.map(|(term, _)| Expression { number, term, ty }));
        for Known { term, ty, .. } in terms.take_lent() {
            if term.size() <= MAX_LENT_SIZE
                && is_closed(&term, &variables, &swarm)
                && bench.values(&term, &state).is_some()
            {
                lent.push(Known::local(cast(terms.fresh("t"), &ty, term), ty));
            }
        }
    }
    let claim = Some(Arc::new(Batch(expressions.len())) as Arc<dyn Claim>);
    Decoded { spec: build(&operands, &expressions, &swarm), claim, prediction: None, swarm }
}

/// Whether a term names only the operators of a library, and variables that hold no model value.
fn is_closed(term: &Expr, variables: &[Known], swarm: &Swarm) -> bool {
    term.free_names()
        .into_iter()
        .all(|name| swarm.calls(name) || variables.iter().any(|known| !known.is_model && known.name() == *name))
}

fn has_nil(swarm: &Swarm) -> bool {
    swarm.has(Category::Untyped) && swarm.has(Category::Configuration)
}

fn operand(index: usize, bytes: &[u8], swarm: &Swarm) -> Operand {
    let (mut terms, mut bench, no_state) =
        (Terms::new(bytes, swarm, &[]), Bench::with_library(&[], swarm), [State::from([])]);
    if index == 1 && has_nil(swarm) {
        let variable = Known::global(format!("var{index}"), Type::Str).holding_model_value();
        return Operand { variable, term: Expr::name(NIL), value: Value::Model(NIL) };
    }
    let ty = if index == 0 { Type::Int } else { swarm.draw_type(&mut terms.choices, 2) };
    let candidates = [terms.argument(&ty, 1), terms.literal(&ty, true), simplest(&ty, "x")];
    let defined = candidates.into_iter().find_map(|term| bench.made_defined(term, &ty, &no_state));
    let (ty, (term, values)) = defined.map_or((Type::Int, (Expr::int(0), vec![Value::Int(0)])), |made| (ty, made));
    Operand { variable: Known::global(format!("var{index}"), ty), term, value: values[0].clone() }
}

/// An expression's definitions, and the terms that compute it from constants (`closed`) and from variables (`open`).
struct Forms {
    defs: Vec<Def>,
    closed: Expr,
    open: Expr,
}

fn definition(name: String, ty: &Type, body: Expr) -> Def {
    if ty.parts().is_empty() { Def::new(name, body) } else { Def::typed(name, &[], ty, body) }
}

/// Writes an expression in both forms. `constants` has the constant term that stands for each variable.
fn forms(Expression { number, term: open, ty }: &Expression, constants: &[(Name, Expr)], is_portable: bool) -> Forms {
    let free = open.free_names();
    let (variables, values): (Vec<Name>, Vec<Expr>) =
        constants.iter().filter(|(name, _)| free.contains(&name)).cloned().unzip();
    let with = |terms: &[Expr]| {
        let mut copy = open.clone();
        copy.substitute(&mut |name, _| variables.iter().position(|var| var == name).map(|at| terms[at].clone()));
        copy
    };
    let [closed, open_name, shared] = STEMS.map(|stem| format!("{stem}{number}"));
    if is_portable {
        let mut defs = vec![definition(closed, ty, with(&values))];
        defs.extend((!variables.is_empty()).then(|| definition(open_name, ty, open.clone())));
        let [closed, open] = [&defs[0], &defs[defs.len() - 1]].map(|def| Expr::name(def.name.clone()));
        return Forms { defs, closed, open };
    }
    // Parsing is most of a large batch's time, so both forms apply one operator.
    let params = variables.iter().map(|name| Name::from(name.replace("var", "a"))).collect_vec();
    let body = with(&params.iter().cloned().map(Expr::name).collect_vec());
    let def = Def { params: params.into_iter().map(Param::plain).collect(), ..Def::new(shared.clone(), body) };
    let open = Expr::call(shared.clone(), variables.into_iter().map(Expr::name));
    Forms { defs: vec![def], closed: Expr::call(shared, values), open }
}

fn build(operands: &[Operand], expressions: &[Expression], swarm: &Swarm) -> Spec {
    let (mut defs, mut constants) = (Vec::new(), Vec::new());
    for (index, Operand { variable, term, .. }) in operands.iter().enumerate() {
        let is_inlined = variable.ty.parts().is_empty() && term.is_literal();
        defs.extend((!is_inlined).then(|| definition(format!("Const{index}"), &variable.ty, term.clone())));
        constants.push((variable.name(), if is_inlined { term.clone() } else { Expr::name(format!("Const{index}")) }));
    }
    let mut variables = operands.iter().map(|operand| operand.variable.clone()).collect_vec();
    let mut init =
        constants.iter().map(|(name, term)| Op::Eq.of([Expr::name(name.clone()), term.clone()])).collect_vec();
    let mut next = vec![unchanged(&variables)];
    for (group, members) in expressions.chunks(GROUP).enumerate() {
        let ty = Type::Tuple(members.iter().map(|member| member.ty.clone()).collect());
        let all = members.iter().map(|member| forms(member, &constants, swarm.is_portable())).collect_vec();
        // A checker works out a definition without parameters or variables before it starts.
        let closed =
            definition(format!("Closed{group}"), &ty, Op::Tuple.of(all.iter().map(|form| form.closed.clone())));
        let result = Known::global(format!("out{group}"), ty);
        init.push(Op::Eq.of([result.term.clone(), Expr::name(closed.name.clone())]));
        let open = Op::Tuple.of(all.iter().map(|form| form.open.clone()));
        // TLC leaves every function unevaluated in a term that is about to be applied.
        let is_applied = group % 2 == 1 && !swarm.is_portable() && swarm.allows(Op::Apply);
        let value = if is_applied { Op::Apply.of([Op::Tuple.of([open]), Expr::int(1)]) } else { open };
        next.push(Expr::assign(result.name(), value));
        defs.extend(all.into_iter().flat_map(|form| form.defs).chain([closed]));
        variables.push(result);
    }
    defs.extend([Def::new("Init", Op::And.of(init)), Def::new("Next", Expr::junction(Op::And, next))]);
    let mut config = Config { invariants: Vec::new(), ..Config::init_next_inv() };
    let mut declared = Definitions::default();
    if has_nil(swarm) {
        declared.units.push(Unit::Constant(Declaration::typed(NIL, Type::Str)));
        config.overrides.push(Override { name: NIL, module: None, by: Replacement::Value(Constant::Model(NIL)) });
    }
    swarm.with_its_library(assemble(&variables, declared, defs.into_iter().map(Unit::Def), config))
}
