---- MODULE FileLaws ----
\* Writes a value to a file in the working folder, and reads it back. The operands are evaluated before anything is written.
LOCAL INSTANCE Sequences
LOCAL INSTANCE TLC
LOCAL INSTANCE TLCExt
LOCAL INSTANCE IOUtils
LOCAL INSTANCE CSV

LOCAL Only(set_f) == CHOOSE only_f \in set_f : TRUE

LOCAL AsItIs(value_f, zipped_f) ==
  IF IOSerialize(value_f, "value.bin", zipped_f) THEN IODeserialize("value.bin", zipped_f) ELSE "not written"

\* Taking its fingerprint works out every part of a value.
LOCAL ViaFile(value_f, zipped_f) ==
  Only({IF TLCFP(v_f) = TLCFP(v_f) THEN AsItIs(v_f, z_f) ELSE "no fingerprint" : v_f \in {value_f}, z_f \in {zipped_f}})

LOCAL Writes(text_f, file_f) ==
  Serialize(text_f, file_f, [format |-> "TXT", charset |-> "UTF-8", openOptions |-> <<"WRITE", "CREATE", "TRUNCATE_EXISTING">>]).exitValue = 0

SetViaFile(set_f, zipped_f) == ViaFile(set_f, zipped_f)

FunctionViaFile(function_f, zipped_f) == ViaFile(function_f, zipped_f)

RecordViaFile(record_f) == ViaFile(record_f, FALSE)

ViaFileAtOnce(set_f) == AsItIs(set_f, FALSE)

TextViaFile(text_f) ==
  Only({IF Writes(t_f, "value.txt") THEN Deserialize("value.txt", [format |-> "TXT", charset |-> "UTF-8"]).stdout ELSE "not written" :
          t_f \in {text_f}})

NumberViaText(number_f) == atoi(ToString(number_f))

RowsViaCsv(rows_f) ==
  Only({IF Writes("", "rows.csv") /\ \A at_f \in DOMAIN r_f : CSVWrite("%1$s,%2$s", r_f[at_f], "rows.csv")
        THEN <<CSVRecords("rows.csv"), CSVRead(<<"a", "b">>, ",", "rows.csv")>> ELSE "not written" : r_f \in {rows_f}})
====
