//! Shows the checkers' edge counts to libFuzzer as if they came from this binary.

#![expect(unsafe_code, reason = "the boundary with libFuzzer")]

unsafe extern "C" {
    fn __sanitizer_cov_8bit_counters_init(start: *mut u8, end: *mut u8);
    fn __sanitizer_cov_pcs_init(start: *const usize, end: *const usize);
}

/// Memory that libFuzzer clears before each input and reads after it.
pub(crate) struct Counters {
    start: *mut u8,
    length: usize,
}

impl Counters {
    pub(crate) fn register(length: usize) -> Counters {
        let counters = vec![0_u8; length].leak().as_mut_ptr_range();
        // libFuzzer wants an address and flags for each counter. Any distinct addresses do.
        let table = (1..=length).flat_map(|address| [address, 0]).collect::<Vec<_>>().leak().as_ptr_range();
        if length > 0 {
            // SAFETY: both ranges are leaked, so they stay valid for as long as libFuzzer runs.
            unsafe {
                __sanitizer_cov_8bit_counters_init(counters.start, counters.end);
                __sanitizer_cov_pcs_init(table.start, table.end);
            }
        }
        Counters { start: counters.start, length }
    }

    /// Copies the checkers' counts into the counters, one checker after another.
    pub(crate) fn publish<'c>(&mut self, parts: impl Iterator<Item = &'c [u8]>) {
        // SAFETY: the memory is valid, and libFuzzer does not touch it while it waits for the callback that we are in.
        let mut rest = unsafe { std::slice::from_raw_parts_mut(self.start, self.length) };
        for part in parts {
            let (counters, after) = rest.split_at_mut(part.len());
            counters.copy_from_slice(part);
            rest = after;
        }
    }
}
