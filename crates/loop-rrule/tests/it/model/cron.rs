//! Cron, minute by minute.

use std::collections::BTreeMap;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use super::Timeline;

/// A cron expression whose fields are lists, or `*` when empty.
#[derive(Debug, Clone)]
pub(crate) struct Cron {
    pub(crate) minutes: Vec<i8>,
    pub(crate) hours: Vec<i8>,
    pub(crate) days: Vec<i8>,
    pub(crate) weekdays: Vec<i8>,
}

impl Cron {
    pub(crate) fn text(&self) -> String {
        let field = |list: &[i8]| {
            if list.is_empty() {
                "*".into()
            } else {
                list.iter().map(i8::to_string).collect::<Vec<_>>().join(",")
            }
        };
        format!(
            "{} {} {} * {}",
            field(&self.minutes),
            field(&self.hours),
            field(&self.days),
            field(&self.weekdays)
        )
    }

    /// Watches the clock from `from`, a whole minute, as Debian's daemon does.
    pub(crate) fn timeline(&self, zone: &TimeZone, from: Timestamp, minutes: usize) -> Timeline {
        let mut found = BTreeMap::new();
        let mut furthest = zone.to_datetime(from - 1.minute());
        for instant in from.series(1.minute()).take(minutes) {
            let shown = zone.to_datetime(instant);
            let follows_clock = self.minutes.is_empty() || self.hours.is_empty();
            let first_due = if follows_clock { shown } else { furthest + 1.minute() };
            for time in first_due
                .series(1.minute())
                .take_while(|&time| time <= shown)
                .filter(|&time| self.matches(time))
            {
                let pass = if time <= furthest { "_2" } else { "" };
                found.insert(
                    instant.as_second(),
                    format!("{}{pass}", time.strftime("%Y-%m-%dT%H:%M")),
                );
            }
            furthest = furthest.max(shown);
        }
        found.into_iter().collect()
    }

    fn matches(&self, time: DateTime) -> bool {
        let has = |list: &[i8], value| list.is_empty() || list.contains(&value);
        let weekday = time.weekday().to_sunday_zero_offset();
        let on_day = (self.days.is_empty() && self.weekdays.is_empty())
            || self.days.contains(&time.day())
            || self.weekdays.iter().any(|it| it % 7 == weekday);
        has(&self.minutes, time.minute()) && has(&self.hours, time.hour()) && on_day
    }
}
