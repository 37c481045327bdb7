---- MODULE M ----
EXTENDS Integers, Sequences, Variants
VARIABLE
  \* @type: Set(Int);
  x
Init == \E k \in {1, 2} : x = 1..k
Next == x' = x
Inv == x /= {}
====
