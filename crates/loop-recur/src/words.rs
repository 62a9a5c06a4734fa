//! A recurrence in English.

mod clock;
mod cron;
mod english;
mod rule;

use std::fmt;

use crate::moment::Moment;
use crate::recurrence::Recurrence;
use crate::rule::Rule;
use crate::units::Day;
use crate::zone::Zone;
use clock::Clock;

/// A recurrence in English. Print it with `Display`. The wording may improve in any release.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Description<'a> {
    recurrence: &'a Recurrence,
    clock: Clock,
    shows_zone: bool,
}

impl Recurrence {
    /// The recurrence in English.
    ///
    /// ```
    /// # use loop_recur::Recurrence;
    /// let standup: Recurrence = "DTSTART;TZID=Europe/Berlin:20260105T093000
    ///     RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR".parse()?;
    /// assert_eq!(standup.describe().to_string(), "Every weekday at 09:30 (Europe/Berlin)");
    /// assert_eq!(standup.describe().zone(false).hour12(true).to_string(), "Every weekday at 9:30 AM");
    /// # Ok::<(), loop_recur::Error>(())
    /// ```
    pub fn describe(&self) -> Description<'_> {
        let clock = Clock { is_shown: true, has_12_hours: false };
        Description { recurrence: self, clock, shows_zone: true }
    }
}

impl Description<'_> {
    /// Whether to give the time of day. The default is `true`.
    pub fn time(mut self, is_shown: bool) -> Self {
        self.clock.is_shown = is_shown;
        self
    }

    /// Whether to name the time zone. The default is `true`.
    pub fn zone(mut self, is_shown: bool) -> Self {
        self.shows_zone = is_shown;
        self
    }

    /// Whether to write `5:00 PM` in place of `17:00`. The default is `false`.
    pub fn hour12(mut self, has_12_hours: bool) -> Self {
        self.clock.has_12_hours = has_12_hours;
        self
    }
}

impl fmt::Display for Description<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words = self.time(self.clock.is_shown && !self.recurrence.is_all_day()).words();
        words[..1].make_ascii_uppercase();
        f.pad(&words)
    }
}

impl Description<'_> {
    fn words(&self) -> String {
        let (recurrence, set) = (self.recurrence, self.recurrence.set());
        let is_in_no_zone = recurrence.is_floating() && recurrence.zone() == Zone::utc();
        let has_zone = !recurrence.is_all_day() && !is_in_no_zone;
        let zone = if self.shows_zone && has_zone {
            format!(" ({})", recurrence.zone())
        } else {
            String::new()
        };

        let mut words = match (recurrence.cron(), recurrence.rules()) {
            (Some(cron), _) => {
                cron::describe(cron, self.clock) + &zone + &self.end(recurrence.end())
            }
            (None, [first, rest @ ..]) => {
                let rest = rest.iter().map(|rule| format!("; and {}", self.rule(rule, "")));
                self.rule(first, &zone) + &rest.collect::<String>()
            }
            (None, []) => return self.dates_alone(&zone),
        };
        words += &dates(", plus", set.extra_count());
        words += &dates(", except", set.exclusion_count());
        for rule in recurrence.exrules() {
            words += &format!("; except {}", self.rule(rule, ""));
        }
        words
    }

    fn rule(&self, rule: &Rule, zone: &str) -> String {
        let parts = self.recurrence.definition();
        let pattern = rule::describe(&parts.effective(rule), parts.anchor().wall, self.clock);
        let count = match rule.count.map(u32::from) {
            Some(1) => ", once".into(),
            Some(count) => format!(", {count} times"),
            None => String::new(),
        };
        format!("{pattern}{zone}{count}{}", self.end(rule.until))
    }

    fn end(&self, end: Option<Moment>) -> String {
        let zone = self.recurrence.zone().table();
        let instant = match end {
            None => return String::new(),
            Some(Moment::Date(date)) => return format!(", through {}", Day::of(date)),
            Some(end) => end.last_instant(zone),
        };
        let wall = zone.wall(instant);
        if self.clock.is_shown {
            return format!(", until {} {}", wall.day(), self.clock.time(wall.time()));
        }
        // If the series ends before that day's occurrence, "through" must name the day before.
        let midnight = zone.reaches(wall.day().start());
        let includes_day = wall == wall.day().end()
            || self.recurrence.set().first_between(zone, midnight, instant).is_some();
        format!(", through {}", wall.day() - i64::from(!includes_day))
    }

    fn dates_alone(&self, zone: &str) -> String {
        let (Some(first), Some(last)) =
            (self.recurrence.iter().next(), self.recurrence.iter().last())
        else {
            return "never".into();
        };
        let [from, to] = [&first, &last].map(|it| it.local().date());
        match self.recurrence.iter().count() {
            1 if self.clock.is_shown => {
                let wall = self.recurrence.zone().table().wall(first.hit.instant);
                format!("on {from} at {}{zone}", self.clock.time(wall.time()))
            }
            1 => format!("on {from}{zone}"),
            count => format!("on {count} dates from {from} to {to}{zone}"),
        }
    }
}

fn dates(link: &str, count: usize) -> String {
    match count {
        0 => String::new(),
        1 => format!("{link} 1 date"),
        count => format!("{link} {count} dates"),
    }
}
