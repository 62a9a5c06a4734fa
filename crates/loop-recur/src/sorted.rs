//! Sorted times that are searched in about constant time.

use std::collections::BinaryHeap;
use std::ops::Deref;

/// A sorted list with an index. The index divides time into equal slices, so a search looks only at
/// the few entries in one slice.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sorted<T> {
    entries: Box<[T]>,
    /// Where the slices start. Each is `1 << shift` seconds long.
    base: i64,
    shift: u32,
    /// How many entries lie before each slice, followed by the total number of entries.
    index: Box<[u32]>,
}

impl<T: Copy + Into<i64>> Sorted<T> {
    /// `entries` must be sorted. The first and the last entry may be outliers, so they do not
    /// affect the size of the slices.
    pub(crate) fn new(entries: Vec<T>) -> Self {
        let mut sorted = Self { entries: entries.into(), base: 0, shift: 0, index: Box::default() };
        let [_, base, .., top, _] = *sorted.entries else { return sorted };
        let width = top.into().abs_diff(base.into());
        sorted.base = base.into();
        sorted.shift = (width / sorted.entries.len() as u64).max(1).ilog2();
        let last = sorted.slice(top, 2 * sorted.entries.len());
        let mut index = vec![0; last + 2];
        for &entry in &sorted.entries {
            index[sorted.slice(entry, last) + 1] += 1;
        }
        for slice in 1..index.len() {
            index[slice] += index[slice - 1];
        }
        Self { index: index.into(), ..sorted }
    }

    /// How many entries are less than this one.
    #[inline]
    pub(crate) fn count_before(&self, entry: T) -> usize {
        let (from, to) = match self.index.len().checked_sub(2) {
            None => (0, self.entries.len()),
            Some(last) => {
                let slice = self.slice(entry, last);
                (self.index[slice] as usize, self.index[slice + 1] as usize)
            }
        };
        from + self.entries[from..to].partition_point(|&other| other.into() < entry.into())
    }

    #[inline]
    pub(crate) fn has(&self, entry: T) -> bool {
        self.get(self.count_before(entry)).is_some_and(|&found| found.into() == entry.into())
    }

    /// The slice that holds an entry, at most `last`. For a distant entry, the number may overflow
    /// a 32-bit `usize`, which also gives `last`.
    #[inline]
    fn slice(&self, entry: T, last: usize) -> usize {
        let slice = (entry.into() - self.base).max(0) >> self.shift;
        usize::try_from(slice).map_or(last, |slice| slice.min(last))
    }
}

impl<T> Deref for Sorted<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.entries
    }
}

/// The list in ascending order, without duplicates.
///
/// This is a heapsort because the standard sorts add kilobytes of code for each type, about a tenth
/// of the npm package's WebAssembly module in all. The only long lists are dates, which are usually
/// sorted already.
pub(crate) fn distinct<T: Ord>(mut list: Vec<T>) -> Vec<T> {
    if !list.is_sorted() {
        list = BinaryHeap::from(list).into_sorted_vec();
    }
    list.dedup();
    list
}

/// The entries in the order of their keys. Those with equal keys keep their order.
pub(crate) fn in_order<T, K: Ord>(list: &[T], key: impl Fn(&T) -> K) -> Vec<&T> {
    let order = distinct(list.iter().map(key).zip(0_usize..).collect());
    order.into_iter().map(|(_, index)| &list[index]).collect()
}
