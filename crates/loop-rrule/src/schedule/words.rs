//! A schedule in English.

use std::fmt;

use super::{Anchored, Kind, Schedule};
use crate::english::{self, clock, numbers, ordinals};
use crate::pattern::ShortMonths;
use crate::rule::{Frequency, Rule, Until};
use crate::timeline::last_instant;
use crate::units::Instant;

/// The schedule in words, such as "Every 2 weeks on Monday and Friday at 09:00 (Europe/Berlin),
/// 10 times". The wording is for people, and may improve in any release.
impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut until = None;
        match &self.kind {
            Kind::Manual => f.write_str("On demand")?,
            Kind::OnWake(source) => write!(f, "When {source} wakes it")?,
            #[cfg(feature = "cron")]
            Kind::Cron(cron) => write!(f, "{cron} ({})", self.zone.name)?,
            Kind::Rule(anchored) => {
                write!(f, "{anchored} ({})", self.zone.name)?;
                match anchored.rule.count.map(u32::from) {
                    Some(1) => f.write_str(", once")?,
                    Some(count) => write!(f, ", {count} times")?,
                    None => {}
                }
                until = anchored.rule.until;
            }
        }
        let own_end = until.map_or(Instant::LATEST, |until| last_instant(until, self.zone));
        match (until, own_end.min(self.end)) {
            (Some(Until::Date(date)), _) if own_end <= self.end => write!(f, ", through {date}")?,
            (_, end) if end < Instant::LATEST => {
                let end = self.zone.wall(end);
                write!(f, ", until {} {}", end.naive().date(), clock(end.time()))?;
            }
            _ => {}
        }
        dates(f, "plus", self.extra_dates.len())?;
        dates(f, "except", self.exdates.since_start().len())
    }
}

impl fmt::Display for Anchored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let explicit = self.rule.explicit(self.start.wall.naive());
        // Every part is named here, so that a new one cannot be left out of the words.
        let Rule {
            frequency,
            interval,
            week_start,
            by_month,
            by_week_no,
            by_year_day,
            by_day,
            by_month_day,
            by_hour,
            by_minute,
            by_second,
            by_set_pos,
            count: _,
            until: _,
        } = &explicit;
        let unit = unit(*frequency);
        match interval.get() {
            1 => write!(f, "Every {unit}")?,
            interval => write!(f, "Every {interval} {unit}s")?,
        }

        let is_yearly = *frequency == Frequency::Yearly;
        if let ([day], [month], true) =
            (&by_month_day[..], &by_month[..], is_yearly && !self.rule.has_day_part())
        {
            write!(f, " on {day} {}", english::months(&[*month]))?;
        } else {
            let of_month = match self.short_months {
                ShortMonths::Clamp if by_month_day.iter().any(|&day| day > 28) => {
                    ", or the last day of a shorter month,"
                }
                _ if is_yearly && by_month.is_empty() => " of each month",
                ShortMonths::Clamp | ShortMonths::Skip => "",
            };
            let days = [
                ordinals(by_year_day, "").map(|days| days + " day of the year"),
                ordinals(by_month_day, " day").map(|days| days + of_month),
                english::weekdays(by_day),
            ];
            for (index, days) in days.into_iter().flatten().enumerate() {
                match index {
                    0 => write!(f, " on {days}")?,
                    _ => write!(f, " when that is {}", days.replace(" and ", " or "))?,
                }
            }
            if let Some(weeks) = ordinals(by_week_no, "") {
                write!(f, " in {weeks} week")?;
            }
            if !by_month.is_empty() {
                write!(f, " in {}", english::months(by_month))?;
            }
        }

        times(f, *frequency, by_hour, by_minute, by_second)?;
        if let Some(positions) = ordinals(by_set_pos, "") {
            write!(f, ", but only {positions} of these in each {unit}")?;
        }
        let weeks_matter = !by_week_no.is_empty()
            || (*frequency == Frequency::Weekly && (interval.get() > 1 || !by_set_pos.is_empty()));
        if let Some(day) = week_start.filter(|_| weeks_matter) {
            write!(f, ", with weeks from {}", english::weekday(day.num_days_from_monday()))?;
        }
        Ok(())
    }
}

fn times(
    f: &mut fmt::Formatter<'_>,
    frequency: Frequency,
    hours: &[u8],
    minutes: &[u8],
    seconds: &[u8],
) -> fmt::Result {
    let is_whole = [hours, minutes, seconds].iter().all(|list| !list.is_empty());
    if let Some(times) = english::few_times(hours, minutes, seconds).filter(|_| is_whole) {
        return write!(f, " at {times}");
    }
    let seconds = if seconds == [0] && frequency > Frequency::Secondly { &[] } else { seconds };
    let lists = [("second", seconds), ("minute", minutes), ("hour", hours)];
    for (index, (unit, list)) in lists.iter().filter(|(_, list)| !list.is_empty()).enumerate() {
        let link = match (index, *unit) {
            (0, "hour") => "in",
            (0, _) => "at",
            _ => "of",
        };
        write!(f, " {link} {unit} {}", numbers(list))?;
    }
    Ok(())
}

fn dates(f: &mut fmt::Formatter<'_>, link: &str, count: usize) -> fmt::Result {
    match count {
        0 => Ok(()),
        1 => write!(f, ", {link} 1 date"),
        count => write!(f, ", {link} {count} dates"),
    }
}

fn unit(frequency: Frequency) -> &'static str {
    match frequency {
        Frequency::Secondly => "second",
        Frequency::Minutely => "minute",
        Frequency::Hourly => "hour",
        Frequency::Daily => "day",
        Frequency::Weekly => "week",
        Frequency::Monthly => "month",
        Frequency::Yearly => "year",
    }
}
