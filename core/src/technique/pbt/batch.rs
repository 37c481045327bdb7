//! Many expressions in one run. Each is computed twice, since checkers take different paths for constants and
//! for variables: in `Init` from constants, and in `Next` from variables that hold the same values.

use std::sync::Arc;

use itertools::Itertools;
use tlafuzz_interpreter::{Prediction, Verdict};
use tlafuzz_tla::syntax::{
    Config, Constant, Declaration, Def, Expr, Name, Op, Override, Param, Replacement, Spec, Type, Unit,
};

use super::maker::{Expression, FIRST_EXPRESSION, Maker, NIL, Operand, has_nil};
use crate::case::Claim;
use crate::generate::{Definitions, Known, Sections, Swarm};
use crate::technique::{Decoded, Header, assemble, unchanged};

/// How many results one variable holds, as a tuple.
const GROUP: usize = 10;

/// How the names of an expression's definitions start: on constants, on variables, and on parameters. The number that
/// follows counts its section from the first expression's.
pub(super) const STEMS: [&str; 3] = ["C", "V", "E"];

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

pub(super) fn decode(sections: &Sections, swarm: Swarm) -> Decoded {
    let mut maker = Maker::new(sections, swarm);
    let numbered = (0..maker.count).map(|number| (number, sections.get(FIRST_EXPRESSION + number)));
    let mut expressions: Vec<Expression> = Vec::new();
    for (number, section) in numbered.unique_by(|(_, section)| *section) {
        let made = maker.make(number, section);
        expressions.extend(made.filter(|new| expressions.iter().all(|earlier| earlier.term != new.term)));
    }
    let claim = Some(Arc::new(Batch(expressions.len())) as Arc<dyn Claim>);
    Decoded { spec: build(&maker.operands, &expressions, &maker.swarm), claim, prediction: None, swarm: maker.swarm }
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
