---- MODULE M ----
EXTENDS Integers, Sequences, Variants
VARIABLE
  \* @type: Int;
  x
Init == x = 0
Next == x < 1 /\ x' = x + 1
Inv == x < 5
====
