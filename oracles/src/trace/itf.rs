//! Reads and writes the Informal Trace Format (ITF), Apalache's JSON form of a trace.

use serde_json::{Map, Value as Json, json};
use tlafuzz_core::Value;

use super::Trace;

/// The prefix with which Apalache writes a model value.
const MODEL_VALUE: &str = "ModelValue_";

/// The key of a value that the format cannot hold, such as an infinite set.
pub(super) const UNSERIALIZABLE: &str = "#unserializable";

pub(super) fn write(trace: &Trace) -> String {
    let states = trace.0.iter().enumerate().map(|(index, state)| {
        let values = state.iter().map(|(name, value)| (name.clone(), to_json(value)));
        Json::Object([("#meta".to_owned(), json!({ "index": index }))].into_iter().chain(values).collect())
    });
    let variables: Vec<&String> = trace.0.iter().take(1).flat_map(|state| state.keys()).collect();
    format!("{:#}\n", json!({ "#meta": { "format": "ITF" }, "vars": variables, "states": states.collect::<Json>() }))
}

fn to_json(value: &Value) -> Json {
    match value {
        Value::Bool(value) => json!(value),
        Value::Int(value) => json!({ "#bigint": value.to_string() }),
        Value::Str(text) => json!(text.as_str()),
        Value::Model(name) => json!(format!("{MODEL_VALUE}{name}")),
        Value::Set(members) => json!({ "#set": members.iter().map(to_json).collect::<Json>() }),
        Value::Function(pairs) if pairs.iter().zip(1..).all(|(pair, index)| pair.0 == Value::Int(index)) => {
            pairs.iter().map(|(_, item)| to_json(item)).collect()
        }
        Value::Function(pairs) => {
            let field = |(key, value): &(Value, Value)| match key {
                Value::Str(name) if !name.starts_with('#') => Some((name.to_string(), to_json(value))),
                _ => None,
            };
            let map =
                || json!({ "#map": pairs.iter().map(|(a, b)| json!([to_json(a), to_json(b)])).collect::<Json>() });
            pairs.iter().map(field).collect::<Option<Map<_, _>>>().map_or_else(map, Json::Object)
        }
        other => json!({ UNSERIALIZABLE: other.to_string() }),
    }
}

pub(super) fn read(text: &str) -> Result<Trace, String> {
    let json: Json = serde_json::from_str(text).map_err(|cause| format!("it is not JSON: {cause}"))?;
    let types = &json["#meta"]["varTypes"].to_string();
    let state = |state: &Json| {
        let values = state.as_object().ok_or("a state is no object")?.iter().filter(|(name, _)| !name.starts_with('#'));
        values.map(|(name, value)| Ok((name.clone(), from_json(value, types)?))).collect::<Result<_, String>>()
    };
    json["states"].as_array().ok_or("it has no `states`")?.iter().map(state).collect::<Result<_, _>>().map(Trace)
}

fn from_json(json: &Json, types: &str) -> Result<Value, String> {
    let unlisted = || format!("{} is no listed value", json.to_string().chars().take(60).collect::<String>());
    let all = |items: &Json| {
        items.as_array().ok_or_else(unlisted)?.iter().map(|item| from_json(item, types)).collect::<Result<Vec<_>, _>>()
    };
    Ok(match json {
        Json::Bool(value) => Value::Bool(*value),
        Json::Number(number) => Value::Int(number.as_i64().ok_or_else(unlisted)?),
        Json::String(text) => {
            text.strip_prefix(MODEL_VALUE).map_or_else(|| Value::Str(text.into()), |name| Value::Model(name.into()))
        }
        Json::Array(_) => Value::tuple(all(json)?),
        Json::Object(fields) => match fields.iter().next().map(|(key, inner)| (key.as_str(), inner)) {
            Some(("#bigint", digits)) => {
                Value::Int(digits.as_str().and_then(|text| text.parse().ok()).ok_or_else(unlisted)?)
            }
            Some(("#set", members)) => Value::set(all(members)?),
            Some(("#tup", items)) => Value::tuple(all(items)?),
            Some(("#map", pairs)) => {
                let pair = |pair: &Json| Ok((from_json(&pair[0], types)?, from_json(&pair[1], types)?));
                let pairs = pairs.as_array().ok_or_else(unlisted)?;
                Value::function(pairs.iter().map(pair).collect::<Result<Vec<_>, String>>()?)
            }
            Some(("tag", Json::String(tag))) if fields.len() == 2 && is_tag(tag, types) => {
                Value::function([(Value::Str(tag.into()), from_json(&json["value"], types)?)])
            }
            Some((key, _)) if key.starts_with('#') => return Err(unlisted()),
            _ => {
                let pairs = fields.iter().map(|(name, value)| Ok((Value::Str(name.into()), from_json(value, types)?)));
                Value::function(pairs.collect::<Result<Vec<_>, String>>()?)
            }
        },
        Json::Null => return Err(unlisted()),
    })
}

/// Whether the variables' types name a variant with this tag. Nothing else tells a variant from a record `[tag,
/// value]`.
fn is_tag(tag: &str, types: &str) -> bool {
    let is_whole = |(at, _): (usize, &str)| !types[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
    !["", "Set", "Seq"].contains(&tag) && types.match_indices(&format!("{tag}(")).any(is_whole)
}
