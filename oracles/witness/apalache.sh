# shellcheck shell=sh disable=SC2034,SC2154
# Runs Apalache and reads its answer.
[ ! -f "$build/lib/apalache.jar" ] || build=$build/lib/apalache.jar

run() {
  # A first run may write the module that the second checks.
  if [ "${5:-}" = "then" ]; then
    jvm @JAVA_ARGS@ "$1" "$2" "$3" "$4"
    shift 5
  fi
  rm -rf out violation.tla Printed.tla
  jvm @JAVA_ARGS@ "$@"
  [ ! -d out ] || find out -name violation.tla -exec cp {} . \;
  case $(sed -n 's/^The outcome is: \([A-Za-z]*\).*/\1/p' words) in
    NoError) actual=pass ;;
    ExecutionsTooShort | Deadlock) actual="all behaviours end early" ;;
    Error) actual="counterexample after $(($(grep -c '^State[0-9]* ==' violation.tla) - 1)) steps" ;;
    *) actual="an error (exit status $status)" ;;
  esac
  [ "$1 $status" != "parse 0" ] || actual=parsed
  ! grep -q -e 'Please report an issue' -e 'Exception in thread' words || actual="a crash (exit status $status)"
}

errors() {
  grep -e ' E@' -e 'Please report an issue' output | sed 's/ *E@.*//'
}

run_simplest() {
  run check --config=Simplest.cfg --length=1 --out-dir=out Simplest.tla
}
