---- MODULE M ----
EXTENDS Integers, Sequences, Variants
VARIABLE
  \* @type: { f: Int -> Set(Str), s: Seq(Bool), v: A(Int) | B(<<Int, Str>>) };
  x
Init == x = [f |-> [k \in {2} |-> {"a"}], s |-> <<>>, v |-> Variant("A", -1)]
Next == x' = [x EXCEPT !.s = Append(@, TRUE), !.v = Variant("B", <<1, "b">>)]
Inv == Len(x.s) = 0
====
