//! A rule, from its text: it lists every time of every period, and walks from the start.

use std::collections::BTreeMap;

use jiff::civil::{Date, DateTime, Weekday};
use jiff::tz::AmbiguousOffset;
use jiff::{Timestamp, ToSpan};

use super::{Timeline, zone};

const WEEKDAYS: [&str; 7] = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];

#[derive(Debug, Clone)]
pub(crate) struct Rule {
    pub(crate) text: String,
    pub(crate) start: DateTime,
    pub(crate) zone: String,
    /// The start, if it was given as an instant.
    pub(crate) instant: Option<Timestamp>,
    /// Whether it stands for an `interval` recurrence, whose months clamp.
    pub(crate) is_interval: bool,
}

/// The parts of a rule. A list that is absent is empty.
struct Parts<'a> {
    frequency: &'a str,
    interval: i64,
    week_start: Weekday,
    /// `(ordinal, weekday)`, where the ordinal 0 is every one.
    by_day: Vec<(i64, Weekday)>,
    numbers: BTreeMap<&'a str, Vec<i64>>,
}

impl Rule {
    pub(crate) fn new(text: &str, start: DateTime, zone: &str) -> Self {
        Self { text: text.into(), start, zone: zone.into(), instant: None, is_interval: false }
    }

    pub(crate) fn from_instant(text: &str, start: Timestamp, name: &str) -> Self {
        Self { instant: Some(start), ..Self::new(text, zone(name).to_datetime(start), name) }
    }

    pub(crate) fn part(&self, name: &str) -> Option<&str> {
        self.text.split(';').find_map(|part| part.strip_prefix(name)?.strip_prefix('='))
    }

    /// The length of `FREQ` in seconds, if it is under a day.
    pub(crate) fn unit(&self) -> Option<i64> {
        let units = [("SECONDLY", 1), ("MINUTELY", 60), ("HOURLY", 3600)];
        units.into_iter().find(|(name, _)| self.part("FREQ") == Some(name)).map(|(_, unit)| unit)
    }

    /// The occurrences that are scheduled before the local time `end`.
    pub(crate) fn timeline(&self, end: DateTime) -> Timeline {
        let (parts, zone) = (self.parts(), zone(&self.zone));
        let periods = match self.unit() {
            Some(unit) => self.short_periods(&parts, unit, end),
            None => self.long_periods(&parts, end.date()),
        };
        let is_in_gap = |time: &DateTime| {
            matches!(zone.to_ambiguous_timestamp(*time).offset(), AmbiguousOffset::Gap { .. })
        };
        let times = periods.into_iter().flat_map(|times| pick(times, &parts.numbers["BYSETPOS"]));
        let times = times.filter(|time| (self.start..end).contains(time));
        let times = times.filter(|time| self.unit().is_none() || !is_in_gap(time));
        let instants = times.map(|time| match self.instant {
            Some(instant) if time == self.start => (time, instant),
            _ => (time, zone.to_timestamp(time).unwrap()),
        });
        let count = self.part("COUNT").map_or(usize::MAX, |count| count.parse().unwrap());
        let counted = instants.filter(|&(_, at)| self.instant.is_none_or(|start| at >= start));
        let until = self.part("UNTIL").map(|until| match until.strip_suffix('Z') {
            _ if until.len() == 8 => (until.parse().unwrap(), Timestamp::MAX),
            Some(_) => (Date::MAX, until.parse().unwrap()),
            None => (Date::MAX, zone.to_timestamp(until.parse().unwrap()).unwrap()),
        });
        // Of two times on one instant, the later overwrites the other's key.
        let mut found = BTreeMap::new();
        for (time, at) in counted.take(count) {
            if until.is_none_or(|(day, instant)| time.date() <= day && at <= instant) {
                let is_second_pass = at != zone.to_timestamp(time).unwrap();
                found.insert(at.as_second(), self.key(&parts, time, is_second_pass));
            }
        }
        found.into_iter().collect()
    }

    fn parts(&self) -> Parts<'_> {
        let entries = |name| self.part(name).into_iter().flat_map(|list| list.split(','));
        let weekday = |name: &str| {
            let index = WEEKDAYS.iter().position(|&known| known == name).unwrap();
            Weekday::from_monday_zero_offset(index as i8).unwrap()
        };
        let by_day = entries("BYDAY").map(|entry| entry.split_at(entry.len() - 2));
        let names = "BYMONTH BYWEEKNO BYYEARDAY BYMONTHDAY BYHOUR BYMINUTE BYSECOND BYSETPOS";
        let list = |name| (name, entries(name).map(|it| it.parse().unwrap()).collect());
        Parts {
            frequency: self.part("FREQ").unwrap(),
            interval: self.part("INTERVAL").map_or(1, |interval| interval.parse().unwrap()),
            week_start: weekday(self.part("WKST").unwrap_or("MO")),
            by_day: by_day.map(|(nth, name)| (nth.parse().unwrap_or(0), weekday(name))).collect(),
            numbers: names.split(' ').map(list).collect(),
        }
    }

    /// The times of each chosen day, week, month or year, the first and the last of them whole.
    fn long_periods(&self, parts: &Parts<'_>, end: Date) -> Vec<Vec<DateTime>> {
        let period = |day: Date| match parts.frequency {
            "DAILY" => days_between(self.start.date(), day),
            "WEEKLY" => days_between(self.start.date(), parts.week_of(day)).div_euclid(7),
            "MONTHLY" => i64::from(day.year()) * 12 + i64::from(day.month()),
            _ if parts.has("BYWEEKNO") => (parts.week_of(day) + 3.days()).year().into(),
            _ => day.year().into(),
        };
        let (first, last, mut day) = (period(self.start.date()), period(end), self.start.date());
        while period(day.yesterday().unwrap()) == first {
            day = day.yesterday().unwrap();
        }
        let mut periods = BTreeMap::<_, Vec<_>>::new();
        while let number = period(day)
            && number <= last
        {
            if (number - first) % parts.interval == 0 && self.has_day(parts, day) {
                periods.entry(number).or_default().extend(self.times(parts, day.into(), 86_400));
            }
            day = day.tomorrow().unwrap();
        }
        periods.into_values().collect()
    }

    /// The times of each chosen hour, minute or second.
    fn short_periods(&self, parts: &Parts<'_>, unit: i64, end: DateTime) -> Vec<Vec<DateTime>> {
        let within = i64::from(self.start.minute()) * 60 + i64::from(self.start.second());
        let steps =
            (self.start - (within % unit).seconds()).series((unit * parts.interval).seconds());
        let steps = steps.take_while(|&step| step < end);
        let steps = steps.filter(|step| self.has_day(parts, step.date()));
        steps.map(|step| self.times(parts, step, unit)).collect()
    }

    /// A time part that is shorter than the `unit` lists times, and any other one filters them.
    fn times(&self, parts: &Parts<'_>, from: DateTime, unit: i64) -> Vec<DateTime> {
        let values = |name, length, own: fn(DateTime) -> i8| -> Vec<i8> {
            let listed = |value: &i8| parts.numbers[name].contains(&i64::from(*value));
            match (length < unit, parts.has(name)) {
                (true, true) => (0..60).filter(listed).collect(),
                (true, false) => vec![own(self.start)],
                (false, true) => Some(own(from)).into_iter().filter(listed).collect(),
                (false, false) => vec![own(from)],
            }
        };
        let minutes = values("BYMINUTE", 60, DateTime::minute);
        let seconds = values("BYSECOND", 1, DateTime::second);
        let mut times = Vec::new();
        for hour in values("BYHOUR", 3600, DateTime::hour) {
            for &minute in &minutes {
                times.extend(seconds.iter().map(|&second| from.date().at(hour, minute, second, 0)));
            }
        }
        times
    }

    fn has_day(&self, parts: &Parts<'_>, day: Date) -> bool {
        // A position, counted from the front and from the back.
        let both_ways = |nth: i64, count: i64| [nth, nth - count - 1];
        let allows = |name, ways: [i64; 2]| {
            !parts.has(name) || parts.numbers[name].iter().any(|number| ways.contains(number))
        };
        let in_month = both_ways(day.day().into(), day.days_in_month().into());
        let in_year = both_ways(day.day_of_year().into(), day.days_in_year().into());
        let by_year = parts.frequency == "YEARLY" && !parts.has("BYMONTH");
        let [front, back] = if by_year { in_year } else { in_month };
        let is_weekday = |&(nth, weekday): &(i64, Weekday)| {
            weekday == day.weekday() && [0, (front + 6) / 7, (back - 6) / 7].contains(&nth)
        };
        let week = || {
            let middle = parts.week_of(day) + 3.days();
            let later = i64::from(middle.days_in_year() - middle.day_of_year()) / 7;
            [(i64::from(middle.day_of_year()) + 6) / 7, -1 - later]
        };
        let clamped = self.is_interval && in_month[1] == -1 && day.day() < self.start.day();
        let is_like_start = match parts.frequency {
            _ if !parts.by_day.is_empty() || parts.has("BYMONTHDAY") || parts.has("BYYEARDAY") => {
                true
            }
            "WEEKLY" => day.weekday() == self.start.weekday(),
            "YEARLY" if parts.has("BYWEEKNO") => day.weekday() == self.start.weekday(),
            "YEARLY" if by_year => {
                (day.month(), day.day()) == (self.start.month(), self.start.day())
            }
            "YEARLY" | "MONTHLY" => day.day() == self.start.day() || clamped,
            _ => true,
        };
        is_like_start
            && (parts.by_day.is_empty() || parts.by_day.iter().any(is_weekday))
            && allows("BYMONTH", [day.month().into(); 2])
            && allows("BYMONTHDAY", in_month)
            && allows("BYYEARDAY", in_year)
            && (!parts.has("BYWEEKNO") || allows("BYWEEKNO", week()))
    }

    fn key(&self, parts: &Parts<'_>, time: DateTime, is_second_pass: bool) -> String {
        let (by_day, by_month_day) = (&parts.by_day, parts.has("BYMONTHDAY"));
        let one_by_day = by_day.iter().all(|entry| *entry == by_day[0]);
        let is_beyond = self.part("WKST").is_some()
            || parts.numbers.keys().any(|&name| name != "BYMONTHDAY" && parts.has(name))
            || by_day.iter().any(|(nth, _)| nth.abs() > 5);
        let format = match parts.frequency {
            _ if self.unit() == Some(1) || parts.has("BYSECOND") => "%Y-%m-%dT%H:%M:%S",
            _ if self.unit().is_some() || parts.has("BYHOUR") || parts.has("BYMINUTE") => {
                "%Y-%m-%dT%H:%M"
            }
            _ if is_beyond || by_month_day => "%Y-%m-%d",
            "WEEKLY" if one_by_day => "%G-W%V",
            "WEEKLY" => "%G-W%V-%u",
            "MONTHLY" if one_by_day && by_day.iter().all(|it| it.0 != 0) => "%Y-%m",
            "YEARLY" if by_day.is_empty() => "%Y",
            _ => "%Y-%m-%d",
        };
        let pass = if is_second_pass && format.contains('T') { "_2" } else { "" };
        format!("{}{pass}", time.strftime(format))
    }
}

impl Parts<'_> {
    fn has(&self, name: &str) -> bool {
        !self.numbers[name].is_empty()
    }

    /// The first day of a day's week.
    fn week_of(&self, day: Date) -> Date {
        day - day.weekday().since(self.week_start).days()
    }
}

fn days_between(from: Date, to: Date) -> i64 {
    to.duration_since(from).as_hours() / 24
}

fn pick(times: Vec<DateTime>, positions: &[i64]) -> Vec<DateTime> {
    let count = times.len() as i64;
    let is_picked = |nth| positions.contains(&nth) || positions.contains(&(nth - count - 1));
    let picked = (1..).zip(times).filter(|&(nth, _)| positions.is_empty() || is_picked(nth));
    picked.map(|(_, time)| time).collect()
}
