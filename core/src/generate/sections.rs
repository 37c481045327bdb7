//! An input as a list of framed sections, and the mutations that change one section at a time.
//!
//! A frame is a length byte, taken modulo 128, and that many bytes. The last may be cut short.

use fastrand::Rng;

const MAX_LENGTH: usize = 127;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sections(Vec<Vec<u8>>);

impl Sections {
    /// Exactly `fixed + repeated` sections. A missing fixed section is empty. The repeated ones that are
    /// present fill the rest in turn, so that a short input still gives a whole module.
    pub(crate) fn parse(mut input: &[u8], fixed: usize, repeated: usize) -> Sections {
        let mut sections = Vec::new();
        while let Some(length) = input.split_off_first().filter(|_| sections.len() < fixed + repeated) {
            let (section, rest) = input.split_at((usize::from(*length) % (MAX_LENGTH + 1)).min(input.len()));
            sections.push(section.to_vec());
            input = rest;
        }
        sections.resize(sections.len().max(fixed + 1), Vec::new());
        let present = sections.len() - fixed;
        while sections.len() < fixed + repeated {
            sections.push(sections[sections.len() - present].clone());
        }
        Sections(sections)
    }

    pub(crate) fn get(&self, index: usize) -> &[u8] {
        &self.0[index]
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|section| [section.len() as u8].into_iter().chain(section.iter().copied())).collect()
    }

    /// A hash of the whole input. It decides the rare choices that an input's mutants should not inherit.
    pub(crate) fn hash(&self) -> u32 {
        crc32fast::hash(&self.to_bytes())
    }

    /// Keeps only the first `count` sections.
    pub(crate) fn truncate(&mut self, count: usize) {
        self.0.truncate(count);
    }

    pub(crate) fn set(&mut self, index: usize, bytes: &[u8]) {
        self.0[index] = bytes.to_vec();
    }

    /// Replaces one section with random bytes.
    pub(crate) fn renew(&mut self, index: usize, rng: &mut Rng) {
        self.0[index] = random_section(rng);
    }

    /// Replaces every section with random bytes.
    pub(crate) fn randomise(&mut self, rng: &mut Rng) {
        self.0.iter_mut().for_each(|section| *section = random_section(rng));
    }

    /// Changes the section at `index`, and no other.
    pub(crate) fn mutate(&mut self, index: usize, rng: &mut Rng) {
        let before = self.0[index].clone();
        while self.0[index] == before {
            let donor = self.0[rng.usize(..self.0.len())].clone();
            let section = &mut self.0[index];
            // A term rarely reads its whole section, so early bytes matter most.
            let reach = section.len().min(4 << rng.u8(..6).min(rng.u8(..6)));
            let at = rng.usize(..=reach);
            match rng.u8(..8) {
                0 => *section = random_section(rng),
                1 => *section = donor,
                2 => drop(section.splice(at.., donor.into_iter().skip(rng.usize(..8)))),
                3 => section.insert(at, rng.u8(..)),
                4 if at < section.len() => drop(section.remove(at)),
                _ if at < section.len() => section[at] = rng.u8(..),
                _ => section.push(rng.u8(..)),
            }
            section.truncate(MAX_LENGTH);
        }
    }

    /// Mutates each of these sections one time in so many.
    pub(crate) fn mutate_some(&mut self, indices: impl Iterator<Item = usize>, one_in: u8, rng: &mut Rng) {
        for index in indices {
            if rng.u8(..one_in) == 0 {
                self.mutate(index, rng);
            }
        }
    }

    /// Takes the sections in a range from another input.
    pub(crate) fn copy_from(&mut self, other: &Sections, range: std::ops::Range<usize>) {
        self.0[range.clone()].clone_from_slice(&other.0[range]);
    }
}

fn random_section(rng: &mut Rng) -> Vec<u8> {
    (0..rng.usize(MAX_LENGTH / 3..=MAX_LENGTH)).map(|_| rng.u8(..)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mutation_changes_one_section_and_survives_framing() {
        let (mut rng, mut sections) = (Rng::with_seed(1), Sections::parse(&[], 4, 8));
        for _ in 0..2_000 {
            let (before, index) = (sections.clone(), rng.usize(..12));
            sections.mutate(index, &mut rng);
            let after = Sections::parse(&sections.to_bytes(), 4, 8);
            assert_eq!((0..12).filter(|at| before.get(*at) != after.get(*at)).collect::<Vec<_>>(), [index]);
        }
    }
}
