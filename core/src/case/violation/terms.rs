//! Terms that each violate one rule of the language, wherever they stand. `$v` stands for a variable.

use super::{FIRST_TERM, LanguageRule};

const UNKNOWN_NAMES: [&str; 6] = [
    r"\E p_ \in {p_} : TRUE",
    r"\E p_ \in {1}, q_ \in {p_} : TRUE",
    "<<LET p_ == 1 IN p_, p_>>",
    "LET p_ == q_ q_ == 1 IN p_",
    r"<<{p_ : p_ \in {1}}, p_>>",
    "LET F_(p_) == p_ IN p_",
];

const DUPLICATE_NAMES: [&str; 10] = [
    "[p_ |-> 1, p_ |-> 2]",
    "[p_ : {1}, q_ : {1}, p_ : {2}]",
    "LET F_(p_, p_) == 1 IN 1",
    r"\A p_, p_ \in {1} : TRUE",
    r"{<<p_, p_>> \in {<<1, 1>>} : TRUE}",
    r"\A p_ \in {1} : {p_ \in {2} : TRUE} = {}",
    "LET F_(p_) == LET p_ == 1 IN p_ IN 1",
    r"LET p_[q_ \in {1}] == 1 p_ == 2 IN 1",
    "LET F_(G_(_)) == G_(1) IN F_(LAMBDA $v : 1)",
    r"LET p_ \cup q_ == 1 IN 1",
];

const WRONG_ARITIES: [&str; 11] = [
    "LET F_(G_(_)) == G_(1, 2) IN 1",
    "LET F_(G_(_)) == G_ IN 1",
    r"\E p_ \in {1} : p_(1)",
    "LET F_(G_(_)) == G_(1) IN F_(1)",
    "LET F_(G_(_)) == G_(1) p_ == 1 IN F_(p_)",
    "LET F_(G_(_)) == G_(1) H_(p_, q_) == 1 IN F_(H_)",
    "LET F_(G_(_)) == G_(1) IN F_(LAMBDA p_, q_ : 1)",
    "LET F_(G_(_, _)) == G_(1, 1) IN F_(LAMBDA p_ : 1)",
    "LET F_(p_) == p_ IN F_(LAMBDA p_ : 1)",
    "LET F_(G_(_)) == G_(1) H_(K_(_)) == K_(1) IN F_(H_)",
    r"LET F_(G_(_)) == G_(1) IN F_(\cup)",
];

const LEVEL_ERRORS: [&str; 24] = [
    "LET F_(p_) == p_' IN F_($v')",
    "LET F_(p_) == p_' G_(q_) == F_(q_) IN G_($v')",
    "LET F_(G_(_)) == G_($v') H_(p_) == p_' IN F_(H_)",
    "LET F_(G_(_), p_) == G_(p_) H_(q_) == q_' IN F_(H_, $v')",
    "LET p_ == $v' IN UNCHANGED <<$v, p_>>",
    "($v' = $v) ~> TRUE",
    "TRUE -+-> ($v' = $v)",
    r"($v' = $v) /\ []($v = $v)",
    "($v' = $v) => <>($v = $v)",
    r"\A p_ \in {$v'} : [](p_ = $v)",
    r"\E p_ \in []($v = $v) : TRUE",
    "[]<<$v' = $v>>_$v",
    "<>[$v' = $v]_$v",
    "[][TRUE]_($v')",
    "WF_$v([]($v = $v))",
    "SF_($v')(TRUE)",
    "{[]($v = $v)}",
    r"[p_ \in {1} |-> $v'][1]'",
    r"(CHOOSE p_ \in {1} : p_ = $v')'",
    "(IF TRUE THEN 1 ELSE $v')'",
    "([p_ |-> $v'].p_)'",
    "[<<1>> EXCEPT ![1] = $v']'",
    "LET RECURSIVE F_(_) F_(p_) == IF p_ THEN $v' ELSE F_(TRUE) IN F_(FALSE)'",
    r"LET p_[q_ \in {1}] == IF q_ = 1 THEN $v' ELSE p_[1] IN p_[1]'",
];

const CONFLICTS: [&str; 10] = [
    "1 = 1 = 1",
    r"TRUE /\ TRUE \/ TRUE",
    r"{} \cup {} \cap {}",
    "TRUE => TRUE => TRUE",
    r"{} \ {} \ {}",
    r"1 \in {} /= TRUE",
    "1 = 2 /= TRUE",
    "TRUE <=> TRUE <=> TRUE",
    r"{} \subseteq {} \subseteq {}",
    "TRUE ~> TRUE <=> TRUE",
];

const RECURSIONS: [&str; 3] = [
    "LET RECURSIVE F_(_) p_ == 1 IN 1",
    "LET RECURSIVE F_(_) F_(p_) == p_' = F_(1) IN 1",
    "LET RECURSIVE F_(_) p_ == LET F_(q_) == 1 IN 1 IN 1",
];

const LABELS: [&str; 6] = [
    r"LET p_ == \A q_ \in {1} : l_ :: TRUE IN 1",
    r"LET p_ == \A q_ \in {1} : l_(q_, q_) :: TRUE IN 1",
    r"LET p_ == \A q_ \in {1} : l_(q_, r_) :: TRUE IN 1",
    "LET p_ == <<l_ :: 1, l_ :: 2>> IN 1",
    r"LET p_ == \A q_ \in {1} : l_(q_) :: TRUE IN p_!l_",
    "LET p_ == <<l_ :: 1>> IN p_!m_",
];

/// The text of the term for a rule that `way` picks, in parentheses. `None` if the rule has no such terms.
pub(super) fn violating(rule: LanguageRule, way: usize, variable: &str) -> Option<String> {
    let terms: &[&str] = match rule {
        LanguageRule::UnknownName => &UNKNOWN_NAMES,
        LanguageRule::DuplicateName => &DUPLICATE_NAMES,
        LanguageRule::WrongArity => &WRONG_ARITIES,
        LanguageRule::LevelError => &LEVEL_ERRORS,
        // A stored case with one of the first ways names one of the first six terms.
        LanguageRule::PrecedenceConflict if way < FIRST_TERM => &CONFLICTS[..6],
        LanguageRule::PrecedenceConflict => &CONFLICTS,
        LanguageRule::BadRecursion => &RECURSIONS,
        LanguageRule::BadLabel => &LABELS,
        _ => return None,
    };
    let term = terms[way % terms.len()].replace("$v", variable);
    // As an operand, a term of a high level may be a level error whatever is in it.
    Some(if rule == LanguageRule::LevelError { format!("(LET u_ == {term} IN 1)") } else { format!("({term})") })
}
