---- MODULE RegisterLaws ----
\* A register gives back the value that was last put in it.
LOCAL INSTANCE Naturals

\* @type: (Int, a) => a;
ViaRegister(number_g, value_g) == CASE number_g \in 0..9 -> value_g

\* @type: (Int, a, Int, a) => a;
ViaTwoRegisters(first_g, one_g, second_g, other_g) ==
  CASE {first_g, second_g} \subseteq 0..9 -> IF first_g = second_g THEN other_g ELSE one_g
====
