//! Keeps the last few inputs as cases, since a typed mutant is made as a case, and so are its parent and its donor.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use tlafuzz_core::Technique;

use crate::Input;

const CAPACITY: usize = 4;

/// The bytes of an input, and the technique that decodes them.
type Key<'k> = (Technique, &'k [u8]);

struct Recent {
    technique: Technique,
    bytes: Vec<u8>,
    input: Rc<Input>,
}

thread_local! {
    static RECENT: RefCell<VecDeque<Recent>> = const { RefCell::new(VecDeque::new()) };
}

/// The cached input, or else the result of `make`, which is then cached.
pub(crate) fn get_or<E>(key: Key<'_>, make: impl FnOnce() -> Result<Input, E>) -> Result<Rc<Input>, E> {
    let is_it = |recent: &&Recent| (recent.technique, &recent.bytes[..]) == key;
    let known = RECENT.with_borrow(|all| all.iter().find(is_it).map(|recent| recent.input.clone()));
    known.map_or_else(|| make().map(|input| remember(key, input)), Ok)
}

pub(crate) fn remember((technique, bytes): Key<'_>, input: Input) -> Rc<Input> {
    let input = Rc::new(input);
    RECENT.with_borrow_mut(|all| {
        all.truncate(CAPACITY - 1);
        all.push_front(Recent { technique, bytes: bytes.to_vec(), input: input.clone() });
    });
    input
}
