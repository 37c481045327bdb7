---- MODULE RegisterLaws ----
\* Sets TLC's registers, and reads the first one that was set.
LOCAL INSTANCE TLC

ViaRegister(number_g, value_g) == IF TLCSet(number_g, value_g) THEN TLCGet(number_g) ELSE "not set"

ViaTwoRegisters(first_g, one_g, second_g, other_g) ==
  IF TLCSet(first_g, one_g) /\ TLCSet(second_g, other_g) THEN TLCGet(first_g) ELSE "not set"
====
