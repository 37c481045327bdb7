//! Extends or shortens an access path such as `f[k].a`, or changes its field.

use tlafuzz_tla::syntax::{Expr, Kind, Level, Op, Type};

use super::Site;
use super::typing::are_alike;

fn is_path(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Call(_, args) => args.is_empty(),
        Kind::Field(inner, _) => is_path(inner),
        Kind::Op(Op::Apply, operands) => is_path(&operands[0]),
        _ => false,
    }
}

fn fields_like<'t>(record: &'t Expr, ty: &'t Type, wanted: &'t Type) -> impl Iterator<Item = Expr> + 't {
    let fields = if let Type::Record(row) = ty { &row.entries[..] } else { &[] };
    let fitting = fields.iter().filter(|(_, field)| are_alike(field, wanted));
    fitting.map(|(name, _)| Kind::Field(record.clone().into(), name.clone()).into())
}

/// `k` becomes `f[k]`, and a name becomes `f[j]` or `r.a`.
pub(super) fn extend(site: &Site<'_>) -> Vec<Expr> {
    let mut made = Vec::new();
    if !is_path(site.expr) || site.level > Level::State {
        return made;
    }
    let is_name = site.expr.children().is_empty();
    for (name, ty) in site.values(|ty| matches!(ty, Type::Function(..) | Type::Seq(_) | Type::Record(_))) {
        let key = match ty {
            Type::Function(key, result) if are_alike(result, &site.ty) => &**key,
            Type::Seq(item) if are_alike(item, &site.ty) => &Type::Int,
            _ => {
                made.extend(fields_like(&name, ty, &site.ty).filter(|_| is_name));
                continue;
            }
        };
        let mut keys = if is_name { site.values_like(key) } else { Vec::new() };
        keys.extend(are_alike(key, &site.ty).then(|| site.expr.clone()));
        made.extend(keys.into_iter().map(|key| Op::Apply.of([name.clone(), key])));
    }
    made
}

/// `f[k]` or `r.a` becomes a name, or a path within it.
pub(super) fn shorten(site: &Site<'_>) -> Vec<Expr> {
    if !matches!(site.expr.operator(), Some(Op::Apply | Op::Field)) {
        return Vec::new();
    }
    let parts = site.expr.children().into_iter().filter(|part| site.takes(part)).cloned();
    parts.chain(site.values_like(&site.ty)).collect()
}

pub(super) fn other_field(site: &Site<'_>) -> Vec<Expr> {
    let Kind::Field(record, _) = &site.expr.kind else { return Vec::new() };
    fields_like(record, &site.type_of(record), &site.ty).collect()
}
