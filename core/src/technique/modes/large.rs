//! A model of thousands of states, so that a checker's tables, queues and files must grow and spill to disk.
//!
//! Its terms are few and plain, since they are evaluated in every state.

use fastrand::Rng;
use tlafuzz_tla::parse;
use tlafuzz_tla::syntax::{Behaviour, Config, Declaration, Def, Expr, Module, Op, Param, Spec, Type, Unit};

use crate::case::ROOT_MODULE;
use crate::generate::cast;

/// The numbers of states, just past some powers of two. A long trace or a property takes only the first two.
const SIZES: [usize; 5] = [1_030, 2_050, 4_100, 8_200, 16_400];

/// Each has the first values of `n`, and two sets of its next values. `Size` is the number of its values.
const GRAPHS: [[&str; 3]; 5] = [
    ["{0}", "{(n + 1) % Size}", "{n - (n % 7)}"],
    ["{0}", "{(2 * n + 1) % Size, (2 * n + 2) % Size}", r"{n \div 3}"],
    ["{0, 1}", "{(3 * n + k) % Size : k \\in 0..2}", "{Size - 1 - n}"],
    ["{0}", "IF n = 0 THEN 1..(Size - 1) ELSE {}", r"{n \div 2}"],
    [r"0..(Size \div 2)", "{Size - 1 - n}", r"{n \div 2}"],
];

/// The index of the graph whose traces have as many states as it has.
const CHAIN: usize = 0;

/// What `data` holds in each state. Most of these take thousands of values.
const DATA: [&str; 6] =
    ["n % 3", "ToString(n)", "{n, 1}", "[a |-> n % 5, b |-> <<-n>>]", "n..(n + 1)", "[k \\in {n, 0} |-> k % 2]"];

const PROPERTIES: [&str; 5] = [
    "[]<>(n = 0)",
    "<>[](n /= Target)",
    "(n = Target) ~> (n < Target)",
    "[](n = Target => <>(n /= Target))",
    "[][n' = Target => n = 0]_vars",
];

const FAIRNESS: [&str; 3] = ["WF_vars(Next)", "SF_vars(Back)", r"WF_vars(Forth) /\ WF_vars(Back)"];

fn term(text: &str) -> Expr {
    parse::term(text).unwrap_or_else(|cause| panic!("`{text}`: {cause}"))
}

pub(super) fn draw(rng: &mut Rng) -> Spec {
    let (graph, has_property) = (rng.usize(..GRAPHS.len()), rng.u8(..3) == 0);
    let sizes = if graph == CHAIN || has_property { &SIZES[..2] } else { &SIZES };
    let size = sizes[rng.usize(..sizes.len())] + rng.usize(..300);
    let (is_violated, [first, forth, back]) = (rng.u8(..3) == 0, GRAPHS[graph].map(term));
    let target = if is_violated || has_property { size - 1 - rng.usize(..size / 2) } else { size };
    let mut pick = |texts: &[&str]| term(texts[rng.usize(..texts.len())]);
    let step = |successors| Op::And.of([Op::In.of([term("n'"), successors]), term("data' = Data'")]);
    let init = Op::And.of([Op::In.of([Expr::name("n"), first]), term("data = Data")]);
    let mut defs = vec![
        Def::new("Size", Expr::int(size as i64)),
        Def::new("Target", Expr::int(target as i64)),
        Def::new("Data", pick(&DATA)),
        // The cast says that the module has no types.
        Def::new("Init", cast("untyped".into(), &Type::Bool, init)),
        Def::new("Forth", step(forth)),
        Def::new("Back", step(back)),
        Def::new("Next", term(r"Forth \/ Back")),
    ];
    let mut config = Config::init_next_inv();
    if has_property {
        defs.extend([
            Def::new("vars", term("<<n, data>>")),
            Def::new("Spec", Op::And.of([Expr::name("Init"), term("[][Next]_vars"), pick(&FAIRNESS)])),
            Def::new("Prop", pick(&PROPERTIES)),
        ]);
        (config.behaviour, config.properties) = (Behaviour::Specification("Spec".into()), vec!["Prop".into()]);
        config.invariants.clear();
    } else {
        defs.push(Def::new("Inv", term("n /= Target")));
    }
    let declared = |name| Unit::Variable(Declaration { param: Param::plain(name), annotation: None });
    let units = ["n", "data"].map(declared).into_iter().chain(defs.into_iter().map(Unit::Def));
    Spec::new(vec![Module::new(ROOT_MODULE, units.collect())], config)
}
