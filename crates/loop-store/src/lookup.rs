//! Finding rows by the hash of one field.

use std::hash::BuildHasher;
use std::sync::{LazyLock, OnceLock};

use foldhash::fast::RandomState;

/// Rows are noted while their text is at hand, and are sorted when first looked up.
#[derive(Debug, Default)]
pub(crate) struct Lookup {
    /// A hash in the upper half, and a row's number in the lower.
    noted: Vec<u64>,
    sorted: OnceLock<Vec<u64>>,
    repeated: OnceLock<Vec<u32>>,
}

impl Lookup {
    pub(crate) fn note(&mut self, value: &str, row: u32) {
        self.noted.push(hash(value) | u64::from(row));
    }

    /// The rows before `end` that may have this value, in the order of the file.
    pub(crate) fn candidates(
        &self,
        value: &str,
        end: u32,
    ) -> impl DoubleEndedIterator<Item = u32> + use<'_> {
        let (sorted, first) = (self.sorted(), hash(value));
        let rest = &sorted[sorted.partition_point(|&entry| entry < first)..];
        rest[..rest.partition_point(|&entry| entry < first | u64::from(end))]
            .iter()
            .map(|&entry| entry as u32)
    }

    /// Whether an earlier row may have the same value. Mostly none has, and this says so quickly.
    pub(crate) fn may_repeat(&self, row: u32) -> bool {
        let repeated = self.repeated.get_or_init(|| {
            let pairs = self.sorted().windows(2).filter(|pair| pair[0] >> 32 == pair[1] >> 32);
            let mut rows: Vec<_> = pairs.map(|pair| pair[1] as u32).collect();
            rows.sort_unstable();
            rows
        });
        repeated.binary_search(&row).is_ok()
    }

    fn sorted(&self) -> &[u64] {
        self.sorted.get_or_init(|| {
            let mut sorted = self.noted.clone();
            sorted.sort_unstable();
            sorted
        })
    }
}

fn hash(value: &str) -> u64 {
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);
    HASHER.hash_one(value) >> 32 << 32
}
