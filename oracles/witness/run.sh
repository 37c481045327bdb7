#!/bin/sh
# usage: run.sh [--debug] [jar, class path or program]
#
# Exits with 1 while the checker has the defect, 0 once it has not, and 125 if the build cannot be used, as
# `git bisect run` expects. With --debug, a JVM waits for a Java debugger on port 5005.
set -u

build=@BUILD@
# If the defect is a hang, the seconds after which a run counts as hung.
limit=@LIMIT@
debug=
for arg; do
  case $arg in
    --debug) debug=-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:5005 ;;
    -*) sed -n 's/^# usage/usage/p' "$0" >&2 && exit 125 ;;
    *) build=$arg ;;
  esac
done
build=$(printf '%s\n' "$build" | tr : '\n' | while IFS= read -r part; do
  case $part in (/*) printf '%s:' "$part" ;; (?*) printf '%s:' "$PWD/$part" ;; esac
done)
build=${build%:}

work=$(mktemp -d) || exit 125
child=
trap '[ -z "$child" ] || kill -KILL "$child"; rm -rf "$work"' EXIT
trap 'exit 130' HUP INT TERM
cp -R "$(dirname "$0")/." "$work" && cd "$work" && mkdir .tlaplus || exit 125
echo NO_STATISTICS >.tlaplus/esc.txt

# launch COMMAND...: runs the command with its output in the file `output`, and sets $status. The file `words` is that
# output with its strings emptied, so that no string in a state is taken for a message of the checker.
launch() {
  is_late=
  if [ -z "$limit" ] || [ -n "$debug" ]; then
    "$@" >output 2>&1 </dev/null
  else
    "$@" >output 2>&1 </dev/null &
    child=$! waited=0
    while kill -0 "$child" 2>/dev/null && [ -z "$is_late" ]; do
      sleep 1
      waited=$((waited + 1))
      [ "$waited" -lt "$limit" ] || { kill -KILL "$child" 2>/dev/null && is_late=true; }
    done
    wait "$child" 2>/dev/null
  fi
  # shellcheck disable=SC2034 # The checker's own part of the script reads the status.
  status=$? child=
  LC_ALL=C sed -E 's/"([^"\\]|\\.)*"/""/g' output >words
}

jvm() {
  [ -z "$debug" ] || echo "The JVM waits for a debugger on 127.0.0.1:5005" >&2
  launch "${JAVA_HOME:+$JAVA_HOME/bin/}java" ${debug:+"$debug"} -Xss8m -XX:TieredStopAtLevel=1 -Duser.language=en \
    -Duser.country=US -Duser.home="$work" -Djava.io.tmpdir="$work" "$@"
}

# The checker's part follows. `run` runs the checker and sets $actual to its answer, `errors` shows why it gave no
# verdict, and `run_simplest` runs it on a module with one state.
actual=
require_file() {
  [ -s "$1" ] || { echo "  but it does not write $1" && fail; }
}

has_text() {
  [ -f "$1" ] && { tr -d ' \t\r\n' <"$1" && echo; } | grep -q -F -f "$2"
}

# forbid_text FILE TEXT [BESIDE]: fails if FILE has what the file TEXT holds, white space aside. With BESIDE, only if the
# output has what that file holds too.
forbid_text() {
  if has_text "$1" "$2" && { [ $# = 2 ] || has_text output "$3"; }; then
    echo "  but $1 has the wrong text that is in $2"
    fail
  fi
}

@CHECKER@

unusable() {
  echo "This build cannot be used: $1"
  tail -n 5 output
  exit 125
}

# fail: reports the defect, unless the build cannot even check the simplest module.
fail() {
  printf '%s\n' '---- MODULE Simplest ----' 'VARIABLE' '  \* @type: Int;' '  x' 'Init == x = 0' \
    'Next == UNCHANGED x' 'Inv == x = 0' '====' >Simplest.tla
  printf 'INIT Init\nNEXT Next\nINVARIANT Inv\n' >Simplest.cfg
  run_simplest
  case $is_late$actual in pass*) ;; *) unusable "it does not pass a module with one state." ;; esac
  echo "The defect is there."
  exit 1
}

# check PURPOSE RIGHT_ANSWERS AN_ERROR_MEANS ARGUMENT...
check() {
  purpose=$1 expected=$2 error_means=$3
  shift 3
  run "$@"
  debug=
  [ -z "$is_late" ] || actual="no answer within $limit s"
  printf '%s\n  expected: %s\n  actual:   %s\n' "$purpose" "$expected" "$actual"
  # A run that may be refused has left nothing for the further checks.
  case $expected:$actual in *" or an error:an error"* | *":a refusal at a limit") echo "The defect is not there." && exit ;; esac
  case $actual in "a crash"* | "an error"*)
    [ "$error_means" = defect ] || unusable "it gives no verdict."
    errors | head -n 6 | sed 's/^/    /'
    ;;
  esac
  case $expected:$actual in "no crash:a crash"*) fail ;; "no crash:"* | "an error:an error"*) return ;; esac
  # A right answer may be the verdict alone.
  case " or $expected or " in *" or $actual or "* | *" or ${actual%%[, ]*} or "*) ;; *) fail ;; esac
}

# check_twin ARGUMENT...: the equivalent variant in twin/ must get the same answer as the modules checked last.
check_twin() {
  cp twin/* . || exit 125
  check "the same, rewritten" "$actual" defect "$@"
}

# forbid_words WORD...: fails if the output still has every word of the message that gave the wrong reason or place.
forbid_words() {
  for word; do
    grep -q -F -e "$word" output || return 0
  done
  echo "  but it gives the wrong reason or place"
  fail
}

@CHECKS@
echo "The defect is not there."
