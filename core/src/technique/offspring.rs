//! Children of an input in which nearly all is new, since a run costs the same whether or not it repeats its parent.

use fastrand::Rng;

use super::{Contexts, Technique};
use crate::case::Case;
use crate::settings::Settings;

impl Technique {
    /// A child of an input. If the case packs many parts, each is new: a mutant of a `credited` one, or random.
    /// Only the parts that lend their sub-terms are copies. Otherwise several sections change.
    pub fn offspring(self, parent: &[u8], credited: &[usize], seed: u64, settings: &Settings) -> Vec<u8> {
        let (mut sections, mut rng) = (self.0.split(parent, settings), Rng::with_seed(seed));
        let (parts, in_use) = (self.0.parts(&sections, settings), self.0.sections_in_use(&sections, settings));
        if parts.is_empty() {
            let surely = rng.usize(in_use.clone());
            for index in in_use {
                match rng.u8(..6) {
                    0 => sections.renew(index, &mut rng),
                    roll if roll == 1 || index == surely => sections.mutate(index, &mut rng),
                    _ => {}
                }
            }
            self.0.refresh(&mut sections, &mut rng, settings);
            return sections.to_bytes();
        }
        self.0.renew_parts(&mut sections, credited, &mut rng, settings);
        sections.to_bytes()
    }

    /// If the input is a batch of expressions, replaces those by some whose `contexts` are rarer, and counts these.
    pub fn with_rare_contexts(
        self,
        input: Vec<u8>,
        contexts: &mut Contexts,
        seed: u64,
        settings: &Settings,
    ) -> Vec<u8> {
        self.0.with_rare_contexts(&input, contexts, &mut Rng::with_seed(seed), settings).unwrap_or(input)
    }

    /// Other inputs that decode to the same case, without end.
    pub fn synonyms(self, input: &[u8], settings: &Settings) -> impl Iterator<Item = Vec<u8>> + use<> {
        // What follows the last section is not read.
        let whole = self.0.split(input, settings).to_bytes();
        (0_u32..).map(move |salt| [&whole[..], &salt.to_le_bytes()].concat())
    }

    /// For each line of a decoded case's root module, from line 0 on, the part of its input that it comes from.
    pub fn parts_by_line(self, case: &Case, settings: &Settings) -> Vec<Option<usize>> {
        let mut part = None;
        let text = case.style().print(case.spec.root());
        let by_line = text.lines().map(|line| {
            if line.starts_with(char::is_alphabetic) {
                let (stem, rest) = line.split_at(line.find(|letter: char| !letter.is_alphabetic()).unwrap_or_default());
                let number =
                    rest.split(|letter: char| !letter.is_ascii_digit()).next().and_then(|digits| digits.parse().ok());
                part = number.and_then(|number| self.0.part_defining(stem, number, settings));
            }
            part
        });
        [None].into_iter().chain(by_line).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_child_of_a_graph_is_new_and_most_of_its_parts_descend_from_the_credited_one() {
        let (technique, settings) = (Technique::GBT, Settings::default());
        let parent = technique.random_input(3, &settings);
        let (case, _) = technique.decode(&parent, &settings);
        let credited = technique.parts_by_line(&case, &settings).into_iter().flatten().nth(5).unwrap();
        let [old, new] = [parent.clone(), technique.offspring(&parent, &[credited], 1, &settings)]
            .map(|input| technique.0.split(&input, &settings));
        let parts = technique.0.parts(&new, &settings);
        assert!(parts.contains(&credited) && parts.iter().all(|part| old.get(*part) != new.get(*part)));
        let descendants =
            parts.iter().filter(|part| new.get(**part).last_chunk::<8>() == old.get(credited).last_chunk());
        assert!(3 * descendants.count() > parts.len());
    }

    #[test]
    fn the_synonyms_of_any_input_have_its_case() {
        let settings = Settings::default();
        for technique in Technique::ALL {
            for input in [technique.random_input(1, &settings), b"short".to_vec()] {
                let text = |bytes: &[u8]| technique.decode(bytes, &settings).0.to_string();
                assert!(technique.synonyms(&input, &settings).take(2).all(|other| text(&other) == text(&input)));
            }
        }
    }
}
