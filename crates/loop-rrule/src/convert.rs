//! Handing a schedule to the `rrule` crate.

use loop_recur::jiff::civil::{Date, Weekday};
use loop_recur::{Frequency, Moment, Rule, Skip};
use loop_schema::{Code, Error, Result};
use rrule::{NWeekday, RRule, RRuleSet, Tz, Unvalidated};

use crate::constructors::local_time;
use crate::recurrence::last_second;
use crate::schedule::Schedule;
use crate::time::{LATEST, utc};

/// The same rule, start, end and dates, for code that already uses the `rrule` crate.
///
/// The set uses that crate's time zone data and its handling of daylight saving time. The
/// conversion fails if that crate cannot represent the rule, or would interpret it differently:
///
/// - any kind but a rule, or an interval in days or weeks;
/// - an `INTERVAL` over 16 bits, a fifth-to-last weekday, or plain and numbered weekdays together;
/// - `BYWEEKNO` with `INTERVAL` or `BYSETPOS`, or a weekly `BYSETPOS` that starts in mid-week;
/// - `MINUTELY` or `SECONDLY` limited to some days, or to some times with an `INTERVAL` that
///   does not divide 60;
/// - a start at a time that the clock skips.
impl TryFrom<&Schedule> for RRuleSet {
    type Error = Error;

    fn try_from(schedule: &Schedule) -> Result<Self> {
        let (recurrence, zone) = (&schedule.recurrence, schedule.recurrence.zone());
        let (Some(start), [rule]) = (recurrence.start(), recurrence.rules()) else {
            return Err(refuse("kind", "it is not an RRULE"));
        };
        if rule.skip() != Skip::Omit {
            return Err(refuse("kind", "it is not an RRULE"));
        }
        let local_start = local_time(start, zone);
        if zone.to_datetime(zone.to_timestamp(start)) != local_start {
            return Err(refuse("dtstart", "the clock skips its start"));
        }
        let tz = schedule.timezone().ok_or_else(|| refuse("anchor_tz", "its zone is too new"))?;
        let second = |date: &Moment| zone.to_timestamp(*date).as_second();
        let at = |second| utc(second).with_timezone(&Tz::Tz(tz));

        let mut theirs = parts(rule, local_start.date())?;
        let end = rule.until().map_or(LATEST, |until| last_second(until, zone)).min(schedule.end);
        if end < LATEST {
            theirs = theirs.until(utc(end).with_timezone(&Tz::UTC));
        }
        let set = theirs.build(at(second(&start)));
        let set = set.map_err(|error| refuse("rrule", &error.to_string()))?;
        // That crate prints every date as if it were in UTC. It also yields an extra date twice if
        // the rule has it too.
        let in_utc = |second| utc(second).with_timezone(&Tz::UTC);
        let extra_dates = recurrence.rdates().iter().filter(|&&date| {
            let found = recurrence.range(date..=date).next();
            found.is_some_and(|it| it.is_extra_date()) && second(&date) <= schedule.end
        });
        Ok(set
            .set_rdates(extra_dates.map(second).map(in_utc).collect())
            .set_exdates(recurrence.exdates().iter().map(second).map(in_utc).collect()))
    }
}

fn parts(rule: &Rule, start: Date) -> Result<RRule<Unvalidated>> {
    let rule = rule.with_days_from(start);
    let (frequency, interval, by_day) = (rule.frequency(), rule.interval(), rule.by_day());
    let week_start = rule.week_start().map_or(chrono::Weekday::Mon, chrono_weekday);
    let has_positions = !rule.by_set_pos().is_empty();
    if by_day.iter().any(|day| day.nth.is_some()) && by_day.iter().any(|day| day.nth.is_none()) {
        return Err(refuse("BYDAY", "it mixes plain and numbered weekdays"));
    }
    if !rule.by_week_no().is_empty() && (interval.get() > 1 || has_positions) {
        return Err(refuse("BYWEEKNO", "that crate does not count week-numbering years"));
    }
    let starts_in_mid_week = chrono_weekday(start.weekday()) != week_start;
    if frequency == Frequency::Weekly && has_positions && starts_in_mid_week {
        return Err(refuse("BYSETPOS", "that crate does not count the whole of the first week"));
    }
    let by_date = !by_day.is_empty()
        || !rule.by_month().is_empty()
        || !rule.by_month_day().is_empty()
        || !rule.by_year_day().is_empty();
    let by_time =
        [rule.by_hour(), rule.by_minute(), rule.by_second()].iter().any(|it| !it.is_empty());
    let is_uneven = !60u32.is_multiple_of(interval.get());
    if frequency < Frequency::Hourly && (by_date || (by_time && is_uneven)) {
        return Err(refuse("FREQ", "that crate loses its step when it passes over a time"));
    }
    let interval = interval.get().try_into();
    let weekday = |day: &loop_recur::ByDay| {
        NWeekday::new(day.nth.map(i16::from), chrono_weekday(day.weekday))
    };
    let months: Vec<_> =
        rule.by_month().iter().filter_map(|&month| month.try_into().ok()).collect();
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
    .week_start(week_start)
    .by_month(&months)
    .by_week_no(rule.by_week_no().to_vec())
    .by_year_day(rule.by_year_day().to_vec())
    .by_weekday(by_day.iter().map(weekday).collect())
    .by_month_day(rule.by_month_day().to_vec())
    .by_hour(rule.by_hour().to_vec())
    .by_minute(rule.by_minute().to_vec())
    .by_second(rule.by_second().to_vec())
    .by_set_pos(rule.by_set_pos().iter().copied().map(i32::from).collect());
    Ok(match rule.count() {
        Some(count) => theirs.count(count.get()),
        None => theirs,
    })
}

fn chrono_weekday(weekday: Weekday) -> chrono::Weekday {
    weekday.to_monday_zero_offset().unsigned_abs().try_into().unwrap_or(chrono::Weekday::Mon)
}

fn refuse(detail: &str, why: &str) -> Error {
    let message = format!("the `rrule` crate cannot hold this schedule: {why}");
    Error::new(Code::InvalidRrule, detail, message)
}
