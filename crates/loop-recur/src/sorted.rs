//! Sorted times that are searched in about constant time.

use std::collections::BinaryHeap;
use std::ops::Deref;

/// A directory of equal slices of time narrows each search to the few entries in one slice.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sorted<T> {
    entries: Box<[T]>,
    /// Where the slices start. Each is `1 << shift` seconds long.
    base: i64,
    shift: u32,
    /// How many entries lie before each slice, and then how many there are.
    directory: Box<[u32]>,
}

impl<T: Copy + Into<i64>> Sorted<T> {
    /// The first and the last entry may be far out, and are left to the outer slices.
    pub(crate) fn new(entries: Vec<T>) -> Self {
        let mut sorted =
            Self { entries: entries.into(), base: 0, shift: 0, directory: Box::default() };
        let [_, base, .., top, _] = *sorted.entries else { return sorted };
        let width = top.into().abs_diff(base.into());
        sorted.base = base.into();
        sorted.shift = (width / sorted.entries.len() as u64).max(1).ilog2();
        let last = sorted.slice(top, 2 * sorted.entries.len());
        let mut directory = vec![0; last + 2];
        for &entry in &sorted.entries {
            directory[sorted.slice(entry, last) + 1] += 1;
        }
        for slice in 1..directory.len() {
            directory[slice] += directory[slice - 1];
        }
        Self { directory: directory.into(), ..sorted }
    }

    /// How many entries are less than this one.
    #[inline]
    pub(crate) fn count_before(&self, entry: T) -> usize {
        let (from, to) = match self.directory.len().checked_sub(2) {
            None => (0, self.entries.len()),
            Some(last) => {
                let slice = self.slice(entry, last);
                (self.directory[slice] as usize, self.directory[slice + 1] as usize)
            }
        };
        from + self.entries[from..to].partition_point(|&other| other.into() < entry.into())
    }

    #[inline]
    pub(crate) fn has(&self, entry: T) -> bool {
        self.get(self.count_before(entry)).is_some_and(|&found| found.into() == entry.into())
    }

    /// A far entry's slice may not fit a 32-bit `usize`, and is then the last one too.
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

/// The list in ascending order, without repeats.
///
/// This is a heapsort because the standard sorts add kilobytes of code for each type, which came to
/// a tenth of the npm package's module. The long lists, which are dates, are usually in order.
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
