//! Which options a build of TLC has, going by the words in its classes and modules.

use std::collections::BTreeSet;

use crate::jvm::ClassPath;

/// Each feature, with a file of the build and a word that it holds only if the build has that feature.
const SIGNS: [(&str, &str, &str); 42] = [
    ("generate", "tlc2/tool/impl/Tool.class", ".probabilistic"),
    // The grammar has a token for `≈`.
    ("unicode", "tla2sany/parser/TLAplusParserConstants.class", "u2248"),
    ("dump-trace", "tlc2/TLC.class", "-dumpTrace"),
    ("load-trace", "tlc2/TLC.class", "-loadTrace"),
    ("trace-spec", "tlc2/TLC.class", "-teSpecOutDir"),
    ("constrained", "tlc2/TLC.class", "constrained"),
    ("stuttering", "tlc2/TLC.class", "stuttering"),
    ("strict", "tlc2/TLC.class", "strict"),
    ("scheduler", "tlc2/TLC.class", "sched=rlaction"),
    ("statistics", "tlc2/TLC.class", "stats=full"),
    ("binary-search", "tlc2/value/impl/FcnRcdValue.class", ".threshold"),
    ("partial-liveness", "tlc2/tool/AbstractChecker.class", ".testing"),
    ("sequential-liveness", "tlc2/TLCGlobals.class", "doSequentialLiveness"),
    ("extended-states", "tlc2/tool/impl/Tool.class", "TLCSTATEMUTEXT_KEY"),
    ("cached-constants", "tlc2/tool/impl/SpecProcessor.class", ".aggressiveConstantCaching"),
    ("narrow", "tlc2/value/Values.class", ".width"),
    ("split-fingerprints", "tlc2/TLC.class", "-fpbits"),
    ("property-coverage", "tlc2/tool/coverage/CostModelCreator.class", ".implied"),
    ("gzip", "tlc2/TLC.class", "-gzip"),
    ("own-overrides", "tlc2/module/Json.class", "ndJsonDeserialize"),
    ("possible", "tlc2/tool/impl/ModelConfig.class", "_POSSIBLE"),
    ("invariant-flag", "tlc2/TLC.class", "RuntimeInvariantTemplate"),
    ("level-flag", "tlc2/TLC.class", "-invlevel"),
    ("composition", "tlc2/tool/impl/Tool.class", "CDOT_KEY"),
    ("created-model-values", "tla2sany/StandardModules/TLCExt.tla", "\nTLCModelValue("),
    ("named-registers", "tlc2/module/TLCGetSet.class", "all:named"),
    ("behaviour-statistics", "tlc2/module/TLCGetSet.class", "behavior"),
    // No word marks these features, which are older than those flags.
    ("level-in-property", "tlc2/TLC.class", "-loadTrace"),
    ("parts", "tlc2/TLC.class", "-loadTrace"),
    ("named-start", "tlc2/TLC.class", "sched=rlaction"),
    ("picking", "tlc2/TLC.class", "sched=rlaction"),
    ("monolith", "util/MonolithSpecExtractor.class", "CONFIG"),
    ("alias", "tlc2/tool/impl/ModelConfig.class", "ALIAS"),
    ("counterexample", "tla2sany/StandardModules/TLCExt.tla", "CounterExample =="),
    ("trace", "tla2sany/StandardModules/TLCExt.tla", "\nTrace =="),
    ("cache", "tla2sany/StandardModules/TLCExt.tla", "\nTLCCache("),
    ("byte-queue", "tlc2/tool/ModelChecker.class", "BAQueue"),
    ("byte-queue", "tlc2/tool/queue/IStateQueue.class", "BAQueue"),
    ("export-root", "tla2sany/xml/XMLExporter.class", "Restrict mode"),
    ("export-uncommented", "tla2sany/xml/XMLExporter.class", "pre-comments"),
    // The other builds would download the schema.
    ("export-schema", "tla2sany/xml/XMLExporter.class", "embedded in the jar"),
    // The formats of `-dumpTrace` that are TLA+ are written by CommunityModules.
    ("text-traces", "IOUtils.tla", "Serialize("),
];

/// The features of one build. The default has none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Features(BTreeSet<&'static str>);

impl Features {
    pub(crate) fn of(class_path: &ClassPath) -> Features {
        let holds =
            |file, word| class_path.file(file).is_some_and(|bytes| String::from_utf8_lossy(&bytes).contains(word));
        Features(SIGNS.into_iter().filter(|(_, file, word)| holds(file, *word)).map(|(feature, ..)| feature).collect())
    }

    pub(crate) fn has(&self, feature: &str) -> bool {
        self.0.contains(feature)
    }
}
