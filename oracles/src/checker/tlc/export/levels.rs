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
    definition.descendants().find_map(|node| {
        let local = || tree.definitions(node).filter(|def| !text(*def, "uniquename").contains('!'));
        match level(node).zip(right_levels(tree, node)) {
            Some((found, right)) if !right.contains(&found) => {
                Some(format!("has a wrong level: {found} for {}", tree.outline(node)))
            }
            _ if node.has_tag_name("LetInNode") => local().find_map(|def| first_wrong(tree, def)),
            _ => None,
        }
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
    match (operator.tag_name().name(), text(operator, "uniquename")) {
        // A defined operator need not use each of its arguments.
        ("UserDefinedOpKind", _) => level(operator).map(|own| own..=own.max(of_parts)),
        ("OpDeclNode", _) => exactly(level(operator)?.max(of_parts)),
        ("BuiltInKind", "'" | "UNCHANGED" | "$SquareAct" | "$AngleAct" | "\\cdot") => exactly(ACTION),
        ("BuiltInKind", "ENABLED") => exactly(STATE),
        ("BuiltInKind", "[]" | "<>" | "~>" | "-+->" | "$WF" | "$SF" | "$TemporalForall" | "$TemporalExists") => {
            exactly(TEMPORAL)
        }
        ("BuiltInKind" | "FormalParamNode", _) => exactly(of_parts),
        _ => None,
    }
}
