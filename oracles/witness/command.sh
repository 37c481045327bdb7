# shellcheck shell=sh disable=SC2034,SC2154
# rule VERDICT STATUS TEXT: the first whose status and text fit gives the verdict. An empty one fits anything.
rule() {
  [ -z "$actual" ] && [ "${2:-$status}" = "$status" ] && { [ -z "$3" ] || grep -q -F -e "$3" output; } && actual=$1
}

# count BEFORE AFTER: the number between two texts.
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
