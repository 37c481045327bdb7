//! New parts for an input that packs many.

use std::ops::Range;

use fastrand::Rng;

use crate::generate::Sections;

/// Replaces each of the parts by a mutant of a `credited` one, or at random, and changes some other sections in use.
pub(super) fn renew_each(
    sections: &mut Sections,
    (parts, in_use): (Vec<usize>, Range<usize>),
    credited: &[usize],
    rng: &mut Rng,
) {
    let parent = sections.clone();
    sections.mutate_some(in_use.filter(|index| !parts.contains(index)), 4, rng);
    for part in parts {
        match rng.choice(credited).filter(|_| rng.u8(..8) > 0) {
            Some(model) => {
                sections.set(part, parent.get(*model));
                sections.mutate(part, rng);
            }
            None => sections.renew(part, rng),
        }
    }
}
