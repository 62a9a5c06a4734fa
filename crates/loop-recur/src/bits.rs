//! Sets of the numbers 0 to 63.

use std::ops::{BitAnd, BitOr};

/// A set in one word: bit `n` says whether `n` is a member.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Bits(pub(crate) u64);

impl Bits {
    /// The numbers less than `end`, which is itself less than 64.
    #[inline]
    pub(crate) const fn below(end: u32) -> Self {
        Self((1 << end) - 1)
    }

    #[inline]
    pub(crate) fn has(self, number: u32) -> bool {
        self.0 >> number & 1 == 1
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub(crate) fn len(self) -> u32 {
        self.0.count_ones()
    }

    /// How many members are less than a number.
    #[inline]
    pub(crate) fn count_below(self, number: u32) -> u32 {
        (self & Self::below(number)).len()
    }

    /// The lowest member at or above `from`.
    #[inline]
    pub(crate) fn first_from(self, from: u32) -> Option<u32> {
        let rest = self.0.checked_shr(from)?;
        (rest != 0).then(|| from + rest.trailing_zeros())
    }

    /// The highest member at or below `to`.
    #[inline]
    pub(crate) fn last_until(self, to: u32) -> Option<u32> {
        (self.0 & u64::MAX >> 63u32.saturating_sub(to)).checked_ilog2()
    }

    /// Its members, in ascending order.
    pub(crate) fn members(self) -> impl Iterator<Item = u32> {
        std::iter::successors(self.first_from(0), move |member| self.first_from(member + 1))
    }

    /// The member that has `index` others below it.
    #[inline]
    pub(crate) fn nth(self, index: u32) -> Option<u32> {
        // Subtracting one flips the lowest member and the zeros under it, so the `&` removes it.
        Self((0..index.min(64)).fold(self.0, |rest, _| rest & rest.wrapping_sub(1))).first_from(0)
    }
}

impl<T: Into<u32>> FromIterator<T> for Bits {
    fn from_iter<I: IntoIterator<Item = T>>(members: I) -> Self {
        Self(members.into_iter().fold(0, |set, member| set | 1 << member.into()))
    }
}

impl BitAnd for Bits {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Bits {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
