//! Silly terms: an operator on operands that it may not take, inside a term that uses its value in one way or another.

use std::sync::LazyLock;

use tlafuzz_tla::parse;
use tlafuzz_tla::syntax::{Category, Expr, Fresh, Name, Op, Syntax, Type};

use crate::generate::{Choices, Swarm};

/// The holes of a template.
const HOLES: [Name; 2] = [Name::new_inline("p"), Name::new_inline("q")];

/// A constant that stands for a model value.
pub(super) const MODEL: &str = "model";

// The operands, by their kind. Each is of another class in TLC. None is large, so that no use of it takes long.
const NUMBERS: &str = "0; 1; 2; -1";
const TRUTHS: &str = "TRUE; FALSE";
const ATOMS: &str = r#""a"; ""; "ab"; model"#;
const SEQUENCES: &str = r#"<<>>; <<1>>; <<1, 2>>; <<1, "a">>; <<<<1>>>>; <<{1}>>; [k \in 1..2 |-> k]; 1 :> 1; "ab""#;
const FUNCTIONS: &str = r#"[a |-> 1]; [a |-> [a |-> 1]]; [a |-> {1}]; 0 :> 1; 0 :> TRUE; "a" :> 1; model :> 1; <<1>>;
    [k \in {0, 2} |-> 1]; [k \in {1} |-> {k}]; [k \in {1} |-> [a |-> k]]; [k \in {} |-> 1]; [k, l \in {1} |-> k];
    [k \in Nat |-> k]; [[k \in Nat |-> <<k>>] EXCEPT ![1] = 0]; [k \in 0..1 |-> 1 \div k]"#;
const SETS: &str = r#"{}; {1}; 1..2; {"a"}; {model}; {1, "a"}; {1, model}; {{1}}; {<<1>>}; {<<1, 1>>}; {[a |-> 1]}; BOOLEAN;
    SUBSET {1}; [{1} -> {1}]; [a : {1}]; {1} \X {1}; UNION {{1}}; {k \in {1} : TRUE};
    Nat; Int; STRING; SUBSET Nat; UNION {Nat}; {Nat}; Seq({1}); Seq({}); [{1} -> Nat]; [Nat -> {1}]; [a : Nat]; Nat \X {1};
    {k \in Nat : k < 2}; Nat \ {1}; Nat \cup {-1}; Nat \cap Int; {k \in {0} : k}"#;

/// Terms that have no value. Some fail at once, and some only when a checker lists or compares what it has made of them.
const FAILURES: &str = r#"1 \div 0; 1 % 0; 0 ^ 0; 2 ^ (-1); 2147483647 + 1; 46341 * 46341; 2 ^ 31; -((-2147483647) - 1);
    (-2147483647) - 2; Head(<<>>); Tail(<<>>); <<1>>[2]; [a |-> 1].b; SubSeq(<<1>>, 0, 2); CHOOSE k \in {} : TRUE;
    CHOOSE k : k = 1; \E k : k = 1; CASE FALSE -> 0; Assert(FALSE, "a"); SUBSET 1; UNION {1}; [1 -> {1}]; [a : 1]; 1 \X {1};
    SelectSeq(<<0>>, LAMBDA k : k)"#;

/// The operators that bind a name, or have a syntax of their own.
const FORMS: &str = r"{p, q}; <<p, q>>; [a |-> p]; [a : p]; [a : p, b : q]; [p -> q]; p[q]; p[1, q]; p.a; p[q][1];
    [p EXCEPT ![q] = 1]; [p EXCEPT ![1] = q]; [p EXCEPT ![q] = @]; [p EXCEPT !.a = q]; [p EXCEPT ![1][q] = 1];
    [p EXCEPT ![1].a = q]; [p EXCEPT !.a[1] = q]; [p EXCEPT !.a.a = q]; [p EXCEPT ![1, 1] = q];
    IF p THEN q ELSE 0; CASE p -> q; CASE p -> 0 [] OTHER -> q;
    \A i \in p : q; \E i \in p : q; \E i \in p : i = q; \A i \in p, j \in q : i = j; CHOOSE i \in p : q;
    {i \in p : q}; {i \in p : i = q}; {q : i \in p}; {i : i \in p, j \in q}; [i \in p |-> q]; [i \in p, j \in q |-> i];
    [i \in p |-> i][q]; [i, j \in {1} |-> i][p]; [<<i, j>> \in {<<1, 1>>} |-> i][p];
    \E <<i, j>> \in p : i = j; CHOOSE <<i, j>> \in p : TRUE; {<<i, j>> \in p : TRUE}; {i : <<i, j>> \in p};
    [<<i, j>> \in p |-> i]; LET f[i \in p] == IF i = 1 THEN 1 ELSE f[1] IN f[q]; LET f[i \in p] == q IN f;
    SelectSeq(p, LAMBDA i : q); SortSeq(p, LAMBDA i, j : q); SortSeq(p, LAMBDA i, j : i < j); BagOfAll(LAMBDA i : q, p)";

/// What makes a checker print, compare, list or look into a value that it has left unevaluated.
const USES: &str = r"ToString(p); PrintT(p); p = q; q = p; q \in p; p \in q; p \subseteq q; {p, q}; {p} = {q};
    Cardinality(p); IsFiniteSet(p); \E i \in p : FALSE; CHOOSE i \in p : TRUE; UNION p; SUBSET p; p \cup q; DOMAIN p;
    p[1]; p.a; Len(p); <<p>>; [a |-> p]; [i \in {1} |-> p]; [i \in Nat |-> p][1]; [p EXCEPT ![1] = q]; p :> 1";

/// Reads terms that have `;` between them.
pub(super) fn read(list: &str) -> Vec<Expr> {
    list.split(';').map(|text| parse::term(text).unwrap_or_else(|cause| panic!("`{text}`: {cause}"))).collect()
}

struct Tables {
    /// Numbers, truths, sets, sequences, functions, atoms and failures.
    operands: [Vec<Expr>; 7],
    operators: Vec<Op>,
    forms: Vec<Expr>,
    uses: Vec<Expr>,
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let is_of_tlc = |op: &Op| {
        !matches!(op.category(), Category::Variants | Category::Folds | Category::Actions | Category::Temporal)
    };
    let is_plain = |op: &Op| op.is_first_order() && op.weight() > 0 && !matches!(op.syntax(), Syntax::Form(_));
    let operators = Op::ALL.iter().copied().filter(is_of_tlc).filter(is_plain);
    Tables {
        operands: [NUMBERS, TRUTHS, SETS, SEQUENCES, FUNCTIONS, ATOMS, FAILURES].map(read),
        operators: operators.filter(|op| !op.signature().operands.is_empty()).collect(),
        forms: read(FORMS),
        uses: read(USES),
    }
});

/// Draws silly terms.
pub(super) struct Maker<'m> {
    pub(super) choices: Choices<'m>,
    pub(super) swarm: &'m Swarm,
    pub(super) fresh: Fresh,
}

impl Maker<'_> {
    /// One of some terms, or else `0`, if that one has an operator that is ignored.
    fn one_of(&mut self, terms: &[Expr]) -> Expr {
        Some(self.choices.pick(terms)).filter(|term| self.swarm.takes(term)).map_or(Expr::int(0), Expr::clone)
    }

    /// An operand that may be of any kind, or fail.
    pub(super) fn operand(&mut self) -> Expr {
        let kind = self.choices.weighted(&[(0, 2), (1, 1), (2, 7), (3, 3), (4, 5), (5, 2), (6, 3)]);
        self.of_kind(kind.unwrap_or_default())
    }

    fn of_kind(&mut self, kind: usize) -> Expr {
        self.one_of(&TABLES.operands[kind]).freshened(&mut self.fresh)
    }

    /// An operand that is half of the time of the right kind, so that the checker comes to the others.
    fn operand_for(&mut self, ty: &Type) -> Expr {
        match ty {
            _ if self.choices.chance(1, 2) => self.operand(),
            Type::Int => self.of_kind(0),
            Type::Bool => self.of_kind(1),
            Type::Set(_) => self.of_kind(2),
            Type::Seq(_) => self.of_kind(3),
            Type::Function(..) => self.of_kind(4),
            _ => self.operand(),
        }
    }

    /// A template with a term in its first hole, and any operand in its second.
    pub(super) fn fill(&mut self, template: &Expr, first: Expr) -> Expr {
        template.applied(&HOLES, &[first, self.operand()], &mut self.fresh)
    }

    /// An operator on its operands. `place` may put something else for the first.
    pub(super) fn application(&mut self, place: impl FnOnce(Expr) -> Expr) -> Expr {
        if self.choices.chance(2, 5) {
            let (form, first) = (self.one_of(&TABLES.forms), place(self.operand()));
            return self.fill(&form, first);
        }
        let op = *self.choices.pick(&TABLES.operators);
        let mut operands: Vec<Expr> = op.signature().operands.iter().map(|ty| self.operand_for(ty)).collect();
        operands[0] = place(operands[0].clone());
        self.one_of(&[op.of(operands)])
    }

    /// A term that uses the value of another.
    pub(super) fn use_of(&mut self, term: Expr) -> Expr {
        let template = self.one_of(&TABLES.uses);
        self.fill(&template, term)
    }
}
