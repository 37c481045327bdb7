//! Copies of a checker's jar with a fault planted in the bytecode.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use tlafuzz_core::Technique;
use tlafuzz_oracles::{ClassPath, sha256};
use walkdir::WalkDir;

use crate::{cache, java, root};

/// A fault, as arguments of `java/PlantFault.java`: class, method, mutation and index, once or more.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    /// The fault's name in reports.
    pub name: &'static str,
    sites: &'static str,
}

/// `S \cup T` loses the first element of `S`.
pub const UNION: Fault = Fault { name: "union", sites: "tlc2.value.impl.SetEnumValue cup INCREMENT 0" };

/// `Tail` drops the last item, not the first.
pub const TAIL: Fault = Fault { name: "tail", sites: "tlc2.module.Sequences Tail DECREMENT 4" };

/// `EXCEPT` on a record changes the fields that it does not name.
pub const EXCEPT: Fault =
    Fault { name: "except", sites: "tlc2.value.impl.RecordValue takeExcept(Ltlc2/value/impl/ValueExcept; NEGATE 3" };

/// `<` means `<=`. Naturals and Integers each have their own.
pub const LESS: Fault =
    Fault { name: "less", sites: "tlc2.module.Naturals LT BOUNDARY 0 tlc2.module.Integers LT BOUNDARY 0" };

/// A set's least element is left out of its fingerprint, so distinct states count as one.
pub const FINGERPRINT: Fault =
    Fault { name: "fingerprint", sites: "tlc2.value.impl.SetEnumValue fingerPrint INCREMENT 1" };

/// Faults that give wrong answers.
pub const WRONG_ANSWERS: [Fault; 5] = [UNION, TAIL, EXCEPT, LESS, FINGERPRINT];

/// `+` subtracts, which spoils even the simplest case.
pub const PLUS: Fault = Fault { name: "plus", sites: "tlc2.module.Naturals Plus SWAP_SIGN 0" };

/// A fix for a real defect of TLC: `(0 - 1) \div 2` rounds down. Positive quotients below 1 now do too.
pub const DIVISION_MENDED: Fault = Fault { name: "division-mended", sites: "tlc2.module.Naturals Divide BOUNDARY 0" };

/// `Append` throws a `NullPointerException`.
pub const APPEND_THROWS: Fault = Fault { name: "append-throws", sites: "tlc2.module.Sequences Append THROW 0" };

/// SANY throws on any `EXCEPT`.
pub const EXCEPT_BREAKS_SANY: Fault =
    Fault { name: "except-breaks-sany", sites: "tla2sany.semantic.Generator processExcept THROW 0" };

/// SANY refuses a `LAMBDA`, as if it had the wrong number of parameters.
pub const LAMBDA_REFUSED: Fault =
    Fault { name: "lambda-refused", sites: "tla2sany.semantic.Generator generateExprOrOpArg NEGATE 12" };

/// `Append` never returns.
pub const APPEND_HANGS: Fault = Fault { name: "append-hangs", sites: "tlc2.module.Sequences Append HANG 0" };

/// No state can be stored, so every model is refused.
pub const REFUSES_ALL: Fault = Fault { name: "refuses-all", sites: "tlc2.value.impl.IntValue fingerPrint THROW 0" };

/// In Apalache, `Tail` drops the last item.
pub const APALACHE_TAIL: Fault =
    Fault { name: "apalache-tail", sites: "at.forsyte.apalache.tla.bmcmt.rules.SeqOpsRule shiftByOne$1 DECREMENT 0" };

/// Faults in single operators, each named after its operator.
pub const IN_OPERATORS: [Fault; 20] = [
    TAIL,
    UNION,
    EXCEPT,
    LESS,
    PLUS,
    Fault { name: "minus", sites: "tlc2.module.Naturals Minus SWAP_SIGN 0" },
    Fault { name: "negate", sites: "tlc2.module.Integers Neg INCREMENT 0" },
    Fault { name: "less-eq", sites: "tlc2.module.Naturals LE BOUNDARY 0 tlc2.module.Integers LE BOUNDARY 0" },
    Fault { name: "greater", sites: "tlc2.module.Naturals GT BOUNDARY 0 tlc2.module.Integers GT BOUNDARY 0" },
    Fault { name: "greater-eq", sites: "tlc2.module.Naturals GEQ BOUNDARY 0 tlc2.module.Integers GEQ BOUNDARY 0" },
    Fault { name: "mod", sites: "tlc2.module.Naturals Mod NEGATE 1 tlc2.module.Integers Mod NEGATE 1" },
    Fault { name: "concat", sites: "tlc2.module.Sequences Concat NEGATE 5" },
    Fault { name: "select-seq", sites: "tlc2.module.Sequences SelectSeq NEGATE 6" },
    Fault { name: "intersect", sites: "tlc2.value.impl.SetEnumValue cap NEGATE 1" },
    Fault { name: "set-minus", sites: "tlc2.value.impl.SetEnumValue diff NEGATE 1" },
    Fault { name: "bag-cardinality", sites: "tlc2.module.Bags BagCardinality SWAP_SIGN 0" },
    Fault { name: "bag-add", sites: "tlc2.module.Bags BagCup SWAP_SIGN 0" },
    Fault { name: "copies-in", sites: "tlc2.module.Bags CopiesIn NEGATE 1" },
    Fault { name: "bag-subtract", sites: "tlc2.module.Bags BagDiff SWAP_SIGN 0" },
    Fault { name: "subset-eq", sites: "tlc2.value.impl.EnumerableValue isSubsetEq NEGATE 1" },
];

/// Faults that no graph case shows, each with a technique that finds it.
pub const BEYOND_GRAPHS: [(Technique, Fault); 3] = [
    // The tableau never requires a `<>` to be fulfilled.
    (Technique::TEMPORAL, Fault { name: "promise", sites: "tlc2.tool.liveness.TBPar isFulfilling NEGATE 0" }),
    // A temporal formula from an instance loses its substitutions.
    (
        Technique::MT,
        Fault {
            name: "substitution",
            sites: "tlc2.tool.liveness.Liveness astToLive(Ltlc2/tool/ITool;Ltla2sany/semantic/ExprNode;Ltlc2/util/Context;) DROP_CALL 8",
        },
    ),
    // Operators of one precedence group to the left, even those that do not associate.
    (Technique::ILL_FORMED, Fault { name: "precedence", sites: "tla2sany.parser.Operator succ BOUNDARY 0" }),
];

impl Fault {
    /// The fault's sites, as [`plant`] takes them.
    pub fn sites(self) -> Vec<&'static str> {
        self.sites.split(' ').collect()
    }

    /// A jar of the installed TLC with this fault.
    pub fn jar(self) -> PathBuf {
        plant(&crate::tlc_class_path(), &self.sites()).expect("the fault has a place")
    }

    /// A class path of the installed TLC with this fault.
    pub fn class_path(self) -> ClassPath {
        ClassPath::parse(self.jar(), root()).expect("the jar was just made")
    }
}

/// Writes a faulty copy of a checker into the cache, unless it is there.
pub fn plant(checker: &ClassPath, sites: &[&str]) -> Result<PathBuf> {
    planted_by("PlantFault", checker, sites)
}

/// A copy of TLC with `count` faults in these packages, planted by `java/PlantSample.java`, and their descriptions.
pub fn plant_sample(tlc: &ClassPath, count: usize, packages: &[&str]) -> Result<(PathBuf, Vec<String>)> {
    let jar = planted_by("PlantSample", tlc, &[&[count.to_string().as_str()], packages].concat())?;
    let faults = fs::read_to_string(jar.with_file_name("faults.txt"))?;
    Ok((jar, faults.lines().map(String::from).collect()))
}

/// The numbers of the edges that only an error takes, as `java/ErrorEdges.java` finds them.
pub fn error_edges(tlc: &ClassPath) -> Result<HashSet<usize>> {
    let list = fs::read_to_string(planted_by("ErrorEdges", tlc, &[])?.with_file_name("error-edges.txt"))?;
    Ok(list.lines().map(str::parse).collect::<Result<_, _>>()?)
}

pub(crate) fn planted_by(tool: &str, checker: &ClassPath, args: &[&str]) -> Result<PathBuf> {
    let folder = root().join("testkit/java");
    let files = WalkDir::new(&folder).sort_by_file_name().into_iter().flatten();
    let sources: String = files.flat_map(|file| fs::read_to_string(file.path())).collect();
    let key = sha256(format!("{} {tool} {args:?} {sources}", checker.sha256()?));
    let entry = cache().entry(&format!("planted-{}", &key[..16]), |scratch, entry| {
        let mut compile = scratch.command(java().tool("javac"));
        compile
            .args(["-J-XX:TieredStopAtLevel=1", "-d", "."])
            .arg("-sourcepath")
            .arg(std::env::join_paths([&root().join("oracles/java"), &folder])?)
            .arg(folder.join(tool).with_extension("java"));
        let mut run = scratch.command(java().tool("java"));
        run.args(["-XX:TieredStopAtLevel=1", "-cp", ".", tool])
            .arg(checker.joined())
            .arg(entry.join("faulty.jar"))
            .args(args);
        for mut command in [compile, run] {
            let output = command.output()?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        }
        Ok(())
    })?;
    Ok(entry.join("faulty.jar"))
}
