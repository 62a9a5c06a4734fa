//! Handing a schedule to the `rrule` crate.

use chrono::Datelike;
use loop_schema::{Code, Error, Result};
use rrule::{NWeekday, RRule, RRuleSet, Tz, Unvalidated};

use crate::pattern::ShortMonths;
use crate::rule::{ByDay, Frequency, Rule};
use crate::schedule::{Anchored, Kind, Schedule};
use crate::timeline::last_instant;
use crate::units::Instant;

/// The same rule, start, end and dates, for code that already uses the `rrule` crate.
///
/// The set follows that crate's zone data and daylight-saving rule. The conversion fails where that
/// crate cannot hold the rule, or would read it otherwise:
///
/// - any kind but a rule, or an interval in days or weeks;
/// - an `INTERVAL` over 16 bits, a fifth-to-last weekday, or plain and numbered weekdays together;
/// - `BYWEEKNO` with `INTERVAL` or `BYSETPOS`, or a weekly `BYSETPOS` that starts in mid-week;
/// - `MINUTELY` or `SECONDLY` that keeps to some days, or to some times with an `INTERVAL` that
///   does not divide 60;
/// - a start at a time that the clock skips.
impl TryFrom<&Schedule> for RRuleSet {
    type Error = Error;

    fn try_from(schedule: &Schedule) -> Result<Self> {
        let Kind::Rule(Anchored { rule, start, short_months, .. }) = &schedule.kind else {
            return Err(refuse("kind", "it is not an RRULE"));
        };
        if *short_months == ShortMonths::Clamp && rule.frequency == Frequency::Monthly {
            return Err(refuse("kind", "it is not an RRULE"));
        }
        if schedule.zone.wall(start.instant) != start.wall {
            return Err(refuse("dtstart", "the clock skips its start"));
        }
        let zone =
            Tz::Tz(schedule.timezone().ok_or_else(|| refuse("anchor_tz", "its zone is too new"))?);
        let at = |instant: &Instant| instant.utc().with_timezone(&zone);
        let mut theirs = parts(rule, start.wall.naive().date())?;
        let own_end = rule.until.map(|until| last_instant(until, schedule.zone));
        let end = own_end.map_or(schedule.end, |end| end.min(schedule.end));
        if end < Instant::LATEST {
            theirs = theirs.until(end.utc().with_timezone(&Tz::UTC));
        }
        let set = theirs.build(at(&start.instant));
        let set = set.map_err(|error| refuse("rrule", &error.to_string()))?;
        let extra_dates = schedule.extra_dates.iter().filter(|&&date| date <= schedule.end);
        Ok(set
            .set_rdates(extra_dates.map(at).collect())
            .set_exdates(schedule.exdates.all().iter().map(at).collect()))
    }
}

fn parts(rule: &Rule, start: chrono::NaiveDate) -> Result<RRule<Unvalidated>> {
    let starts_in_mid_week = start.weekday().num_days_from_monday() != rule.first_weekday();
    // Every part is named here, so that a new one cannot be dropped on the way.
    let Rule {
        frequency,
        interval,
        count,
        until: _,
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
    } = rule.with_days_of(start);
    if rule.has_numbered_day() && by_day.iter().any(|day| day.nth.is_none()) {
        return Err(refuse("BYDAY", "it mixes plain and numbered weekdays"));
    }
    if !by_week_no.is_empty() && (interval.get() > 1 || !by_set_pos.is_empty()) {
        return Err(refuse("BYWEEKNO", "that crate does not count week-numbering years"));
    }
    if frequency == Frequency::Weekly && !by_set_pos.is_empty() && starts_in_mid_week {
        return Err(refuse("BYSETPOS", "that crate does not count the whole of the first week"));
    }
    let by_date = rule.has_day_part() || !by_month.is_empty();
    let is_uneven = !60u32.is_multiple_of(interval.get());
    if frequency < Frequency::Hourly && (by_date || (rule.has_time_part() && is_uneven)) {
        return Err(refuse("FREQ", "that crate loses its step when it passes over a time"));
    }
    let interval = interval.get().try_into();
    let weekday = |ByDay { nth, weekday }| NWeekday::new(nth.map(i16::from), weekday);
    let months: Vec<_> = by_month.into_iter().filter_map(|month| month.try_into().ok()).collect();
    let theirs = RRule::new(match frequency {
        Frequency::Secondly => rrule::Frequency::Secondly,
        Frequency::Minutely => rrule::Frequency::Minutely,
        Frequency::Hourly => rrule::Frequency::Hourly,
        Frequency::Daily => rrule::Frequency::Daily,
        Frequency::Weekly => rrule::Frequency::Weekly,
        Frequency::Monthly => rrule::Frequency::Monthly,
        Frequency::Yearly => rrule::Frequency::Yearly,
    })
    .interval(interval.map_err(|_| refuse("INTERVAL", "its INTERVAL is over 65535"))?)
    .week_start(week_start.unwrap_or(chrono::Weekday::Mon))
    .by_month(&months)
    .by_week_no(by_week_no)
    .by_year_day(by_year_day)
    .by_weekday(by_day.into_iter().map(weekday).collect())
    .by_month_day(by_month_day)
    .by_hour(by_hour)
    .by_minute(by_minute)
    .by_second(by_second)
    .by_set_pos(by_set_pos.into_iter().map(i32::from).collect());
    Ok(match count {
        Some(count) => theirs.count(count.get()),
        None => theirs,
    })
}

fn refuse(detail: &str, why: &str) -> Error {
    let message = format!("the `rrule` crate cannot hold this schedule: {why}");
    Error::new(Code::InvalidRrule, detail, message)
}
