\* expect: pass, 0 distinct states
---- MODULE Values ----
EXTENDS Integers, Sequences, FiniteSets, Bags, TLC, Apalache, Variants
CONSTANTS m1, m2
a ++ b == 2 * a + b
a (.) b == a * b
s^+ == Append(s, 0)
Twice(F(_), x) == F(F(x))
With(F(_, _), x) == F(x, x)
RECURSIVE Sum(_), IsEven(_), IsOdd(_)
Sum(S) == IF S = {} THEN 0 ELSE LET x == CHOOSE y \in S : TRUE IN x + Sum(S \ {x})
IsEven(n) == n = 0 \/ IsOdd(n - 1)
IsOdd(n) == n /= 0 /\ IsEven(n - 1)
fact[n \in Nat] == IF n = 0 THEN 1 ELSE n * fact[n - 1]
bag == SetToBag({1, 2}) (+) SetToBag({2})

ASSUME -2^2 = -4 /\ -7 \div 2 = -3 /\ (-7) \div 2 = -4 /\ -7 % 2 = 1 /\ 1 + 2 - 3 * 4 = -9 /\ \h1F = \b11111
ASSUME 1 ++ 2 ++ 3 = 11 /\ 2 \odot 3 = 6 /\ <<1>>^+ = <<1, 0>>
ASSUME Twice(LAMBDA x : x * 3, 1) = 9 /\ Twice(Tail, <<1, 2, 3>>) = <<3>> /\ With(+, 2) = 4 /\ With(++, 1) = 3
ASSUME Sum(1..4) = 10 /\ IsEven(10) /\ fact[5] = 120
ASSUME Cardinality(SUBSET (1..3)) = 8 /\ UNION {{1}, 2..3} = 1..3 /\ Cardinality([{1, 2} -> BOOLEAN]) = 4
ASSUME {1} \X {2} \X {3} = {<<1, 2, 3>>} /\ ({1} \X {2}) \X {3} = {<<<<1, 2>>, 3>>}
ASSUME [a : {1}, b : {2, 3}] = {[b |-> 2, a |-> 1], [a |-> 1, b |-> 3]} /\ DOMAIN [a |-> 1] = {"a"}
ASSUME <<1, 2>> \in Seq(Nat) /\ -1 \notin Nat /\ {1} \in SUBSET Int /\ "a" \in STRING /\ <<0, "a">> \in Int \X STRING
ASSUME [x \in 1..40 |-> x] \in [1..40 -> Nat] /\ [a |-> {1}] \in [a : SUBSET (1..99)] /\ {-1, 1} \cap Nat = {1}
ASSUME {x + y : x, y \in 1..2} = 2..4 /\ {<<x, y>> \in (1..2) \X (1..2) : x < y} = {<<1, 2>>}
ASSUME [x \in 1..2, <<y, z>> \in {<<3, 4>>} |-> x + z][2, <<3, 4>>] = 6 /\ \A x \in 1..2, y \in {} : x = y
ASSUME [[a |-> <<1, 2>>] EXCEPT !.a[2] = @ + 1, !.a[1] = @ * 5] = [a |-> <<5, 3>>] /\ [<<1>> EXCEPT ![2] = 0] = <<1>>
ASSUME SubSeq(<<1, 2, 3>>, 2, 3) = <<2, 3>> /\ SubSeq(<<>>, 5, 4) = <<>> /\ "a" \o "\"" = "a\"" /\ Len("ab") = 2
ASSUME SelectSeq(<<1, 2>>, IsOdd) = <<1>> /\ SortSeq(<<2, 3, 1>>, >) = <<3, 2, 1>> /\ (1 :> 2 @@ 1 :> 3) = <<2>>
ASSUME Cardinality(Permutations({m1, m2})) = 2 /\ m1 /= m2 /\ m1 /= 1 /\ ToString(12) = "12" /\ Assert(TRUE, "")
ASSUME IsABag(bag) /\ CopiesIn(2, bag) = 2 /\ BagCardinality(bag) = 3 /\ BagToSet(bag (-) SetToBag({1})) = {2}
ASSUME BagIn(1, bag) /\ EmptyBag \sqsubseteq bag /\ BagUnion({bag, SetToBag({1})}) = <<2, 2>>
ASSUME BagOfAll(LAMBDA x : IF x = x THEN 0 ELSE 1, bag) = (0 :> 3)
ASSUME ApaFoldSet(+, 0, 1..4) = 10 /\ ApaFoldSeqLeft(++, 0, <<1, 0, 1>>) = 5 /\ MkSeq(2, LAMBDA i : -i) = <<-1, -2>>
ASSUME Expand(SUBSET {1}) = {{}, {1}}
ASSUME SetAsFun({<<1, "a">>}) = <<"a">> /\ FunAsSeq([i \in 1..3 |-> i], 2, 3) = <<1, 2>>
ASSUME VariantTag(Variant("A", 1)) = "A" /\ VariantFilter("A", {Variant("A", 1), Variant("B", "b")}) = {1}
ASSUME VariantGetOrElse("A", Variant("B", UNIT), 7) = 7 /\ VariantGetUnsafe("A", Variant("A", 1)) = 1
====
---- CONFIG Values ----
CONSTANTS m1 = m1 m2 = m2
====
