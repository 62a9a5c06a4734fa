//! A set of times of day.

use crate::bits::Bits;
use crate::units::{Day, HOUR, Time, Wall};

/// Every combination of some hours, minutes and seconds. There is at least one.
#[derive(Debug, Clone)]
pub(crate) struct Times {
    hours: Bits,
    minutes: Bits,
    seconds: Bits,
    // Most schedules have one time, so these two fields answer most searches without the sets.
    first: Time,
    last: Time,
    len: u32,
    is_once_an_hour: bool,
}

impl Times {
    pub(crate) fn new(hours: Bits, minutes: Bits, seconds: Bits) -> Option<Self> {
        let first = Time::new(hours.first_from(0)?, minutes.first_from(0)?, seconds.first_from(0)?);
        let last =
            Time::new(hours.last_until(23)?, minutes.last_until(59)?, seconds.last_until(59)?);
        let len = hours.len() * minutes.len() * seconds.len();
        Some(Self {
            hours,
            minutes,
            seconds,
            first,
            last,
            len,
            is_once_an_hour: len == hours.len(),
        })
    }

    /// The first of these times at or after `wall`, on the days that `day_from` searches.
    #[inline]
    pub(super) fn first_on(
        &self,
        wall: Wall,
        day_from: impl FnOnce(Day) -> Option<Day>,
    ) -> Option<Wall> {
        let (today, later) = (wall.day(), self.first_from(wall.time()));
        let day = day_from(today + i64::from(later.is_none()))?;
        Some(day.at(later.filter(|_| day == today).unwrap_or(self.first)))
    }

    /// The last of these times at or before `wall`, on the days that `day_until` searches.
    #[inline]
    pub(super) fn last_on(
        &self,
        wall: Wall,
        day_until: impl FnOnce(Day) -> Option<Day>,
    ) -> Option<Wall> {
        let (today, earlier) = (wall.day(), self.last_until(wall.time()));
        let day = day_until(today - i64::from(earlier.is_none()))?;
        Some(day.at(earlier.filter(|_| day == today).unwrap_or(self.last)))
    }

    #[inline]
    pub(super) fn len(&self) -> u32 {
        self.len
    }

    /// How many of them lie before a time.
    #[inline]
    pub(super) fn count_before(&self, time: Time) -> u32 {
        if time <= self.first || time > self.last {
            return if time > self.last { self.len } else { 0 };
        }
        let (hour, minute, second) = time.split();
        let mut minutes = self.hours.count_below(hour) * self.minutes.len();
        let mut seconds = 0;
        if self.hours.has(hour) {
            minutes += self.minutes.count_below(minute);
            if self.minutes.has(minute) {
                seconds = self.seconds.count_below(second);
            }
        }
        minutes * self.seconds.len() + seconds
    }

    /// The one that has `index` others before it.
    #[inline]
    pub(super) fn nth(&self, index: u32) -> Option<Time> {
        if index == 0 {
            return Some(self.first);
        }
        let (minutes, second) = (index / self.seconds.len(), index % self.seconds.len());
        let (hour, minute) = (minutes / self.minutes.len(), minutes % self.minutes.len());
        Some(Time::new(self.hours.nth(hour)?, self.minutes.nth(minute)?, self.seconds.nth(second)?))
    }

    #[inline]
    fn first_from(&self, time: Time) -> Option<Time> {
        if time <= self.first || time > self.last {
            return (time <= self.first).then_some(self.first);
        }
        if self.is_once_an_hour {
            let past = self.first.0 % HOUR;
            return Some(Time(
                self.hours.first_from((time.0 - past).div_ceil(HOUR))? * HOUR + past,
            ));
        }
        let ((hour, minute, second), (_, first_minute, first_second)) =
            (time.split(), self.first.split());
        if self.hours.has(hour) {
            if let Some(second) =
                self.seconds.first_from(second).filter(|_| self.minutes.has(minute))
            {
                return Some(Time::new(hour, minute, second));
            }
            if let Some(minute) = self.minutes.first_from(minute + 1) {
                return Some(Time::new(hour, minute, first_second));
            }
        }
        Some(Time::new(self.hours.first_from(hour + 1)?, first_minute, first_second))
    }

    #[inline]
    fn last_until(&self, time: Time) -> Option<Time> {
        if time >= self.last || time < self.first {
            return (time >= self.last).then_some(self.last);
        }
        let ((hour, minute, second), (_, last_minute, last_second)) =
            (time.split(), self.last.split());
        if self.hours.has(hour) {
            if let Some(second) =
                self.seconds.last_until(second).filter(|_| self.minutes.has(minute))
            {
                return Some(Time::new(hour, minute, second));
            }
            if let Some(minute) = minute.checked_sub(1).and_then(|to| self.minutes.last_until(to)) {
                return Some(Time::new(hour, minute, last_second));
            }
        }
        Some(Time::new(self.hours.last_until(hour.checked_sub(1)?)?, last_minute, last_second))
    }
}
