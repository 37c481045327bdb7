---- MODULE M ----
EXTENDS Integers, Sequences, Variants
VARIABLE
  \* @type: Set(Set(Int));
  x
Init == x = {{3}}
Next == x' = x
Inv == (SUBSET {3, 4}) /= x
====
