//! A series' rule as the calendar means it, and the loops that say the same.

use chrono::{DateTime, Datelike, NaiveDateTime, TimeDelta, Utc};
use loop_rrule::internal::rewrite_since;
use loop_rrule::{ByDay, EqualLoop, Frequency, Rule, Schedule, Until, rewrite_as_rules};
use loop_schema::{Code, Error, Result};

use super::times::Times;
use crate::event::WrittenRule;
use crate::line::Fault;
use crate::report::NoteKind;
use crate::time::Time;
use crate::time::day_of;
use crate::zones::Span;

pub(super) struct SeriesRule {
    pub(super) rule: Rule,
    pub(super) offset: usize,
    start: NaiveDateTime,
    /// Whether a `BYMONTHDAY` that only repeats the start's day is held to the start's month.
    once_a_year: bool,
}

impl SeriesRule {
    pub(super) fn read(written: &WrittenRule, start: &Time) -> Result<Self, Fault> {
        let mut rule = written.parse(start, &[])?;
        // Google writes birthdays so. By the letter, the rule would fire in every month.
        let once_a_year = rule.frequency() == Frequency::Yearly
            && rule.by_month_day() == [day_of(start.wall)]
            && rule.by_month().is_empty()
            && rule.by_week_no().is_empty()
            && rule.by_year_day().is_empty()
            && rule.by_day().is_empty();
        if once_a_year && rule.by_set_pos().is_empty() {
            rule = written.parse(start, &["BYMONTHDAY="])?;
        } else if once_a_year {
            // `BYSETPOS` may not stand alone, so the day stays, and gets its month.
            let with_month = format!("{rule};BYMONTH={}", start.wall.month()).parse();
            rule = with_month.map_err(|error| Fault { offset: written.offset, error })?;
        }
        Ok(Self { rule, offset: written.offset, start: start.wall, once_a_year })
    }

    /// When the rule runs, as far as that can be told without its zone.
    pub(super) fn span(&self) -> Span {
        let until = self.rule.until().map(|until| match until {
            Until::Date(day) => NaiveDateTime::from(day) + TimeDelta::days(1),
            Until::Local(time) => time,
            // No zone is further ahead of UTC.
            Until::Instant(instant) => instant.naive_utc() + TimeDelta::hours(14),
        });
        let last_counted = || {
            self.rule.count()?;
            let on_the_wall = Schedule::rfc5545(&self.rule, self.start, "UTC").ok()?;
            on_the_wall.range(..).next_back().map(|last| last.at().naive_utc())
        };
        let end = until.or_else(last_counted).map(|end| end.max(self.start));
        let at_any_time = self.rule.frequency() < Frequency::Daily || self.has_times();
        Span { start: self.start, end, at_any_time }
    }

    /// Whether `UNTIL` lies before the start, whose instant this is.
    pub(super) fn ends_before(&self, start: DateTime<Utc>) -> bool {
        self.rule.until().is_some_and(|until| match until {
            Until::Date(day) => day < self.start.date(),
            Until::Local(time) => time < self.start,
            Until::Instant(instant) => instant < start,
        })
    }

    /// The loops that have just the rule's occurrences.
    pub(super) fn equal_loops(
        &self,
        times: &Times<'_>,
        now: DateTime<Utc>,
    ) -> Result<Vec<EqualLoop>> {
        let (zone, numbered) = (times.zone.name(), self.with_numbered_weekday());
        let rule = numbered.as_ref().unwrap_or(&self.rule);
        if !times.excluded.is_empty() {
            return rewrite_as_rules(rule, self.start, zone);
        }
        let equal = rewrite_since(rule, self.start, zone, now)?;
        let cause = match equal[..] {
            [EqualLoop::Cron { .. }] if self.rule.count().is_some() => "cannot count",
            [EqualLoop::Cron { .. }] if times.zone.to_instant(self.start) > now => {
                "would fire before the series begins; import it again once it has"
            }
            _ => return Ok(equal),
        };
        let reason = format!("only a cron expression can say this rule, and that {cause}");
        Err(Error::new(Code::InvalidRrule, "RRULE", reason))
    }

    /// Outlook writes `BYDAY=2TU` as `BYDAY=TU;BYSETPOS=2`. The search for equal loops finds that
    /// too, but takes ten times as long as the rest of a series' import.
    fn with_numbered_weekday(&self) -> Option<Rule> {
        let rule = &self.rule;
        let ([ByDay { nth: None, .. }], [nth @ -5..=5]) = (rule.by_day(), rule.by_set_pos()) else {
            return None;
        };
        let counts_in_a_month = rule.frequency() == Frequency::Monthly
            || (rule.frequency() == Frequency::Yearly && rule.by_month().len() == 1);
        let has_other_days = !rule.by_month_day().is_empty()
            || !rule.by_year_day().is_empty()
            || !rule.by_week_no().is_empty();
        if !counts_in_a_month || has_other_days || self.has_times() {
            return None;
        }
        let text = rule.to_string().replace(&format!(";BYSETPOS={nth}"), "");
        text.replace(";BYDAY=", &format!(";BYDAY={nth}")).parse().ok()
    }

    /// What a person should know of the way from the rule to its loops.
    pub(super) fn notes(&self, equal: &[EqualLoop]) -> impl Iterator<Item = (NoteKind, String)> {
        let rewritten =
            |to: &str| Some((NoteKind::Rewritten, format!("{} became {to}", self.rule)));
        let change = match equal {
            [EqualLoop::Rule { rule, .. }] if self.reads_as(rule) => None,
            [EqualLoop::Rule { rule, .. }] => rewritten(&rule.to_string()),
            [EqualLoop::Cron { expression, .. }] => Some((
                NoteKind::Cron,
                format!(
                    "{} became the cron expression `{expression}`, which has no start: it is exact from now on",
                    self.rule
                ),
            )),
            [_] => rewritten("an interval"),
            loops => rewritten(&format!("{} loops", loops.len())),
        };
        let yearly =
            "YEARLY with the start's BYMONTHDAY is read as once a year, as Google means it";
        self.once_a_year.then(|| (NoteKind::OnceAYear, yearly.into())).into_iter().chain(change)
    }

    /// Whether another rule differs by no more than `WKST` and the spelling of its end.
    fn reads_as(&self, other: &Rule) -> bool {
        let rule = &self.rule;
        (rule.frequency(), rule.interval()) == (other.frequency(), other.interval())
            && (rule.by_day(), rule.by_month_day()) == (other.by_day(), other.by_month_day())
            && rule.by_month().is_empty()
            && rule.by_set_pos().is_empty()
            && !self.has_times()
    }

    fn has_times(&self) -> bool {
        let rule = &self.rule;
        [rule.by_hour(), rule.by_minute(), rule.by_second()].iter().any(|list| !list.is_empty())
    }
}
