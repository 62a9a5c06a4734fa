//! A rule in English.

use std::fmt;

use super::english::{self, numbers, ordinals};
use crate::rule::{Frequency, Rule, Skip};
use crate::units::{Wall, weekday_number};

pub(super) fn describe(f: &mut fmt::Formatter<'_>, rule: &Rule, start: Wall) -> fmt::Result {
    let explicit = rule.explicit(start.civil());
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
        skip,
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
        (&by_month_day[..], &by_month[..], is_yearly && !rule.has_day_part())
    {
        write!(f, " on {day} {}", english::months(&[*month]))?;
    } else {
        let of_month = match skip {
            Skip::Backward if by_month_day.iter().any(|&day| day > 28) => {
                ", or the last day of a shorter month,"
            }
            _ if is_yearly && by_month.is_empty() => " of each month",
            Skip::Backward | Skip::Omit => "",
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
        write!(f, ", with weeks from {}", english::weekday(weekday_number(day)))?;
    }
    Ok(())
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
