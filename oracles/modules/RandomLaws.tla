---- MODULE RandomLaws ----
\* Picks at random, and says whether what was picked is legal. A quantifier over one element makes each pick once.
LOCAL INSTANCE Naturals
LOCAL INSTANCE FiniteSets
LOCAL INSTANCE TLC
LOCAL INSTANCE Randomization

PicksElement(set_r) == \A picked_r \in {RandomElement(set_r)} : picked_r \in set_r

PicksSubset(size_r, set_r) ==
  \A picked_r \in {RandomSubset(size_r, set_r)} : picked_r \subseteq set_r /\ Cardinality(picked_r) = size_r

PicksSubsets(count_r, size_r, set_r) ==
  \A picked_r \in {RandomSetOfSubsets(count_r, size_r, set_r)} :
    Cardinality(picked_r) <= count_r /\ \A subset_r \in picked_r : subset_r \subseteq set_r

PicksEveryElement(set_r) ==
  /\ \A element_r \in set_r : \E try_r \in 1..300 : RandomElement(set_r) = element_r
  /\ \A element_r \in set_r : \E try_r \in 1..300 : element_r \in RandomSubset(1, set_r)

PicksEveryPair(set_r) ==
  \A one_r, other_r \in set_r : one_r /= other_r => \E try_r \in 1..2000 : RandomSubset(2, set_r) = {one_r, other_r}
====
