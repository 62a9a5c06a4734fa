//! A set of days that is wide enough for a year.

use std::ops::{BitAnd, Range};

use crate::bits::Bits;

/// A subset of 384 consecutive days, which are numbered from 0.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct DaySet([Bits; 6]);

impl DaySet {
    pub(super) const END: u32 = 384;

    /// Adds the days of a week or a month that starts on day `at`. Those that do not fit are dropped.
    #[inline]
    pub(super) fn insert(&mut self, at: i64, days: Bits) {
        let (word, shift) = (at.div_euclid(64), at.rem_euclid(64));
        // What the shift pushes out of one word belongs at the bottom of the next.
        for (word, days) in [(word, days.0 << shift), (word + 1, days.0 >> 1 >> (63 - shift))] {
            if let Some(word) = usize::try_from(word).ok().and_then(|word| self.0.get_mut(word)) {
                word.0 |= days;
            }
        }
    }

    #[inline]
    pub(super) fn has(&self, day: u32) -> bool {
        self.0.get(day as usize / 64).is_some_and(|word| word.has(day % 64))
    }

    #[inline]
    pub(super) fn len(&self) -> u32 {
        self.words().map(|(_, word)| word.len()).sum()
    }

    #[inline]
    pub(super) fn count_below(&self, day: u32) -> u32 {
        let below = self.words().take_while(|&(first, _)| first < day);
        below
            .map(
                |(first, word)| {
                    if day - first < 64 { word.count_below(day - first) } else { word.len() }
                },
            )
            .sum()
    }

    /// The day that has `index` others before it.
    #[inline]
    pub(super) fn nth(&self, mut index: u32) -> Option<u32> {
        for (first, word) in self.words() {
            match index.checked_sub(word.len()) {
                Some(rest) => index = rest,
                None => return Some(first + word.nth(index)?),
            }
        }
        None
    }

    #[inline]
    pub(super) fn first_from(&self, day: u32) -> Option<u32> {
        let mut words = self.0.iter().zip((0..).step_by(64)).skip(day as usize / 64);
        words.find_map(|(word, first)| Some(first + word.first_from(day.saturating_sub(first))?))
    }

    pub(super) fn last_until(&self, day: u32) -> Option<u32> {
        self.words()
            .rev()
            .find_map(|(first, word)| Some(first + word.last_until(day.checked_sub(first)?)?))
    }

    /// Each range of consecutive days.
    pub(super) fn runs(&self) -> impl Iterator<Item = Range<u32>> {
        let others = Self(self.0.map(|word| Bits(!word.0)));
        let run_from = move |day| {
            let start = self.first_from(day)?;
            Some(start..others.first_from(start).unwrap_or(Self::END))
        };
        std::iter::successors(run_from(0), move |run| run_from(run.end))
    }

    /// The words that are not empty, each with the number of its first day.
    #[inline]
    fn words(&self) -> impl DoubleEndedIterator<Item = (u32, Bits)> {
        [0, 64, 128, 192, 256, 320].into_iter().zip(self.0).filter(|(_, word)| !word.is_empty())
    }
}

impl From<Bits> for DaySet {
    #[inline]
    fn from(days: Bits) -> Self {
        let mut set = Self::default();
        set.0[0] = days;
        set
    }
}

impl FromIterator<i64> for DaySet {
    fn from_iter<I: IntoIterator<Item = i64>>(days: I) -> Self {
        let mut set = Self::default();
        days.into_iter().for_each(|day| set.insert(day, Bits::below(1)));
        set
    }
}

impl BitAnd for DaySet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}
