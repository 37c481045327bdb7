---- MODULE TLCExtLaws ----
\* What the operators of TLCExt that depend on nothing but their arguments must come to.

\* @type: a => a;
ViaNoOp(value_e) == value_e

\* @type: (a, a) => Bool;
AssertsEqual(left_e, right_e) == left_e = right_e

\* Equal values have one fingerprint, however they are represented.
\* @type: (a, a) => Bool;
HaveSameFingerprint(left_e, right_e) == CASE left_e = right_e -> TRUE
====
