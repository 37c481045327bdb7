# shellcheck shell=sh disable=SC2034,SC2154
start() {
  @START@ "$@"
}

# Runs TLC and reads its answer.
run() {
  rm -rf meta states.dump
  start "$@"
  own_status=$status
  steps=$(grep -c -e 'STARTMSG 2217:' -e 'STARTMSG 2107:' words)
  count=$(sed -n 's/.* generated, \([0-9,]*\) distinct states found.*/\1/p' words | tail -n 1 | tr -d ,)
  if grep -q -F @INTERNAL@ words || grep -q -F @STOPS@ words ||
    sed -n '/STARTMSG [0-9]*:[12] /,/ENDMSG/p' words | grep -q -F @PLACEHOLDERS@ ||
    { [ "$status" = 0 ] && ! is_among -continue "$@" && grep -q 'STARTMSG [0-9]*:1 ' words; } ||
    grep '_ALIASEvalError' output | grep -q -F @INTERNAL@; then
    actual="a crash (exit status $status)"
  else
    # Under -continue, the exit status need not tell of a violation.
    [ "$status" != 0 ] || ! grep -q -e 'STARTMSG 2110:' -e 'STARTMSG 2107:' words || status=12
    [ "$status" != 0 ] || ! grep -q -e 'STARTMSG 2112:' -e 'STARTMSG 2108:' -e 'STARTMSG 2116:' words || status=13
    # An assertion of the invariants stands for them.
    [ "$status" = 0 ] || ! grep -q -F '"tlafuzz: asserted"' output || status=12
    case $status in
      0) actual="pass, ${count:-0} distinct states" ;;
      10) if grep -q 'STARTMSG 2104:' words; then actual="false assumption"; else actual="an error (exit status 10)"; fi ;;
      11) actual="deadlock after $((steps - 1)) steps" ;;
      12) actual="counterexample after $((steps - 1)) steps" ;;
      13) actual="temporal violation" ;;
      *) actual="an error (exit status $status)" ;;
    esac
    ! is_at_limit @LIMITS@ || actual="a refusal at a limit"
  fi
}

# is_at_limit MESSAGE...: whether TLC has refused the model in one of the ways that it may.
is_at_limit() {
  for message; do
    ! sed -n '/STARTMSG [0-9]*:1 /,/ENDMSG/p' words | grep -q -F -e "$message" || return 0
  done
  return 1
}

is_among() {
  wanted=$1
  shift
  for arg; do [ "$arg" != "$wanted" ] || return 0; done
  return 1
}

errors() {
  sed -n '/STARTMSG [0-9]*:1 /,/ENDMSG/p' output | grep -v '^@!@!@'
}

run_simplest() {
  run -tool Simplest
}

# The states that the last run dumped, one on a line and without spaces.
dumped_states() {
  awk '/^State [0-9]*:/ { print ""; next } { gsub(/[ \r]/, ""); printf "%s", $0 }' states.dump
}

# require_states COUNT: fails if the last run dumped fewer different states.
require_states() {
  [ "$(dumped_states | sort -u | grep -c .)" -ge "$1" ] || { echo "  but it dumps fewer than $1 different states" && fail; }
}

# forbid STATE: fails if the last run found this unreachable state, which is written without spaces.
forbid() {
  [ -f states.dump ] || return 0
  if dumped_states | grep -q -F -x -e "$1"; then
    printf '  but it finds a state that cannot be reached: %s\n' "$1"
    fail
  fi
}

# The values of the last run's trace and the step that closes its loop, without spaces.
shown_behaviour() {
  sed -n -e 's/^State \([0-9]*: Stuttering\)/\1/' -e 's/^Back to state \([0-9]*\): .*/\1/p' -e 's/: Back to.*//p' \
    -e 's/: Stuttering.*//p' -e '/^\/\\ /p' -e '/^[A-Za-z0-9_]* = /p' output | tr -d ' \n'
}

# forbid_lasso LASSO: fails if the last run printed this wrong lasso, which is written without spaces.
forbid_lasso() {
  [ "$(shown_behaviour)" != "$1" ] || { echo "  but its lasso does not show that" && fail; }
}

shown() {
  echo "$own_status $(shown_behaviour) $(grep -F '"tlafuzz: picks"' output | head -n 1)"
}

# require_same ARGUMENT...: fails if a run with these has another status, behaviour or random pick than the last one.
require_same() {
  before=$(shown)
  run "$@"
  [ "$(shown)" = "$before" ] || { echo "  but its answer is another without -tool" && fail; }
}

# run_again ARGUMENT...: runs TLC on what its last run wrote, with its output in the file `second-output`.
run_again() {
  for arg; do
    shift
    [ "$arg" != @CHECKPOINT@ ] || arg=$(echo saved/*)
    set -- "$@" "$arg"
  done
  start "$@"
  cp output second-output
}

# export_tree CLASS ARGUMENT...: runs SANY's exporter, with its output in the file `tree.xml`.
export_tree() {
  main=$1
  shift
  start "$@"
  main=
  cp output tree.xml
}

require_text() {
  grep -q -F -e "$1" output || { echo "  but it does not print $1" && fail; }
}

require_trace() {
  [ -n "$(shown_behaviour)" ] || { echo "  but it prints no trace" && fail; }
}

forbid_zero_status() {
  [ "$own_status" != 0 ] || { echo "  but it exits with 0" && fail; }
}

forbid_twice() {
  [ "$(grep -c -F -e "$1" output)" -lt 2 ] || { echo "  but it prints $1 twice" && fail; }
}

# forbid_pass: fails if the last run passed, where its mode cannot miss the violation.
forbid_pass() {
  case $actual in pass*) echo "  but it cannot miss that in this mode" && fail ;; esac
}
