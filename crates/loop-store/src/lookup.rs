//! Finding rows by the hash of one field.

use std::hash::BuildHasher;
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use foldhash::fast::RandomState;

/// An index that collects hashes while the file is read, and sorts them on first use.
#[derive(Debug, Default)]
pub(crate) struct Lookup {
    /// A hash in the upper half, and a row's number in the lower. The first lookup moves these
    /// entries to `sorted`.
    noted: Mutex<Vec<u64>>,
    sorted: OnceLock<Vec<u64>>,
}

impl Lookup {
    pub(crate) fn note(&mut self, value: &str, row: u32) {
        self.noted().push(u64::from(hash(value)) << 32 | u64::from(row));
    }

    /// Appends the entries of `more`, adding `rows` to each row number.
    pub(crate) fn append(&mut self, mut more: Self, rows: u32) {
        self.noted().extend(more.noted().iter().map(|entry| entry + u64::from(rows)));
    }

    /// The rows that may have this value, in the order of the file.
    pub(crate) fn candidates(&self, value: &str) -> impl Iterator<Item = u32> + use<'_> {
        let (sorted, hash) = (self.sorted(), u64::from(hash(value)));
        let rest = &sorted[sorted.partition_point(|&entry| entry >> 32 < hash)..];
        rest.iter().take_while(move |&entry| entry >> 32 == hash).map(|&entry| row_of(entry))
    }

    /// Each group of two or more rows with the same hash, which may therefore be duplicates.
    pub(crate) fn repeats(&self) -> impl Iterator<Item = impl Iterator<Item = u32>> {
        let groups = self.sorted().chunk_by(|left, right| left >> 32 == right >> 32);
        groups.filter(|group| group.len() > 1).map(|group| group.iter().map(|&entry| row_of(entry)))
    }

    fn noted(&mut self) -> &mut Vec<u64> {
        self.noted.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn sorted(&self) -> &[u64] {
        self.sorted.get_or_init(|| {
            let mut noted = self.noted.lock().unwrap_or_else(PoisonError::into_inner);
            noted.sort_unstable();
            std::mem::take(&mut *noted)
        })
    }
}

fn hash(value: &str) -> u32 {
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);
    (HASHER.hash_one(value) >> 32) as u32
}

/// An entry is a hash in its upper half, and a row's number in its lower.
fn row_of(entry: u64) -> u32 {
    (entry & 0xffff_ffff) as u32
}
