//! Tests that mutants are well formed, and that bred cases keep their claims.

use itertools::Itertools;
use tlafuzz_tla::print::one_line;

use super::{OPERATORS, Survey};
use crate::case::Case;
use crate::settings::Settings;
use crate::technique::Technique;

const HEAD: &str = "---- MODULE M ----\nEXTENDS Integers, Sequences\nVARIABLES n, S, q, f, r\n\
    Init == n = 0 /\\ S = {1} /\\ q = <<1>> /\\ f = [k \\in 0..1 |-> k] /\\ r = [a |-> 1, b |-> 2, c |-> TRUE]\n\
    Next == UNCHANGED <<n, S, q, f, r>>\n";

/// Each well-typed mutant of a last definition, with its operator.
fn mutants(definitions: &str) -> Vec<(&'static str, String)> {
    let case = Case::read(format!("{HEAD}{definitions}\n====").as_bytes(), None, &|_| None).unwrap();
    let (survey, last) = (Survey::new(&case.spec, case.predict().ok().as_ref()), case.spec.roots().len() - 1);
    let paths = survey.paths().into_iter().filter(|path| path[0] == last).collect_vec();
    let made = survey.mutations(&paths).into_iter();
    made.filter_map(|mutation| Some((mutation.operator, one_line(survey.apply(&mutation)?.at(&[last]))))).collect()
}

#[test]
fn each_operator_makes_its_mutant() {
    let examples = [
        ("comparison", "n < 1", "n <= 1"),
        ("arithmetic", "n + 2", "n % 2"),
        ("set-operator", r"S \cup {2}", r"S \ {2}"),
        ("connective", r"r.c /\ n = 0", "r.c => n = 0"),
        ("membership", r"n \in S", "S = {n}"),
        ("quantifier", r"\A k \in S : k = n", r"\E k \in S : k = n"),
        ("replace-unary", "[](n = 0)", "<>(n = 0)"),
        ("delete-unary", "Tail(q)", "q"),
        ("name", r"\E j, k \in S : n = j", r"\E j \in S, k \in S : n = k"),
        ("literal", "n = 7", "n = 8"),
        ("field", "r.a", "r.b"),
        ("negate", "r.c", "~r.c"),
        ("insert-unary", r"n' = 1 /\ S' = {n}", r"n' = 1 /\ S' = {n'}"),
        ("keep-operand", "n * 3", "n"),
        ("shorten-path", "f[n]", "n"),
        ("extend-path", "f[n]", "f[f[n]]"),
        ("grow-set", "S", r"S \cup {n}"),
        ("shrink-set", "{n, 2}", "{n}"),
        ("premise", "Head(q) = n", "q /= <<>> => Head(q) = n"),
    ];
    assert_eq!(examples.map(|(name, ..)| name), OPERATORS.map(|(name, _)| name));
    for (operator, old, new) in examples {
        let made = mutants(&format!("E == {old}"));
        assert!(made.contains(&(operator, new.into())), "{old}: {made:?}");
        assert!(made.iter().all(|(_, text)| text != old), "{old}");
    }
}

#[test]
fn no_mutant_has_another_type_or_level_or_a_name_out_of_scope() {
    let made = mutants(r"E == (\A k \in S : k > 0) /\ r.a = 1").into_iter().map(|(_, text)| text).collect_vec();
    let is_bad = |text: &&String| {
        text.ends_with("= k") || ["r.c = 1", "'", "Next", "a = S"].iter().any(|part| text.contains(part))
    };
    assert!(made.len() > 20);
    assert_eq!(made.iter().find(is_bad), None);
    assert!(mutants("ASSUME 1 < 2").iter().all(|(_, text)| !text.contains('n')));
}

#[test]
fn a_module_without_types_is_mutated_by_the_values_that_it_has() {
    let made = mutants("Mixed == {1, {}}\nInv == n \\in S \\/ n < 1");
    assert!(made.contains(&("shrink-set", r"n \in S \ {n} \/ n < 1".into())), "{made:?}");
    assert!(!made.iter().any(|(_, text)| ["S < 1", "Init < 1", "Mixed < 1"].iter().any(|bad| text.contains(bad))));
}

#[test]
fn a_bred_case_reads_back_and_keeps_its_claim() {
    let (settings, mut operators) = (Settings::default(), Vec::new());
    for technique in [Technique::GBT, Technique::GUARDED_GBT, Technique::TEMPORAL, Technique::MT] {
        let cases =
            (0..16).map(|seed| technique.decode(&technique.random_input(seed, &settings), &settings)).collect_vec();
        for (seed, ((parent, expected), (donor, _))) in cases.iter().tuple_windows().enumerate() {
            let donor = Some(donor).filter(|_| seed % 3 == 0);
            let random_mutant = parent.random_mutant(expected.as_ref().ok(), donor, seed as u64, &settings);
            let Some((case, prediction, operator)) = random_mutant else { continue };
            let read = Case::read(case.to_string().as_bytes(), None, &|_| None).unwrap();
            assert!(read.spec != parent.spec && read.predict().as_ref() == Ok(&prediction), "{case}");
            assert_eq!((read.to_string(), read.files()), (case.to_string(), case.files()));
            assert_eq!(read.check_claim(&prediction), Ok(()));
            assert_eq!(
                (read.claim.is_some(), read.variant.is_some()),
                (parent.claim.is_some(), parent.variant.is_some())
            );
            assert!(!read.is_generated());
            operators.push(operator);
        }
    }
    assert!(
        operators.len() >= 40 && operators.contains(&"splice") && operators.iter().unique().count() >= 8,
        "{operators:?}"
    );
}

#[test]
fn a_mutant_of_a_persons_module_gets_an_equivalent_variant_if_its_parent_has_one() {
    let (settings, text) = (Settings::default(), format!("{HEAD}Inv == n < 1\n===="));
    let plain = Case::read(text.as_bytes(), None, &|_| None).unwrap();
    let mut pair = plain.clone();
    Technique::MT.adopt(&mut pair, 1, &settings);
    for (parent, has_variant) in [(plain, false), (pair, true)] {
        let (mutant, ..) = parent.random_mutant(parent.predict().as_ref().ok(), None, 1, &settings).unwrap();
        assert_eq!(mutant.variant.is_some(), has_variant);
    }
}
