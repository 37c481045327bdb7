//! Checks that the level of each exported term follows from the levels of its parts.

use std::ops::RangeInclusive;

use super::exported::{Element, Exported, elements, inside, text};

const CONSTANT: u8 = 0;
const STATE: u8 = 1;
const ACTION: u8 = 2;
const TEMPORAL: u8 = 3;

/// SANY gives no level to a few nodes, such as the `OTHER` of a `CASE`.
fn level(node: Element<'_>) -> Option<u8> {
    text(node, "level").parse().ok()
}

fn highest<'x>(nodes: impl Iterator<Item = Element<'x>>) -> u8 {
    nodes.filter_map(level).max().unwrap_or(CONSTANT)
}

/// Describes the first term of a definition whose level is wrong.
pub(super) fn first_wrong<'x>(tree: &Exported<'x>, definition: Element<'x>) -> Option<String> {
    definition.descendants().find_map(|node| match level(node).zip(right_levels(tree, node)) {
        Some((found, right)) if found > *right.end() && node == definition => {
            Some(format!("puts a definition above the level of its body: {found} for {}", tree.outline(node)))
        }
        Some((found, right)) if !right.contains(&found) => {
            Some(format!("has a wrong level: {found} for {}", tree.outline(node)))
        }
        _ if node.has_tag_name("LetInNode") => tree.definitions(node).find_map(|def| first_wrong(tree, def)),
        _ => None,
    })
}

/// The level of an operator of the language, if that does not depend on its operands.
fn fixed_level(operator: Element<'_>) -> Option<u8> {
    match text(operator, "uniquename") {
        "ENABLED" => Some(STATE),
        "'" | "UNCHANGED" | "$SquareAct" | "$AngleAct" | "\\cdot" => Some(ACTION),
        "[]" | "<>" | "~>" | "-+->" | "$WF" | "$SF" | "$TemporalForall" | "$TemporalExists" => Some(TEMPORAL),
        _ => None,
    }
}

/// Whether a term is certain to have at least the level of a parameter.
fn passes_on<'x>(tree: &Exported<'x>, term: Element<'x>, param: Element<'x>) -> bool {
    let passes_operands =
        |operator: Element<'x>| operator.has_tag_name("BuiltInKind") && fixed_level(operator).is_none();
    tree.operator(term).is_some_and(|operator| {
        operator == param
            || (passes_operands(operator) && inside(term, "operands").any(|part| passes_on(tree, part, param)))
    })
}

/// The levels that a node may have, given those of its parts. `None` if no rule is known for it.
fn right_levels<'x>(tree: &Exported<'x>, node: Element<'x>) -> Option<RangeInclusive<u8>> {
    let exactly = |level| Some(level..=level);
    match node.tag_name().name() {
        "NumeralNode" | "StringNode" => return exactly(CONSTANT),
        "UserDefinedOpKind" | "LetInNode" | "LabelNode" => return exactly(highest(inside(node, "body"))),
        "OpApplNode" => {}
        _ => return None,
    }
    let operator = tree.operator(node)?;
    let of_parts = highest(inside(node, "operands").chain(inside(node, "boundSymbols").flat_map(elements)));
    match operator.tag_name().name() {
        // A defined operator need not use each of its arguments.
        "UserDefinedOpKind" => {
            let (own, body) = (level(operator)?, inside(operator, "body").next()?);
            let params = inside(operator, "params").filter_map(|param| tree.target(elements(param).next()?));
            let used = params.zip(inside(node, "operands")).filter(|(param, _)| passes_on(tree, body, *param));
            Some(own.max(highest(used.map(|(_, argument)| argument)))..=own.max(of_parts))
        }
        "OpDeclNode" => exactly(level(operator)?.max(of_parts)),
        "BuiltInKind" => exactly(fixed_level(operator).unwrap_or(of_parts)),
        "FormalParamNode" => exactly(of_parts),
        _ => None,
    }
}
