---- MODULE JsonLaws ----
\* What a value must be once it has been written to a JSON file and read back.
\* JSON keeps only some kinds of value, so a law has no value for an argument of another kind.
LOCAL INSTANCE Integers
LOCAL INSTANCE Sequences
LOCAL INSTANCE FiniteSets
LOCAL INSTANCE TLC

\* @type: Seq(Int) => Seq(Int);
NumbersViaJson(numbers_j) == CASE numbers_j \in Seq(Int) -> numbers_j

\* @type: Seq(Seq(Str)) => Seq(Seq(Str));
TableViaJson(table_j) == CASE table_j \in Seq(Seq(STRING)) -> table_j

\* @type: { a: Seq(Int), b: Str, c: Bool } => { a: Seq(Int), b: Str, c: Bool };
RecordViaJson(record_j) == CASE record_j \in [a: Seq(Int), b: STRING, c: BOOLEAN] -> record_j

\* @type: Seq({ a: Seq(Bool), b: Str }) => Seq({ a: Seq(Bool), b: Str });
LinesViaJson(lines_j) == CASE lines_j \in Seq([a: Seq(BOOLEAN), b: STRING]) -> lines_j

\* A set becomes a list that has each element once.
\* @type: Set(Int) => <<Int, Set(Int)>>;
SetViaJson(set_j) == CASE set_j \subseteq Int -> <<Cardinality(set_j), set_j>>

\* A function that is no sequence becomes an object, whose keys are text.
\* @type: (Int -> Int) => (Int -> Int);
FunctionViaJson(function_j) ==
  IF DOMAIN function_j = 1..Cardinality(DOMAIN function_j)
  THEN function_j
  ELSE [key_j \in {ToString(at_j) : at_j \in DOMAIN function_j} |->
          function_j[CHOOSE at_j \in DOMAIN function_j : ToString(at_j) = key_j]]

\* @type: (Seq(Seq(Int)), Seq(Seq(Int))) => Bool;
HaveSameJson(left_j, right_j) == CASE {left_j, right_j} \subseteq Seq(Seq(Int)) -> left_j = right_j

\* The fields and lines of two files that a person might have written.
\* @type: Int => Int;
GivenNumber(at_j) == <<1, -2, 2147483647>>[at_j]

\* @type: Bool => <<Str, Seq(Seq(Bool))>>;
GivenFields(wanted_j) == CASE wanted_j -> <<"q\"\\A/\n", <<<<>>, <<FALSE>>>>>>

\* @type: Int => Seq({ a: Int });
GivenLines(from_j) == CASE from_j \in 1..3 -> SubSeq(<<[a |-> 1], [a |-> -1], [a |-> 0]>>, from_j, 3)
====
