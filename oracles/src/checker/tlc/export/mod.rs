//! Judges the tree that SANY exports as XML: each definition must be the one that was printed, with the right levels.

mod expected;
mod exported;
mod levels;
mod outline;

use exported::{Exported, text};
use itertools::Itertools;
use outline::Outline;
use tlafuzz_core::{Case, Verdict};
use tlafuzz_tla::syntax::{Module, Unit};

use crate::answer::output::{Output, Statement};
use crate::{Ending, Report, Unreadable};

pub(super) const MAIN_CLASS: &str = "tla2sany.xml.XMLExporter";

/// The file in which a witness keeps what the exporter prints.
const FILE: &str = "tree.xml";

const END: &str = "</modules>";

/// What is wrong with the export, as the rest of a sentence, and the text that shows it.
type Objection<'t> = (String, &'t str);

/// Reads a run of the exporter. Its report has an output if anything is wrong.
pub(super) fn read(case: &Case, status: i32, output: String) -> Report {
    let written = |(what, text)| Output::written("its exported tree", Statement::Contradiction(what), FILE, text);
    let outputs = check(case, status, &output).err().map(written).into_iter().collect();
    Report { outputs, ..Report::new(Ending::Verdict(Verdict::Pass), String::new()) }
}

/// Adds the exporter's run to the report of TLC's.
pub(super) fn add(first: &mut Report, mut export: Report) {
    if !export.ending.is_answer() {
        first.unreadable = Some(Unreadable::Legal(format!("its exporter gives {}", export.ending)));
    }
    first.outputs.append(&mut export.outputs);
    first.count_in(export);
}

pub(super) fn has_written(output: &Output) -> bool {
    output.file.as_deref() == Some(FILE)
}

fn check<'t>(case: &Case, status: i32, output: &'t str) -> Result<(), Objection<'t>> {
    let Some((start, end)) = output.find("<?xml").zip(output.rfind(END)).filter(|_| status == 0) else {
        let mut lines = output.lines();
        let cause = lines.clone().find(|line| line.contains("Exception")).or(lines.next_back()).unwrap_or_default();
        return Err((format!("ends in an error: {cause}"), cause));
    };
    let xml = &output[start..end + END.len()];
    let document = roxmltree::Document::parse(xml).map_err(|cause| (format!("cannot be read: {cause}"), xml))?;
    let (tree, spec) = (Exported::new(&document), case.spec());
    let nested =
        spec.units().into_iter().filter_map(|unit| if let Unit::Module(inner) = unit { Some(inner) } else { None });
    // An export of the root alone has only a part of the other modules.
    spec.modules
        .iter()
        .chain(nested)
        .try_for_each(|module| check_module(&tree, module, module.name == case.name(), xml))
}

fn check_module<'t>(tree: &Exported<'_>, module: &Module, is_root: bool, xml: &'t str) -> Result<(), Objection<'t>> {
    let exported = tree.module(&module.name);
    let defs = exported.into_iter().flat_map(|exported| tree.definitions(exported)).collect_vec();
    for unit in &module.units {
        let Unit::Def(def) = unit else { continue };
        let node = match defs.iter().find(|node| Outline::leaf(text(**node, "uniquename")) == Outline::leaf(&def.name))
        {
            Some(node) => *node,
            None if is_root => return Err((format!("lacks a definition: {}", def.name), xml)),
            None => continue,
        };
        let (found, right) = (tree.outline(node), expected::of_definition(def));
        let objection = match found.first_difference(&right) {
            Some((found, right)) => Some(format!("differs from the text: {found} stands for {right}")),
            None => levels::first_wrong(tree, node),
        };
        if let Some(objection) = objection {
            return Err((format!("{objection}, in {}", def.name), &xml[node.range()]));
        }
    }
    let Some(exported) = exported.filter(|_| is_root) else { return Ok(()) };
    let found = tree.assumptions_and_substitutions(exported).into_iter().map(|node| tree.outline(node)).collect_vec();
    let lacking =
        module.units.iter().flat_map(expected::of_assumption_or_instance).find(|right| !found.contains(right));
    lacking.map_or(Ok(()), |right| Err((format!("lacks a part of the text: {right}"), xml)))
}
