//! The small specifications in `specs/`, and mistakes to make in them.

use std::fs;

use crate::root;

/// One mutation: the specification, the start of a definition, a text in it, and what it becomes.
pub type Mistake = [&'static str; 4];

/// Four mistakes for each specification.
pub const MISTAKES: [Mistake; 20] = [
    ["Lock", "Yield(p)", "1 - p", "p"],
    ["Lock", "Enter(p)", "~flag", "flag"],
    ["Lock", "Enter(p)", r"\/ turn", r"/\ turn"],
    ["Lock", "Leave(p)", "FALSE", "TRUE"],
    ["Pipe", "Send", "< Room", "<= Room"],
    ["Pipe", "Send", "Append(buffer, sent + 1)", "Append(buffer, sent)"],
    ["Pipe", "Receive", "Tail(buffer)", "buffer"],
    ["Pipe", "Receive", "Head(buffer)", "Len(buffer)"],
    ["Bank", "Withdraw", "balance[from] >=", "balance[to] >="],
    ["Bank", "Withdraw", "@ - amount", "@ + amount"],
    ["Bank", "Deposit", "transfer.amount", "transfer.to"],
    ["Bank", "Deposit", "/= None", "= None"],
    ["Vote", "Cast(m)", r"yes \cup no", r"yes \cap no"],
    ["Vote", "Carry", r"\A", r"\E"],
    ["Vote", "Reject", "no /= {}", "yes /= {}"],
    ["Vote", "Tell(m)", r"told \cup {m}", "{m}"],
    ["Search", "Init", "Len(Items) + 1", "Len(Items)"],
    ["Search", "Middle", "low + high", "low * high"],
    ["Search", "Halve", "< key", "<= key"],
    ["Search", "Halve", "Middle + 1", "Middle"],
];

/// The text of a specification: its module, and then its configuration.
pub fn text(name: &str) -> String {
    fs::read_to_string(root().join(format!("testkit/specs/{name}.tla"))).expect("a specification")
}

/// The text of a specification with the mistake made, and that definition marked for repair.
pub fn mistaken([name, definition, old, new]: Mistake) -> String {
    let right = text(name);
    let (before, rest) = right.split_once(&format!("\n{definition}")).expect("the definition");
    assert!(rest.split("\n\n").next().is_some_and(|body| body.contains(old)), "{definition} has no {old}");
    format!("{before}\n\\* @repair\n{definition}{}", rest.replacen(old, new, 1))
}
