---- MODULE JsonLaws ----
\* Writes a value to a JSON file in the working folder, and reads it back.
LOCAL INSTANCE Sequences
LOCAL INSTANCE Json

LOCAL ViaJson(value_j) == IF JsonSerialize("value.json", value_j) THEN JsonDeserialize("value.json") ELSE "not written"

NumbersViaJson(numbers_j) == ViaJson(numbers_j)

TableViaJson(table_j) == ViaJson(table_j)

RecordViaJson(record_j) == ViaJson(record_j)

LinesViaJson(lines_j) ==
  IF ndJsonSerialize("value.ndjson", lines_j) THEN ndJsonDeserialize("value.ndjson") ELSE "not written"

SetViaJson(set_j) == LET list_j == ViaJson(<<set_j>>)[1] IN <<Len(list_j), {list_j[at_j] : at_j \in DOMAIN list_j}>>

FunctionViaJson(function_j) == ViaJson(<<function_j>>)[1]

HaveSameJson(left_j, right_j) == ToJson(left_j) = ToJson(right_j)

GivenNumber(at_j) == JsonDeserialize("given.json").a[at_j]

GivenFields(wanted_j) == CASE wanted_j -> LET read_j == JsonDeserialize("given.json") IN <<read_j.b, read_j.d.e>>

GivenLines(from_j) == LET read_j == ndJsonDeserialize("given.ndjson") IN SubSeq(read_j, from_j, Len(read_j))
====
