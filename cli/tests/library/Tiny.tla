---- MODULE Tiny ----
LOCAL INSTANCE Integers
LOCAL INSTANCE Sequences

Larger(a, b) == IF a > b THEN a ELSE b

Backwards(s) == [k \in 1..Len(s) |-> s[Len(s) + 1 - k]]

Anyone(S) == CHOOSE member \in S : TRUE
====
