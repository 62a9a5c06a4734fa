//! A recurrence in English.

mod clock;
mod cron;
mod dates;
mod english;
mod rule;

use std::fmt;

use crate::moment::Moment;
use crate::recurrence::Recurrence;
use crate::rule::Rule;
use crate::units::{Day, Instant, Wall};
use crate::zone::Zone;
use clock::Clock;
pub(crate) use english::{MONTHS, WEEKDAYS, ordinal};

/// A recurrence or a rule in English. Print it with `Display`. The wording may improve in any release.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Description<'a> {
    subject: Subject<'a>,
    clock: Clock,
    shows_zone: Option<bool>,
}

#[derive(Debug, Clone, Copy)]
enum Subject<'a> {
    Recurrence(&'a Recurrence),
    Rule(&'a Rule),
}

impl Recurrence {
    /// The recurrence in English. It is "Never" if there is no occurrence.
    ///
    /// ```
    /// # use loop_recur::Recurrence;
    /// let standup: Recurrence = "DTSTART;TZID=Europe/Berlin:20260105T093000
    ///     RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR".parse()?;
    /// assert_eq!(standup.describe().to_string(), "Every weekday at 09:30 (Europe/Berlin)");
    /// assert_eq!(standup.describe().zone(false).hour12(true).to_string(), "Every weekday at 9:30 AM");
    /// assert_eq!(standup.describe().start(false).to_string(), "Every weekday");
    /// # Ok::<(), loop_recur::Error>(())
    /// ```
    pub fn describe(&self) -> Description<'_> {
        Description::new(Subject::Recurrence(self))
    }
}

impl Rule {
    /// The rule in English, without anything that it would take from a start.
    ///
    /// If the rule came from [`english`](crate::RecurrenceBuilder::english), that method reads these
    /// words back to the same occurrences.
    ///
    /// ```
    /// # use loop_recur::Rule;
    /// assert_eq!("FREQ=MONTHLY".parse::<Rule>()?.describe().to_string(), "Every month");
    /// assert_eq!("FREQ=MONTHLY;BYDAY=-1FR".parse::<Rule>()?.describe().to_string(), "Every month on the last Friday");
    /// # Ok::<(), loop_recur::Error>(())
    /// ```
    pub fn describe(&self) -> Description<'_> {
        Description::new(Subject::Rule(self)).start(false)
    }
}

impl<'a> Description<'a> {
    fn new(subject: Subject<'a>) -> Self {
        let clock = Clock { is_shown: true, has_12_hours: false, is_phrase: false };
        Self { subject, clock, shows_zone: None }
    }

    /// Whether to give the time of day. The default is `true`.
    pub fn time(mut self, is_shown: bool) -> Self {
        self.clock.is_shown = is_shown;
        self
    }

    /// Whether to name the time zone. By default, it is named unless the [start](Self::start) is
    /// left out.
    pub fn zone(mut self, is_shown: bool) -> Self {
        self.shows_zone = Some(is_shown);
        self
    }

    /// Whether to write `5:00 PM` in place of `17:00`. The default is `false`.
    pub fn hour12(mut self, has_12_hours: bool) -> Self {
        self.clock.has_12_hours = has_12_hours;
        self
    }

    /// Whether to say what the rules take from the start, such as a day of the month. The default is
    /// `true`. With `false`, each rule has the words of [`Rule::describe`].
    pub fn start(mut self, is_shown: bool) -> Self {
        self.clock.is_phrase = !is_shown || matches!(self.subject, Subject::Rule(_));
        self
    }
}

impl fmt::Display for Description<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words = match self.subject {
            Subject::Recurrence(recurrence) => {
                self.time(self.clock.is_shown && !recurrence.is_all_day()).recurrence(recurrence)
            }
            Subject::Rule(rule) => {
                rule::describe(rule, None, self.clock)
                    + &self.ending(rule.count.map(u32::from), rule.until)
            }
        };
        words[..1].make_ascii_uppercase();
        f.pad(&words)
    }
}

impl Description<'_> {
    fn recurrence(&self, recurrence: &Recurrence) -> String {
        let shows_start = !self.clock.is_phrase;
        if shows_start && recurrence.iter().next().is_none() {
            return "never".into();
        }
        let is_in_no_zone = recurrence.is_floating() && recurrence.zone() == Zone::utc();
        let has_zone = !recurrence.is_all_day() && !is_in_no_zone;
        let zone = if self.shows_zone.unwrap_or(shows_start) && has_zone {
            format!(" ({})", recurrence.zone())
        } else {
            String::new()
        };

        let parts = recurrence.definition();
        let mut rules = parts.rules.iter().filter_map(|rule| {
            let count = rule.count.map(u32::from);
            if !shows_start {
                return Some((rule, count));
            }
            // A rule that never occurs is left out. A start that it does not match uses up one count.
            let (table, start) = (parts.zone.table(), parts.anchor().instant);
            let timeline = parts.timeline(rule)?;
            timeline.first_between(table, Instant::EARLIEST, Instant::LATEST)?;
            let counts_start =
                parts.start_always_occurs && timeline.first_between(table, start, start).is_none();
            Some((rule, count.map(|count| count - u32::from(counts_start))))
        });
        let mut words = match (recurrence.cron(), rules.next()) {
            (Some(cron), _) if !shows_start || recurrence.iter().any(|it| !it.is_extra_date()) => {
                cron::describe(cron, self.clock) + &zone + &self.ending(None, recurrence.end())
            }
            (None, Some((first, count))) => self.rule(recurrence, first, count, &zone),
            _ => return dates::alone(recurrence, self.clock, &zone),
        };
        for (rule, count) in rules {
            words += &format!("; and {}", self.rule(recurrence, rule, count, ""));
        }
        words += &dates::changes(recurrence, shows_start);
        for rule in recurrence.exrules() {
            let count = rule.count.map(u32::from);
            words += &format!("; except {}", self.rule(recurrence, rule, count, ""));
        }
        words
    }

    fn rule(&self, recurrence: &Recurrence, rule: &Rule, count: Option<u32>, zone: &str) -> String {
        let parts = recurrence.definition();
        let start = (!self.clock.is_phrase).then(|| parts.anchor().wall);
        rule::describe(&parts.effective(rule), start, self.clock)
            + zone
            + &self.ending(count, rule.until)
    }

    fn ending(&self, count: Option<u32>, end: Option<Moment>) -> String {
        let count = match count {
            Some(1) => ", once".into(),
            Some(count) => format!(", {count} times"),
            None => String::new(),
        };
        count + &end.map(|end| self.end(end)).unwrap_or_default()
    }

    fn end(&self, end: Moment) -> String {
        let until = |wall: Wall| format!(", until {} {}", wall.day(), self.clock.time(wall.time()));
        let recurrence = match (end, self.subject) {
            (Moment::Date(date), _) => return format!(", through {}", Day::of(date)),
            (Moment::Local(time), _) if self.clock.is_phrase => return until(Wall::of(time)),
            (Moment::Local(time) | Moment::Utc(time), Subject::Rule(_)) => {
                return until(Wall::of(time)) + " UTC";
            }
            (_, Subject::Recurrence(recurrence)) => recurrence,
        };
        let zone = recurrence.zone().table();
        let instant = end.last_instant(zone);
        let wall = zone.wall(instant);
        if self.clock.is_phrase && zone.resolve(wall) != instant {
            // The local time would mean the first pass of a fold.
            return until(Wall::of(end.civil())) + " UTC";
        }
        if self.clock.is_shown {
            return until(wall);
        }
        // If the series ends before that day's occurrence, "through" must name the day before.
        let midnight = zone.reaches(wall.day().start());
        let includes_day = wall == wall.day().end()
            || recurrence.set().first_between(zone, midnight, instant).is_some();
        format!(", through {}", wall.day() - i64::from(!includes_day))
    }
}
