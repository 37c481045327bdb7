---- MODULE Apalache ----
\* Apalache's folds and conversions, for a checker that does not have them built in.
\* The odd names keep clear of those of any module that extends this one.
\* A fold stands in a tuple, so that TLC evaluates it as a value even in an action. There it would try every disjunct.
LOCAL INSTANCE Naturals
LOCAL INSTANCE Sequences

ApaFoldSet(Combine_a(_, _), start_a, set_a) ==
  LET RECURSIVE Over_a(_)
      Over_a(rest_a) ==
        IF rest_a = {} THEN start_a
        ELSE LET last_a == CHOOSE any_a \in rest_a : TRUE IN Combine_a(Over_a(rest_a \ {last_a}), last_a)
  IN <<Over_a(set_a)>>[1]

ApaFoldSeqLeft(Combine_a(_, _), start_a, items_a) ==
  LET RECURSIVE UpTo_a(_)
      UpTo_a(count_a) == IF count_a = 0 THEN start_a ELSE Combine_a(UpTo_a(count_a - 1), items_a[count_a])
  IN <<UpTo_a(Len(items_a))>>[1]

MkSeq(length_a, Item_a(_)) ==
  LET RECURSIVE UpTo_a(_)
      UpTo_a(count_a) == IF count_a <= 0 THEN <<>> ELSE Append(UpTo_a(count_a - 1), Item_a(count_a))
  IN UpTo_a(length_a)

FunAsSeq(function_a, length_a, capacity_a) == MkSeq(length_a, LAMBDA index_a : function_a[index_a])

Expand(set_a) == set_a

SetAsFun(pairs_a) ==
  [key_a \in {pair_a[1] : pair_a \in pairs_a} |-> (CHOOSE pair_a \in pairs_a : pair_a[1] = key_a)[2]]
====
