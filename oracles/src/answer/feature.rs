//! Coverage beyond edges: which representations of values have met in which of the checker's methods.

/// One method of a checker, entered with operands of particular classes and shapes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Feature {
    /// A hash of the method and the shapes, below [`Feature::COUNT`].
    pub id: u32,
    /// The edge at the method's entry.
    pub method: u32,
    /// The lines of the root module that were being evaluated then, and when the first operand was made. 0 is none.
    pub lines: [u32; 2],
}

impl Feature {
    /// The number of ids.
    pub const COUNT: usize = 1 << 17;

    /// Reads what `tlafuzz.runtime.Features` writes.
    pub(crate) fn parse_all(block: &[u8]) -> Vec<Feature> {
        let numbers: Vec<u32> = block.as_chunks().0.iter().copied().map(u32::from_be_bytes).collect();
        let features =
            numbers.as_chunks().0.iter().map(|&[id, method, now, made]| Feature { id, method, lines: [now, made] });
        features.filter(|feature| (feature.id as usize) < Feature::COUNT).collect()
    }
}
