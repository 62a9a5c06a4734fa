//! Every combination of a set of days with a set of times. This covers all cron expressions and
//! most rules.

use super::monthly::Monthly;
use super::times::Times;
use super::weekly::Weekly;
use crate::units::{Wall, remainder};

/// The same times on each of some days.
#[derive(Debug, Clone)]
pub(crate) struct Product {
    pub(crate) days: Days,
    pub(crate) times: Times,
}

/// An endless set of days, searched by arithmetic.
#[derive(Debug, Clone)]
pub(crate) enum Days {
    Weekly(Weekly),
    Monthly(Monthly),
}

impl Product {
    #[inline]
    pub(crate) fn first_from(&self, wall: Wall) -> Option<Wall> {
        self.times.first_on(wall, |day| match &self.days {
            Days::Weekly(days) => days.first_from(day),
            Days::Monthly(days) => days.first_from(day),
        })
    }

    #[inline]
    pub(crate) fn last_until(&self, wall: Wall) -> Option<Wall> {
        self.times.last_on(wall, |day| match &self.days {
            Days::Weekly(days) => days.last_until(day),
            Days::Monthly(days) => days.last_until(day),
        })
    }

    pub(super) fn nth_from(&self, wall: Wall, index: i64) -> Option<Wall> {
        let first = self.first_from(wall)?;
        let index = index + i64::from(self.times.count_before(first.time()));
        let whole_days = index / i64::from(self.times.len());
        let day = match &self.days {
            Days::Weekly(days) => days.nth_from(first.day(), whole_days),
            Days::Monthly(days) => days.nth_from(first.day(), whole_days),
        };
        Some(day?.at(self.times.nth(remainder(index, self.times.len()))?))
    }
}
