//! The first expressions of a batch lend their sub-terms to later ones. A value that is rarely made, such as a lazy set
//! in some state, then meets many operators in one run.
//!
//! The last bytes of a section say what it borrows. So a section borrows the same term in any place, and in a child
//! that has its lender too.

use fastrand::Rng;
use tlafuzz_tla::syntax::Expr;

use crate::generate::{Known, Sections};

/// How many of the first expressions lend.
pub(super) const LENDERS: usize = 16;

/// The most nodes in a sub-term that is lent.
const MAX_SIZE: usize = 24;

/// A lender gives rise to only so many parts that differ.
const HEIRS_OF_A_LENDER: usize = 100;

/// The lender that a section borrows from. Half of all sections have none.
pub(super) fn lender_of(section: &[u8]) -> Option<usize> {
    section.last().and_then(|byte| (usize::from(*byte) % (2 * LENDERS)).checked_sub(LENDERS))
}

/// The section, changed so that it borrows from `lender`, or from none.
pub(super) fn borrowing(section: &[u8], lender: Option<usize>) -> Vec<u8> {
    let rest = section.split_last().map_or(section, |(_, rest)| rest);
    [rest, &[lender.map_or(0, |lender| (LENDERS + lender) as u8)]].concat()
}

/// The sub-terms of each lender so far.
#[derive(Default)]
pub(super) struct Lent([Vec<Known>; LENDERS]);

impl Lent {
    /// Keeps those sub-terms of a lender that are small enough, and that `is_usable` elsewhere.
    pub(super) fn add(&mut self, lender: usize, terms: Vec<Known>, mut is_usable: impl FnMut(&Expr) -> bool) {
        if let Some(lent) = self.0.get_mut(lender) {
            lent.extend(terms.into_iter().filter(|known| known.term.size() <= MAX_SIZE && is_usable(&known.term)));
        }
    }

    /// What the term of a section may read. A borrower gets few variables, so that it mostly uses what it borrows.
    pub(super) fn scope_of(&self, section: &[u8], variables: &[Known]) -> Vec<Known> {
        let terms = lender_of(section).map(|lender| &self.0[lender]).filter(|terms| !terms.is_empty());
        let (Some(terms), Some([variable, term, _])) = (terms, section.last_chunk()) else { return variables.to_vec() };
        let pick = |among: &[Known], byte: &u8| among[usize::from(*byte) % among.len()].clone();
        let own = pick(terms, term);
        let mut scope = vec![variables[0].clone(), pick(&variables[1..], variable)];
        // Two rare values of one type can meet in one operator.
        let partners =
            Vec::from_iter(self.0.iter().flatten().filter(|other| other.ty == own.ty && other.term != own.term));
        if !partners.is_empty() {
            scope[1] = partners[usize::from(*variable) % partners.len()].clone();
        }
        scope.push(own);
        scope
    }
}

/// The lenders of a child, taken from the expressions of its parent.
struct Heritage<'p> {
    parent: Vec<&'p [u8]>,
    /// For each lender, its number in the parent and its section.
    lenders: Vec<(usize, Vec<u8>)>,
}

impl Heritage<'_> {
    /// Makes an expression a lender, after those that it borrows from. `None` if there is no room.
    fn place(&mut self, number: usize) -> Option<usize> {
        if let Some(place) = self.lenders.iter().position(|(placed, _)| *placed == number) {
            return Some(place);
        }
        let section = self.parent[number];
        let lender = match lender_of(section).filter(|lender| *lender < number) {
            Some(lender) => Some(self.place(lender)?),
            None => None,
        };
        let place = Some(self.lenders.len()).filter(|place| *place < LENDERS)?;
        self.lenders.push((number, borrowing(section, lender)));
        Some(place)
    }
}

/// Renews the `parts` of a batch. The `credited` ones become lenders, and most others borrow from them or mutate them.
pub(super) fn pass_on(sections: &mut Sections, parts: &[usize], credited: &[usize], rng: &mut Rng) {
    let (parent, mut credited) = (sections.clone(), credited.to_vec());
    let mut heritage = Heritage { parent: parts.iter().map(|part| parent.get(*part)).collect(), lenders: Vec::new() };
    rng.shuffle(&mut credited);
    let numbers = credited.iter().filter_map(|part| parts.binary_search(part).ok());
    let places: Vec<usize> = numbers.filter_map(|number| heritage.place(number)).collect();
    for (number, part) in parts.iter().copied().enumerate() {
        let model =
            rng.choice(&places).copied().filter(|_| rng.usize(..parts.len()) < places.len() * HEIRS_OF_A_LENDER);
        match (heritage.lenders.get(number), model, rng.u8(..8)) {
            (Some((_, section)), ..) => sections.set(part, section),
            (None, Some(model), 0..4) => {
                sections.renew(part, rng);
                sections.set(part, &borrowing(sections.get(part), Some(model)));
            }
            (None, Some(model), 4..7) => {
                sections.set(part, &heritage.lenders[model].1);
                sections.mutate(part, rng);
            }
            _ => sections.renew(part, rng),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credited_part_lends_in_the_child_and_still_has_its_own_lender() {
        let (mut parent, mut rng) = (Sections::parse(&[], 0, 400), Rng::with_seed(1));
        parent.randomise(&mut rng);
        parent.set(9, &borrowing(parent.get(9), None));
        parent.set(300, &borrowing(parent.get(300), Some(9)));
        let (mut child, parts) = (parent.clone(), Vec::from_iter(0..400));
        pass_on(&mut child, &parts, &[300], &mut rng);
        assert_eq!([child.get(0), child.get(1)], [parent.get(9), &borrowing(parent.get(300), Some(0))]);
        assert!(parts[2..].iter().all(|part| child.get(*part) != parent.get(*part)));
        let borrowers =
            |sections: &Sections| parts.iter().filter(|part| lender_of(sections.get(**part)) == Some(1)).count();
        assert!(borrowers(&child) > borrowers(&parent) + 25, "{}", borrowers(&child));
    }
}
