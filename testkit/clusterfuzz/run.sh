#!/bin/sh
# Builds for OSS-Fuzz twice, with the installed checkers and with two faults planted in TLC, and runs drive.py on both.
set -eu
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

installed() {
  sed -n "s/^$1[^:]*: //p" "$work/installed" | sed 's/ (.*//'
}

plant() {
  TLAFUZZ_TLC=$1 cargo run --quiet --package tlafuzz-testkit --bin plant-fault -- "$2"
}

[ -d target/clusterfuzz ] || python3 -m pip install --quiet --target target/clusterfuzz clusterfuzz==2.6.0
cargo run --quiet --package tlafuzz -- install >"$work/installed"
JAVA_HOME=$(installed java)
tlc=$(installed tlc)
apalache=$(installed apalache)
export JAVA_HOME
OUT=$work/sound TLAFUZZ_TLC=$tlc TLAFUZZ_APALACHE=$apalache TLAFUZZ_CHECKERS=tlc${apalache:+,apalache} scripts/oss-fuzz-build
OUT=$work/faulty TLAFUZZ_TLC=$(plant "$(plant "$tlc" tail)" union) TLAFUZZ_CHECKERS=tlc scripts/oss-fuzz-build

# A bot has none of our variables, and LOCAL_DEVELOPMENT keeps ClusterFuzz from logging to a cloud service.
mkdir "$work/tmp"
env -i PATH="$PATH" HOME="$work" TMPDIR="$work/tmp" TLAFUZZ_SECONDS="${TLAFUZZ_SECONDS:-30}" PYTHONPATH=target/clusterfuzz \
  LOCAL_DEVELOPMENT=True "$(python3 -c 'import sys; print(sys.executable)')" -B -u testkit/clusterfuzz/drive.py \
  "$work/sound" "$work/faulty"
