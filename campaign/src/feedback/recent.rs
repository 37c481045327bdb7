//! Keeps the last few inputs as cases, since libFuzzer mostly mutates what it has just run.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use crate::Input;

/// Room for a parent, a donor, and the mutants that libFuzzer makes from them in a row.
const CAPACITY: usize = 8;

thread_local! {
    static RECENT: RefCell<VecDeque<(Vec<u8>, Rc<Input>)>> = const { RefCell::new(VecDeque::new()) };
}

/// The cached input for these bytes, or else the result of `make`, which is then cached.
pub(crate) fn get_or<E>(bytes: &[u8], make: impl FnOnce() -> Result<Input, E>) -> Result<Rc<Input>, E> {
    let known =
        RECENT.with_borrow(|recent| recent.iter().find(|(key, _)| key == bytes).map(|(_, input)| input.clone()));
    known.map_or_else(|| make().map(|input| remember(bytes, input)), Ok)
}

pub(crate) fn remember(bytes: &[u8], input: Input) -> Rc<Input> {
    let input = Rc::new(input);
    RECENT.with_borrow_mut(|recent| {
        recent.truncate(CAPACITY - 1);
        recent.push_front((bytes.to_vec(), input.clone()));
    });
    input
}
