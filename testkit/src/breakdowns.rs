//! One copy of TLC in which a flag of the JVM makes a method loop, recurse, halt the JVM or print garbage.

use std::path::PathBuf;

use tlafuzz_core::Technique;

use crate::faults::planted_by;

/// A method of TLC, and how to reach it.
#[derive(Clone, Copy, Debug)]
pub struct FaultSite {
    class: &'static str,
    method: &'static str,
    /// The technique that should find a fault there.
    pub technique: Technique,
    /// The definitions of a module with one variable `x`, for `SPECIFICATION Spec INVARIANT Inv PROPERTY Live`.
    pub definitions: &'static str,
}

/// One fault that can be switched on.
#[derive(Clone, Copy, Debug)]
pub struct Breakdown {
    /// The kind of fault, as `java/PlantBreakdowns.java` names it.
    pub kind: &'static str,
    /// Where the fault is planted.
    pub place: FaultSite,
    /// The symptom that tlafuzz must report.
    pub symptom: &'static str,
    number: usize,
}

const fn place(
    class: &'static str,
    method: &'static str,
    technique: Technique,
    definitions: &'static str,
) -> FaultSite {
    FaultSite { class, method, technique, definitions }
}

/// Sites in the search: in an operator, in storing a state, and in the tableau, where no term is at fault.
const WORKING: [FaultSite; 3] = [
    place("tlc2.module.Sequences", "Tail", Technique::GBT, "Value == Tail(<<1, 2>>)  Inv == x = x  Live == [](x = x)"),
    place(
        "tlc2.value.impl.SetEnumValue",
        "fingerPrint",
        Technique::GBT,
        "Value == {1}  Inv == x = x  Live == [](x = x)",
    ),
    place(
        "tlc2.tool.liveness.TBPar",
        "isFulfilling",
        Technique::TEMPORAL,
        "Value == 1  Inv == x = x  Live == x = 1 ~> x = 2",
    ),
];

/// Sites that print two kinds of value, and the states of a trace.
const PRINTING: [FaultSite; 3] = [
    place(
        "tlc2.value.impl.TupleValue",
        "toString",
        Technique::GBT,
        "Value == <<1, 2>>  Inv == x /= x  Live == [](x = x)",
    ),
    place("tlc2.value.impl.BoolValue", "toString", Technique::GBT, "Value == TRUE  Inv == x = x  Live == [](x = x)"),
    place("tlc2.output.MP", "printState", Technique::GBT, "Value == 1  Inv == x = x  Live == <>(x = 2)"),
];

/// Each kind of fault at each of its sites.
pub fn all() -> Vec<Breakdown> {
    let kinds = [
        ("LOOP", WORKING, "hang"),
        ("RECURSE", WORKING, "crash"),
        ("HALT", WORKING, "crash"),
        ("SKIP", PRINTING, "wrong trace"),
    ];
    let faults = kinds.into_iter().flat_map(|(kind, places, symptom)| places.map(|place| (kind, place, symptom)));
    faults.enumerate().map(|(number, (kind, place, symptom))| Breakdown { kind, place, symptom, number }).collect()
}

/// A copy of the installed TLC that has all these faults, switched off.
pub fn jar() -> PathBuf {
    let sites: Vec<&str> = all().iter().flat_map(|fault| [fault.place.class, fault.place.method, fault.kind]).collect();
    planted_by("PlantBreakdowns", &crate::tlc_class_path(), &sites).expect("each fault has a place")
}

impl Breakdown {
    /// The JVM flag that switches this fault on.
    pub fn flag(&self) -> String {
        format!("-Dplanted.{}=true", self.number)
    }

    /// A module of seven lines that reaches this fault.
    pub fn module(&self) -> String {
        format!(
            "---- MODULE M ----\nEXTENDS Naturals, Sequences\nVARIABLE x\n{}\nInit == x = Value\n\
             Spec == Init /\\ [][UNCHANGED x]_x\n====\n",
            self.place.definitions
        )
    }

    /// The configuration of [`Breakdown::module`].
    pub const CONFIG: &str = "SPECIFICATION Spec INVARIANT Inv PROPERTY Live";
}
