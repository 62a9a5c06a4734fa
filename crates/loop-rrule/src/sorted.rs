//! Sorted instants that are searched in about constant time.

use std::ops::Deref;

/// A directory of equal time slices narrows each search to the few instants in one slice.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sorted {
    instants: Vec<i64>,
    /// Where the slices start. Each is `1 << shift` seconds long.
    base: i64,
    shift: u32,
    /// How many instants lie before each slice, and then how many there are.
    directory: Vec<u32>,
}

impl Sorted {
    /// The first and the last instant may be far out, and are left to the outer slices.
    pub(crate) fn new(instants: Vec<i64>) -> Self {
        let [_, base, .., top, _] = *instants else { return Self { instants, ..Self::default() } };
        let shift = ((top - base) / instants.len() as i64).max(1).ilog2();
        let mut directory = vec![0; ((top - base) >> shift) as usize + 2];
        let last = directory.len() - 2;
        for instant in &instants {
            directory[(((instant - base).max(0) >> shift) as usize).min(last) + 1] += 1;
        }
        for slice in 1..directory.len() {
            directory[slice] += directory[slice - 1];
        }
        Self { instants, base, shift, directory }
    }

    /// How many instants lie before this one.
    #[inline]
    pub(crate) fn count_before(&self, instant: i64) -> usize {
        let (from, to) = match self.directory.len().checked_sub(2) {
            None => (0, self.instants.len()),
            Some(last) => {
                let slice = (((instant - self.base).max(0) >> self.shift) as usize).min(last);
                (self.directory[slice] as usize, self.directory[slice + 1] as usize)
            }
        };
        from + self.instants[from..to].partition_point(|&other| other < instant)
    }
}

impl Deref for Sorted {
    type Target = [i64];

    #[inline]
    fn deref(&self) -> &[i64] {
        &self.instants
    }
}
