//! Reads decisions from bytes, one byte each. When the bytes run out, every decision is the first option.

use std::ops::RangeInclusive;

#[derive(Clone, Copy)]
pub(crate) struct Choices<'b> {
    bytes: &'b [u8],
    /// A byte that [`Choices::retrace`] has changed: how many bytes follow it, and what is added to it.
    change: Option<(usize, u8)>,
}

impl<'b> Choices<'b> {
    pub(crate) fn new(bytes: &'b [u8]) -> Choices<'b> {
        Choices { bytes, change: None }
    }

    pub(crate) fn byte(&mut self) -> u8 {
        let Some(byte) = self.bytes.split_off_first() else { return 0 };
        byte.wrapping_add(self.change.filter(|(rest, _)| *rest == self.bytes.len()).map_or(0, |(_, added)| added))
    }

    /// Replays the decisions made since `earlier`, with one of them changed, most likely a late one.
    pub(crate) fn retrace(&mut self, earlier: Choices<'b>) -> Choices<'b> {
        let (rest, taken) = (self.bytes.len(), (earlier.bytes.len() - self.bytes.len()).max(1));
        Choices { bytes: earlier.bytes, change: Some((rest + self.below(taken).min(self.below(taken)), self.byte())) }
    }

    /// A number below `count`, which must be positive. It takes a second byte only if one cannot reach them all.
    pub(crate) fn below(&mut self, count: usize) -> usize {
        let low = usize::from(self.byte());
        let high = if count > 256 { usize::from(self.byte()) } else { 0 };
        (high << 8 | low) % count
    }

    pub(crate) fn within(&mut self, range: RangeInclusive<usize>) -> usize {
        range.start() + self.below(range.end() - range.start() + 1)
    }

    /// True with probability `times / out_of`. Once the bytes have run out, it is false unless that is 1.
    pub(crate) fn chance(&mut self, times: usize, out_of: usize) -> bool {
        self.below(out_of) >= out_of - times
    }

    pub(crate) fn pick<'o, T>(&mut self, options: &'o [T]) -> &'o T {
        &options[self.below(options.len())]
    }

    /// Picks an option in proportion to its weight. Returns `None` if all weights are zero.
    pub(crate) fn weighted<T: Copy>(&mut self, options: &[(T, usize)]) -> Option<T> {
        let total: usize = options.iter().map(|(_, weight)| weight).sum();
        let mut point = self.below(total.max(1));
        options.iter().find_map(|&(option, weight)| {
            let is_hit = point < weight;
            point = point.saturating_sub(weight);
            is_hit.then_some(option)
        })
    }
}
