# shellcheck shell=sh disable=SC2034,SC2154
# Runs TLC and reads its answer.
run() {
  rm -rf meta states.dump
  jvm @JAVA_ARGS@ "$@"
  steps=$(grep -c -e 'STARTMSG 2217:' -e 'STARTMSG 2107:' words)
  count=$(sed -n 's/.* generated, \([0-9,]*\) distinct states found.*/\1/p' words | tail -n 1 | tr -d ,)
  if grep -q -F @INTERNAL@ words || { [ "$status" = 0 ] && grep -q 'STARTMSG [0-9]*:1 ' words; }; then
    actual="a crash (exit status $status)"
  else
    case $status in
      0) actual="pass, ${count:-0} distinct states" ;;
      10) actual="false assumption" ;;
      11) actual="deadlock after $((steps - 1)) steps" ;;
      12) actual="counterexample after $((steps - 1)) steps" ;;
      13) actual="temporal violation" ;;
      *) actual="an error (exit status $status)" ;;
    esac
  fi
}

errors() {
  sed -n '/STARTMSG [0-9]*:1 /,/ENDMSG/p' output | grep -v '^@!@!@'
}

run_simplest() {
  run -tool Simplest
}

# forbid STATE: fails if the last run found this unreachable state, which is written without spaces.
forbid() {
  [ -f states.dump ] || return 0
  if awk '/^State [0-9]*:/ { print ""; next } { gsub(/[ \r]/, ""); printf "%s", $0 }' states.dump | grep -q -F -x -e "$1"; then
    printf '  but it finds a state that cannot be reached: %s\n' "$1"
    fail
  fi
}

# forbid_lasso LASSO: fails if the last run printed this wrong lasso, which is written without spaces.
forbid_lasso() {
  if [ "$(sed -n -e 's/: Back to.*//p' -e 's/: Stuttering.*//p' -e '/^\/\\ /p' output | tr -d ' \n')" = "$1" ]; then
    echo "  but its lasso does not show that"
    fail
  fi
}
