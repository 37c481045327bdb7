# shellcheck shell=sh disable=SC2034,SC2154
# rule VERDICT STATUS TEXT: the first rule that fits the run gives the verdict. An empty STATUS or TEXT fits any run.
rule() {
  [ -z "$actual" ] && [ "${2:-$status}" = "$status" ] && { [ -z "$3" ] || grep -q -F -e "$3" output; } && actual=$1
}

# count BEFORE AFTER: prints the count of states, which is the last number in the output between the two texts.
count() {
  BEFORE=$1 AFTER=$2 awk '{
    for (rest = $0; match(rest, /[0-9][0-9,]*/); rest = substr(rest, RSTART + RLENGTH)) {
      number = substr(rest, RSTART, RLENGTH)
      if (index($0, ENVIRON["BEFORE"] number ENVIRON["AFTER"])) { gsub(/,/, "", number); found = number }
    }
  } END { if (found != "") printf ", %s distinct states", found }' output
}

run() {
  launch env HOME="$work" "$build" "$@"
  actual=
  @RULES@
  case $actual in
    pass) actual=pass$(@COUNT@) ;;
    fail) actual="an error (exit status $status)" ;;
    crash | "") actual="a crash (exit status $status)" ;;
  esac
}

errors() {
  tail -n 6 output
}

run_simplest() {
  run @SIMPLEST@
}
