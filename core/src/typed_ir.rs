//! Prints a module as typed IR, the JSON that Apalache reads in the place of TLA+.

use serde_json::{Value as Json, json};
use tlafuzz_tla::syntax::{AT, Binder, Bound, Declaration, Def, Expr, Kind, Op, Pattern, Selector, Spec, Type, Unit};
use tlafuzz_tla::types::{NodeTypes, infer_all, made_explicit};

use crate::case::Case;
use crate::transform::rewrite::Rule;

/// The operators that the IR lacks, in terms of those that it has.
const DEFINITIONS: [(&str, &str); 9] = [
    ("a :> b", r"[k \in {a} |-> b]"),
    ("f @@ g", r"[k \in (DOMAIN f) \cup (DOMAIN g) |-> IF k \in DOMAIN f THEN f[k] ELSE g[k]]"),
    ("SelectSeq(s, Test)", "ApaFoldSeqLeft(LAMBDA r, e : IF Test(e) THEN Append(r, e) ELSE r, <<>>, s)"),
    ("FunAsSeq(f, n, c)", "SubSeq(MkSeq(c, LAMBDA i : f[i]), 1, n)"),
    ("TLCEval(a)", "a"),
    ("UNIT", "\"U_OF_UNIT\""),
    ("[f EXCEPT ![a] = b]", "[f EXCEPT ![a] = b]"),
    ("[r EXCEPT !.a = b]", "[r EXCEPT !.a = b]"),
    ("Assert(p, m)", "IF p THEN TRUE ELSE m /= m"),
];

#[rustfmt::skip]
const NAMES: [(Op, &str); 61] = {
    use Op::*;
    [
        (And, "AND"), (Or, "OR"), (Not, "NOT"), (Implies, "IMPLIES"), (Equiv, "EQUIV"), (Eq, "EQ"), (Neq, "NE"),
        (If, "IF_THEN_ELSE"), (Forall, "FORALL3"), (Exists, "EXISTS3"), (Choose, "CHOOSE3"), (Plus, "PLUS"),
        (Minus, "MINUS"), (Times, "MULT"), (Div, "DIV"), (Mod, "MOD"), (Power, "POW"), (Negate, "UNARY_MINUS"),
        (Less, "LT"), (LessEq, "LE"), (Greater, "GT"), (GreaterEq, "GE"), (Range, "INT_RANGE"), (Enumerate, "SET_ENUM"),
        (In, "SET_IN"), (NotIn, "SET_NOT_IN"), (SubsetEq, "SET_SUBSET_EQ"), (Union, "SET_UNION2"),
        (Intersect, "SET_INTERSECT"), (SetMinus, "SET_MINUS"), (Filter, "SET_FILTER"), (Map, "SET_MAP"),
        (Cardinality, "FiniteSets!Cardinality"), (IsFiniteSet, "FiniteSets!IsFiniteSet"), (Powerset, "SET_POWERSET"),
        (BigUnion, "SET_UNARY_UNION"), (Product, "SET_TIMES"), (FunctionSet, "FUN_SET"), (RecordSet, "RECORD_SET"),
        (Tuple, "TUPLE"), (Len, "Sequences!Len"), (Append, "Sequences!Append"), (Head, "Sequences!Head"),
        (Tail, "Sequences!Tail"), (Concat, "Sequences!Concat"), (SubSeq, "Sequences!SubSeq"), (Function, "FUN_CTOR"),
        (Apply, "FUN_APP"), (Domain, "DOMAIN"), (Record, "RECORD"), (Prime, "PRIME"), (Unchanged, "UNCHANGED"),
        (FoldSet, "Apalache!ApaFoldSet"), (FoldSeq, "Apalache!ApaFoldSeqLeft"), (MkSeq, "Apalache!MkSeq"),
        (SetAsFun, "Apalache!SetAsFun"), (Variant, "Variants!Variant"), (VariantTag, "Variants!VariantTag"),
        (VariantFilter, "Variants!VariantFilter"), (VariantGet, "Variants!VariantGetUnsafe"),
        (VariantGetOr, "Variants!VariantGetOrElse"),
    ]
};

type Printed = Result<Json, String>;

/// Prints a specification. Fails if it has several modules, no types, or a construct that the IR lacks.
fn module(spec: &Spec) -> Result<String, String> {
    let mut spec = spec.clone();
    // The two rules for EXCEPT leave one update with one selector in each, so that `@` is one application.
    for (pattern, rewrite) in DEFINITIONS {
        Rule::parse(pattern, Some(rewrite))?.apply_everywhere(&mut spec);
    }
    // Apalache infers the types again, and a copy of an operand may stand where nothing fixes its type.
    let spec = made_explicit(&spec).unwrap_or(spec);
    let [root] = &spec.modules[..] else { return Err("it has several modules".into()) };
    let (declared, types) = infer_all(&spec).map_err(|untyped| format!("it has no types: {}", untyped.reason))?;
    let printer = IrPrinter { types: &types, old: None };
    let declaration = |unit: &Unit| match unit {
        Unit::Variable(Declaration { param, .. }) | Unit::Constant(Declaration { param, .. }) => {
            let kind = if matches!(unit, Unit::Variable(_)) { "TlaVarDecl" } else { "TlaConstDecl" };
            let found = declared.iter().find(|(name, _)| *name == param.name).map(|(_, ty)| ty.to_string());
            Ok(json!({ "type": found, "kind": kind, "name": param.name.as_str() }))
        }
        Unit::Assume(body) => Ok(json!({ "type": "Bool", "kind": "TlaAssumeDecl", "body": printer.expr(body)? })),
        _ => printer.unit(unit),
    };
    let declarations = root.units.iter().map(declaration).collect::<Printed>()?;
    let module = json!({ "kind": "TlaModule", "name": root.name.as_str(), "declarations": declarations });
    Ok(format!("{}\n", json!({ "name": "ApalacheIR", "version": "1.0", "modules": [module] })))
}

#[derive(Clone, Copy)]
struct IrPrinter<'p> {
    types: &'p NodeTypes,
    /// What `@` stands for.
    old: Option<&'p Json>,
}

fn operation(name: &str, ty: &Type, args: impl IntoIterator<Item = Json>) -> Json {
    json!({ "type": ty.to_string(), "kind": "OperEx", "oper": name, "args": args.into_iter().collect::<Json>() })
}

fn name(name: &str, ty: &Type) -> Json {
    json!({ "type": ty.to_string(), "kind": "NameEx", "name": name })
}

fn value(ty: &Type, value: Json) -> Json {
    json!({ "type": ty.to_string(), "kind": "ValEx", "value": value })
}

fn text(text: &str) -> Json {
    value(&Type::Str, json!({ "kind": "TlaStr", "value": text }))
}

fn name_of(op: Op) -> Result<&'static str, String> {
    let found = NAMES.into_iter().find(|(known, _)| *known == op);
    found.map(|(_, name)| name).ok_or_else(|| format!("it uses {}", op.spelling()))
}

impl IrPrinter<'_> {
    fn type_of(&self, expr: &Expr) -> Result<&Type, String> {
        self.types.of_node.get(&expr.id()).ok_or_else(|| format!("`{expr}` has no type"))
    }

    fn all<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<Json>, String> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn unit(&self, unit: &Unit) -> Printed {
        let Unit::Def(Def { name, params, body, is_function: false, .. }) = unit else {
            return Err("it has recursion or an instance".into());
        };
        let ty = self.types.of_definition.get(&body.id()).ok_or_else(|| format!("{name} has no type"))?;
        let ty = if params.is_empty() { &Type::operator([], ty.clone()) } else { ty };
        self.definition(name, ty, params.iter().map(|param| (param.name.as_str(), param.arity)), body)
    }

    fn definition<'n>(
        &self,
        name: &str,
        ty: &Type,
        params: impl Iterator<Item = (&'n str, usize)>,
        body: &Expr,
    ) -> Printed {
        let params: Json =
            params.map(|(name, arity)| json!({ "kind": "OperParam", "name": name, "arity": arity })).collect();
        Ok(json!({
            "type": ty.to_string(), "kind": "TlaOperDecl", "name": name, "formalParams": params,
            "isRecursive": false, "body": self.expr(body)?,
        }))
    }

    fn expr(&self, expr: &Expr) -> Printed {
        if let Kind::Str(string) = &expr.kind
            && self.type_of(expr).is_err()
        {
            // The tag of a variant.
            return Ok(text(string));
        }
        let ty = self.type_of(expr)?;
        let let_in = |decls, body| json!({ "type": ty.to_string(), "kind": "LetInEx", "body": body, "decls": decls });
        Ok(match &expr.kind {
            Kind::Bool(truth) => value(ty, json!({ "kind": "TlaBool", "value": truth })),
            Kind::Int(small @ ..=0x7fff_ffff) => value(ty, json!({ "kind": "TlaInt", "value": small })),
            Kind::Int(large) => value(ty, json!({ "kind": "TlaInt", "value": { "bigInt": large.to_string() } })),
            Kind::Str(string) => value(ty, json!({ "kind": "TlaStr", "value": string.as_str() })),
            Kind::Op(Op::Boolean, _) => value(ty, json!({ "kind": "TlaBoolSet" })),
            Kind::Op(Op::Nat, _) => value(ty, json!({ "kind": "TlaNatSet" })),
            Kind::Op(Op::Int, _) => value(ty, json!({ "kind": "TlaIntSet" })),
            Kind::Op(op, operands) => operation(name_of(*op)?, ty, self.all(operands)?),
            Kind::Call(called, _) if called == AT => self.old.cloned().ok_or("it has a stray @")?,
            Kind::Call(called, args) if args.is_empty() && !self.types.calls.contains(&expr.id()) => name(called, ty),
            Kind::Call(called, args) => {
                let operands = args.iter().map(|arg| self.type_of(arg).cloned()).collect::<Result<Vec<_>, _>>()?;
                let operator = name(called, &Type::operator(operands, ty.clone()));
                operation("OPER_APP", ty, [operator].into_iter().chain(self.all(args)?))
            }
            Kind::Bind(binder, bounds, body) => self.binder(*binder, ty, bounds, self.expr(body)?)?,
            Kind::Let(units, body) => {
                let_in(units.iter().map(|unit| self.unit(unit)).collect::<Printed>()?, self.expr(body)?)
            }
            Kind::Lambda(params, body) => {
                let definition = self.definition("LAMBDA", ty, params.iter().map(|param| (param.as_str(), 0)), body)?;
                let_in(json!([definition]), name("LAMBDA", ty))
            }
            Kind::Case(arms, other) => {
                let parts = other.as_deref().into_iter().chain(arms.iter().flat_map(|(guard, value)| [guard, value]));
                operation(if other.is_some() { "CASE_OTHER" } else { "CASE" }, ty, self.all(parts)?)
            }
            Kind::Record(fields) | Kind::RecordSet(fields) => {
                let values =
                    fields.iter().zip(self.all(expr.children())?).flat_map(|((field, _), value)| [text(field), value]);
                operation(name_of(expr.operator().unwrap_or(Op::Record))?, ty, values)
            }
            Kind::Field(record, field) => operation("FUN_APP", ty, [self.expr(record)?, text(field)]),
            Kind::Except(base, updates) => {
                let (index, index_type) = match &updates[0].path[0] {
                    Selector::Index(index) => (self.expr(index)?, self.type_of(index)?.clone()),
                    Selector::Field(field) => (text(field), Type::Str),
                };
                let (base, new) = (self.expr(base)?, &updates[0].value);
                let old = operation("FUN_APP", self.type_of(new)?, [base.clone(), index.clone()]);
                let new = IrPrinter { types: self.types, old: Some(&old) }.expr(new)?;
                operation("EXCEPT", ty, [base, operation("TUPLE", &Type::Tuple([index_type].into()), [index]), new])
            }
            Kind::Label(_, _, body) => self.expr(body)?,
            Kind::Member(..) => return Err("it has an instance".into()),
        })
    }

    fn binder(&self, binder: Binder, ty: &Type, bounds: &[Bound], body: Json) -> Printed {
        let bound = |bound: &Bound| -> Result<[Json; 2], String> {
            let set = bound.set.as_ref().ok_or("it has a binder without a set")?;
            let element = self.type_of(set)?.parts().pop().ok_or("a binder's set has no type")?;
            let pattern = match &bound.pattern {
                Pattern::Name(only) => name(only, element),
                Pattern::Tuple(names) => {
                    operation("TUPLE", element, names.iter().zip(element.parts()).map(|(item, ty)| name(item, ty)))
                }
            };
            Ok([pattern, self.expr(set)?])
        };
        let (operator, bounds) =
            (name_of(binder.operator())?, bounds.iter().map(bound).collect::<Result<Vec<_>, _>>()?);
        Ok(match binder {
            Binder::Map | Binder::Function => operation(operator, ty, [body].into_iter().chain(bounds.concat())),
            _ => bounds.into_iter().rfold(body, |body, bound| operation(operator, ty, bound.into_iter().chain([body]))),
        })
    }
}

impl Case {
    /// The root module as Apalache's typed IR in JSON, or why it cannot be written so.
    pub fn typed_ir(&self) -> Result<String, String> {
        if self.rule_violation().is_some() {
            return Err("it breaks a rule of the language".into());
        }
        module(&self.spec)
    }
}
