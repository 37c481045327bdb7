//! Restates a free-form module in ways that keep its meaning, and that send a checker through other code.

mod lengthened;
mod passed;
mod replaced;
mod sifted;
mod unnamed;
mod wrapped;

use tlafuzz_interpreter::Budget;

use super::Decoded;
use crate::generate::Sections;

/// Applies each way now and then. The hash of the input decides, so that its mutants do not inherit that.
pub(super) fn now_and_then(decoded: Decoded, sections: &Sections, budget: Budget) -> Decoded {
    let ways = [
        sifted::now_and_then,
        passed::now_and_then,
        replaced::now_and_then,
        wrapped::now_and_then,
        lengthened::now_and_then,
        unnamed::now_and_then,
    ];
    let seed = u64::from(sections.hash());
    ways.into_iter().fold(decoded, |decoded, way| way(decoded, seed, budget))
}
