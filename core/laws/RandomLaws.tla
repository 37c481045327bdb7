---- MODULE RandomLaws ----
\* Whatever is picked at random must be legal. Each operator is defined only where something can be picked.
LOCAL INSTANCE Naturals
LOCAL INSTANCE FiniteSets

LOCAL TrueIf(condition_r) == CASE condition_r -> TRUE

\* @type: Set(a) => Bool;
PicksElement(set_r) == TrueIf(set_r /= {})

\* @type: (Int, Set(a)) => Bool;
PicksSubset(size_r, set_r) == TrueIf(size_r \in 0..Cardinality(set_r))

\* @type: (Int, Int, Set(a)) => Bool;
PicksSubsets(count_r, size_r, set_r) == TrueIf(count_r \in 0..Cardinality(set_r) /\ size_r \in 1..Cardinality(set_r))

\* Each of a few elements is picked at some time. Three hundred fair picks miss one less than once in 10^36 times.
\* @type: Set(a) => Bool;
PicksEveryElement(set_r) == TrueIf(Cardinality(set_r) \in 1..4)

\* So is each pair of them.
\* @type: Set(a) => Bool;
PicksEveryPair(set_r) == TrueIf(Cardinality(set_r) \in 2..5)
====
