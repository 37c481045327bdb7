//! Decides whether an input's edge counts are new, by the same rule as libFuzzer.

/// Counters are skipped in runs of this many, since most are zero.
const CHUNK: usize = 32;

/// Maps a hit count to one bit, for the eight buckets by which libFuzzer tells counts apart.
const fn bucket_of(count: u8) -> u8 {
    match count {
        0..=2 => count,
        3 => 4,
        4..=7 => 8,
        8..=15 => 16,
        16..=31 => 32,
        32..=127 => 64,
        128.. => 128,
    }
}

/// The edge counts of the last input, and what all inputs so far have covered.
pub(crate) struct Coverage {
    pub(crate) last: Vec<u8>,
    /// For each edge, the buckets that its counts have fallen in.
    seen: Vec<u8>,
    /// The edges that the last input was the first to take.
    pub(crate) new_edges: Vec<u32>,
}

impl Coverage {
    pub(crate) fn new(edges: usize) -> Coverage {
        Coverage { last: vec![0; edges], seen: vec![0; edges], new_edges: Vec::new() }
    }

    /// The counters that the last input hit.
    pub(crate) fn hit(&self) -> impl Iterator<Item = usize> {
        let chunks = self.last.chunks(CHUNK).enumerate().filter(|(_, counts)| **counts != [0; CHUNK]);
        chunks.flat_map(|(index, counts)| {
            (index * CHUNK..).zip(counts).filter(|(_, count)| **count > 0).map(|(at, _)| at)
        })
    }

    /// Records an input's counts, and returns whether libFuzzer will find them new. Missing counts are zero.
    pub(crate) fn record(&mut self, counts: &[u8]) -> bool {
        self.last.clear();
        self.last.extend(counts);
        self.last.resize(self.seen.len(), 0);
        self.new_edges.clear();
        let mut is_new = false;
        let chunks = self.last.chunks(CHUNK).zip(self.seen.chunks_mut(CHUNK)).enumerate();
        for (index, (counts, seen)) in chunks.filter(|(_, (counts, _))| **counts != [0; CHUNK]) {
            for (offset, (count, seen)) in counts.iter().zip(seen).enumerate() {
                if bucket_of(*count) & !*seen != 0 {
                    self.new_edges.extend((*seen == 0).then_some((index * CHUNK + offset) as u32));
                    (*seen, is_new) = (*seen | bucket_of(*count), true);
                }
            }
        }
        is_new
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_edge_or_a_new_bucket_is_new() {
        let mut coverage = Coverage::new(40);
        let steps = [(35, 4), (35, 7), (35, 8), (1, 1)].map(|(edge, count)| {
            let counts = [vec![0; edge], vec![count]].concat();
            (coverage.record(&counts), coverage.new_edges.clone())
        });
        assert_eq!(steps, [(true, vec![35]), (false, vec![]), (true, vec![]), (true, vec![1])]);
    }
}
