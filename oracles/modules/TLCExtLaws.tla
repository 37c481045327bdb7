---- MODULE TLCExtLaws ----
\* Calls the operators of TLCExt that depend on nothing but their arguments.
LOCAL INSTANCE TLCExt

ViaNoOp(value_e) == TLCNoOp(value_e)

AssertsEqual(left_e, right_e) == AssertEq(left_e, right_e)

HaveSameFingerprint(left_e, right_e) == TLCFP(left_e) = TLCFP(right_e)
====
