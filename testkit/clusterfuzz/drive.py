"""Drives two builds for OSS-Fuzz with ClusterFuzz's own libFuzzer engine and crash parser, on this machine alone.

The first build is sound. In the second, TLC's `Tail` and `\\cup` are wrong.
"""

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from clusterfuzz import environment, fuzz, stacktraces

LIMITS = ["-timeout=25", "-rss_limit_mb=2560"]

# How long a bot fuzzes, and how long ClusterFuzz lets a reproduction take.
FUZZING_SECONDS = int(os.environ.get("TLAFUZZ_SECONDS", "30"))
REPRODUCING_SECONDS = 60

# The crashers that are collected from the faulty build, at the least and at the most.
CRASHERS = range(4, 12)

KNOWN_DEFECT = """---- MODULE M ----
EXTENDS Naturals
VARIABLE
  \\* @type: Int;
  x
Init == x = (0 - 1) \\div 2
Next == UNCHANGED x
====
"""


def require(holds: bool, what: str, log: str = "") -> None:
    if not holds:
        sys.exit(f"{log[-4000:]}\nFAILED: {what}")


def new_folder() -> str:
    return tempfile.mkdtemp()


def run_bot(engine: Any, target: Path, corpus: str, seed: int, seconds: int) -> Any:
    """One session of a bot, which also merges what it has found into its corpus."""
    options = engine.prepare(corpus, str(target), str(target.parent))
    options.arguments += [*LIMITS, f"-seed={seed}"]
    options.analyze_dictionary = False
    return engine.fuzz(str(target), options, new_folder(), seconds)


def crash_state(log: str) -> str:
    """What ClusterFuzz groups a crash by."""
    crash = stacktraces.StackParser().parse(log)
    return " ".join(f"{crash.crash_type}: {crash.crash_state}".split())


def fuzz_and_merge(engine: Any, target: Path) -> None:
    corpora, merged = [new_folder(), new_folder()], new_folder()
    runs = 0
    for seed, corpus in enumerate(corpora, 1):
        result = run_bot(engine, target, corpus, seed, FUZZING_SECONDS)
        require(not result.crashes, f"{target.name} crashes on a sound build", result.logs)
        runs += result.stats["number_of_executed_units"]
    result = engine.minimize_corpus(str(target), LIMITS, corpora, merged, new_folder(), 3600)
    before, after = sum(len(os.listdir(corpus)) for corpus in corpora), len(os.listdir(merged))
    require(0 < after < before, f"{target.name} merges {before} inputs into {after}", result.logs)
    print(f"  {target.name}: {runs} inputs, no crash; two corpora of {before} files merge into {after}")


def pass_known_defect(engine: Any, target: Path) -> None:
    module = Path(new_folder(), "known")
    module.write_text(KNOWN_DEFECT)
    result = engine.reproduce(str(target), str(module), LIMITS, REPRODUCING_SECONDS)
    require(result.return_code == 0 and " known" in result.output, "a known defect does not pass", result.output)
    print(f"  {target.name}: a known defect passes in {result.time_executed:.0f} s")


def tell_bugs_apart(engine: Any, target: Path) -> None:
    crashers: dict[str, list[str]] = {}
    for seed in range(1, CRASHERS.stop):
        if seed > CRASHERS.start and len(crashers) > 1:
            break
        # Without the seeds, each bot meets the bugs in another order.
        corpus = new_folder()
        Path(f"{target}_seed_corpus.zip").unlink(missing_ok=True)
        result = run_bot(engine, target, corpus, seed, 600)
        require(len(result.crashes) == 1, "a faulty build does not crash", result.logs)
        crashers.setdefault(crash_state(result.crashes[0].stacktrace), []).append(result.crashes[0].input_path)
    require(len(crashers) == 2, f"two bugs come out as {list(crashers)}")
    for state, (first, *others) in crashers.items():
        small = os.path.join(new_folder(), "minimised")
        engine.minimize_testcase(str(target), LIMITS, first, small, 300)
        for file in [first, small]:
            again = engine.reproduce(str(target), file, LIMITS, REPRODUCING_SECONDS)
            require(crash_state(again.output) == state, f"{file} does not reproduce as {state}", again.output)
        sizes = [os.path.getsize(file) for file in [first, small]]
        print(f"  {target.name}: {1 + len(others)} crashers of `{state}`; {sizes[0]} bytes minimise to {sizes[1]}")


def main() -> None:
    sound, faulty = (Path(folder).resolve() for folder in sys.argv[1:])
    engine = fuzz.get_engine("libFuzzer")
    with environment.Environment("libFuzzer", "address", str(sound)):
        found = sorted(Path(target) for target in fuzz.get_fuzz_targets(str(sound)))
        targets = [target for target in found if target.name.endswith("_tlc") or target.name == "gbt_apalache"]
        require(len(targets) >= 9, f"ClusterFuzz finds only {found}")
        for target in targets:
            fuzz_and_merge(engine, target)
            if target.name.startswith("gbt_"):
                pass_known_defect(engine, target)
    with environment.Environment("libFuzzer", "address", str(faulty)):
        tell_bugs_apart(engine, faulty / "gbt_tlc")


if __name__ == "__main__":
    main()
