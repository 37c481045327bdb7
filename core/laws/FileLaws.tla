---- MODULE FileLaws ----
\* What a value must be once IOUtils or CSV has written it and read it back.
\* The binary format is also that of TLC's queue of states.
LOCAL INSTANCE Integers
LOCAL INSTANCE Sequences
LOCAL INSTANCE TLC

\* @type: (Set(a), Bool) => Set(a);
SetViaFile(set_f, zipped_f) == CASE zipped_f \in BOOLEAN -> set_f

\* @type: (a -> b, Bool) => (a -> b);
FunctionViaFile(function_f, zipped_f) == CASE zipped_f \in BOOLEAN -> function_f

\* @type: { a: Seq(b), b: Str, c: Int } => { a: Seq(b), b: Str, c: Int };
RecordViaFile(record_f) == record_f

\* The others write a value that TLC has worked out in full, as it has a state. This one writes it as it comes.
\* @type: Set(a) => Set(a);
ViaFileAtOnce(set_f) == set_f

\* @type: Str => Str;
TextViaFile(text_f) == CASE text_f \in STRING -> text_f

\* @type: Int => Int;
NumberViaText(number_f) == CASE number_f \in Int -> number_f

\* The number of rows, and the rows as text.
\* @type: Seq(<<Int, Bool>>) => <<Int, Seq({ a: Str, b: Str })>>;
RowsViaCsv(rows_f) ==
  CASE rows_f \in Seq(Int \X BOOLEAN) ->
    <<Len(rows_f), [at_f \in DOMAIN rows_f |-> [a |-> ToString(rows_f[at_f][1]), b |-> IF rows_f[at_f][2] THEN "TRUE" ELSE "FALSE"]]>>
====
