//! Behaviours from any source: reading, writing and comparing them.

mod itf;
pub(crate) mod printed;

use std::collections::BTreeMap;

use tlafuzz_core::{Case, Prediction, State, Value, Verdict};
use tlafuzz_interpreter::{ending_in, path_to};

use crate::Unreadable;

/// A sequence of states, each a value for some variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace(pub(crate) Vec<BTreeMap<String, Value>>);

impl Trace {
    /// A trace of these states, whose values are in the order of the case's variables.
    pub fn new(case: &Case, states: &[State]) -> Trace {
        let variables = case.variables();
        let named =
            |state: &State| variables.iter().map(|name| (*name).to_owned()).zip(state.iter().cloned()).collect();
        Trace(states.iter().map(named).collect())
    }

    /// A shortest behaviour that shows the predicted violation or deadlock, or the states of a lasso.
    pub fn predicted(case: &Case, prediction: &Prediction) -> Option<Trace> {
        if let Some((states, _)) = prediction.lasso().filter(|_| prediction.verdict() == Verdict::Temporal) {
            return Some(Trace::new(case, states));
        }
        let model = case.model().ok()?;
        Some(Trace::new(case, &path_to(&model, prediction, &ending_in(&model, prediction)?)?))
    }

    /// Reads ITF JSON, or TLC's output with or without `-tool`.
    pub fn read(text: &str) -> Result<Trace, String> {
        let text = text.trim_start();
        let trace = if text.starts_with('{') { itf::read(text) } else { printed::read_trace(text) }?;
        if trace.0.is_empty() { Err("it holds no trace".into()) } else { Ok(trace) }
    }

    /// Reads ITF into states with the values in the order of a case's variables. Other names are left out.
    pub(crate) fn states_in(itf: &str, case: &Case) -> Result<Vec<State>, Unreadable> {
        let classified = |cause: String| match cause.contains(itf::UNSERIALIZABLE) {
            true => Unreadable::Legal(cause),
            false => Unreadable::Garbled(cause),
        };
        let (trace, variables) = (Trace::read(itf).map_err(classified)?, case.variables());
        let ordered = |state: &BTreeMap<String, Value>| {
            let value = |name: &&str| {
                state.get(*name).cloned().ok_or_else(|| Unreadable::Garbled(format!("{name} is missing")))
            };
            variables.iter().map(value).collect()
        };
        trace.0.iter().map(ordered).collect()
    }

    /// The trace as JSON in the Informal Trace Format.
    pub fn to_itf(&self) -> String {
        itf::write(self)
    }

    /// Describes the first step and variable at which two traces differ. `names` says what to call each trace.
    pub fn first_difference(&self, other: &Trace, names: [&str; 2]) -> Option<String> {
        let show = |value: Option<&Value>| value.map_or("missing".into(), Value::to_string);
        for (step, (left, right)) in self.0.iter().zip(&other.0).enumerate() {
            if let Some(name) = left.keys().chain(right.keys()).find(|name| left.get(*name) != right.get(*name)) {
                let (left, right) = (show(left.get(name)), show(right.get(name)));
                return Some(format!("at step {step}, {name} is {left} in {} but {right} in {}", names[0], names[1]));
            }
        }
        let (step, is_longer) = (self.0.len().min(other.0.len()), self.0.len() > other.0.len());
        (self.0.len() != other.0.len()).then(|| format!("at step {step}, {} has ended", names[usize::from(is_longer)]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: &str = "Error: Invariant Inv is violated.\r\nError: The behavior up to this point is:\r\n\
        State 1: <Initial predicate>\r\n/\\ x = 1..2\r\n/\\ f = (m1 :> <<>>)\r\n\r\n\
        State 2: <Next line 5, col 9 to line 5, col 20 of module M>\r\n/\\ x = { 3,\r\n  -4 }\r\n/\\ f = [a |-> \"b\"]\r\n\r\n\
        State 3: Stuttering\r\n2 states generated";

    #[test]
    fn tlcs_output_and_itf_read_as_the_same_trace() {
        let itf = r##"{"vars": ["x", "f"], "states": [
            {"#meta": {}, "x": {"#set": [{"#bigint": "2"}, 1]}, "f": {"#map": [["ModelValue_m1", {"#tup": []}]]}},
            {"x": {"#set": [{"#bigint": "-4"}, {"#bigint": "3"}]}, "f": {"a": "b"}}]}"##;
        let trace = Trace::read(PLAIN).unwrap();
        assert_eq!(Trace::read(itf), Ok(trace.clone()));
        assert_eq!(Trace::read(&trace.to_itf()), Ok(trace));
    }

    #[test]
    fn the_first_difference_is_named() {
        let difference =
            |text: &str| Trace::read(PLAIN).unwrap().first_difference(&Trace::read(text).unwrap(), ["A", "B"]);
        assert_eq!(difference(PLAIN), None);
        assert_eq!(difference(&PLAIN.replace("-4", "3")).unwrap(), "at step 1, x is {-4, 3} in A but {3} in B");
        assert_eq!(difference(PLAIN.split("State 2").next().unwrap()).unwrap(), "at step 1, B has ended");
        assert_eq!(
            difference(&PLAIN.replace("/\\ x = 1..2\r\n", "")).unwrap(),
            "at step 0, x is {1, 2} in A but missing in B"
        );
    }

    #[test]
    fn what_is_no_trace_is_refused() {
        for text in
            ["", "No error", "{", "{}", r##"{"states": [{"x": {"#unserializable": "Nat"}}]}"##, "State 1: <I>\nx = {"]
        {
            assert!(Trace::read(text).is_err(), "{text}");
        }
    }
}
