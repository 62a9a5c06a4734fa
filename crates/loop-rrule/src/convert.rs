//! Handing a schedule to the `rrule` crate.

use chrono::Weekday;
use loop_schema::{Code, Error, Result};
use rrule::{NWeekday, RRule, RRuleSet, Tz};

use crate::Schedule;
use crate::calendar::{self, LATEST, bits};
use crate::rule::Frequency;
use crate::schedule::Kind;

/// The same rule, start, end and exdates, for code that already uses the `rrule` crate.
///
/// The conversion fails where that crate cannot hold the rule: any kind but `rrule` or an interval
/// in days or weeks, an `INTERVAL` over 16 bits, a fifth-to-last weekday, or plain and numbered
/// weekdays together. The set then follows that crate's zone data and daylight-saving rule.
impl TryFrom<&Schedule> for RRuleSet {
    type Error = Error;

    fn try_from(schedule: &Schedule) -> Result<Self> {
        let refuse = |detail, why: &str| {
            Error::new(
                Code::InvalidRrule,
                detail,
                format!("the `rrule` crate cannot hold this schedule: {why}"),
            )
        };
        let (rule, start) = match &schedule.kind {
            Kind::Days { rule, start, .. } if !rule.clamps => (rule, start),
            _ => return Err(refuse("kind", "it is not an RRULE")),
        };
        let choice = &rule.choice;
        if choice.every_weekday != 0 && choice.numbered_weekdays().next().is_some() {
            return Err(refuse("BYDAY", "it mixes plain and numbered weekdays"));
        }
        let zone =
            Tz::Tz(schedule.timezone().ok_or_else(|| refuse("anchor_tz", "its zone is too new"))?);
        let at = |instant, zone| calendar::utc(instant).with_timezone(&zone);
        let weekday = |number: u32| Weekday::try_from(number as u8).unwrap_or(Weekday::Mon);
        let plain = bits(choice.every_weekday.into()).map(|day| NWeekday::Every(weekday(day)));
        let numbered =
            choice.numbered_weekdays().map(|(nth, day)| NWeekday::Nth(nth as i16, weekday(day)));
        let mut theirs = RRule::new(match rule.frequency {
            Frequency::Daily => rrule::Frequency::Daily,
            Frequency::Weekly => rrule::Frequency::Weekly,
            Frequency::Monthly => rrule::Frequency::Monthly,
            Frequency::Yearly => rrule::Frequency::Yearly,
        })
        .interval(
            rule.interval
                .try_into()
                .map_err(|_| refuse("INTERVAL", "its INTERVAL is over 65535"))?,
        )
        .by_weekday(plain.chain(numbered).collect())
        .by_month_day(choice.numbers().map(|number| number as i8).collect());
        if let Some(count) = rule.count {
            theirs = theirs.count(count);
        }
        let end =
            rule.until.map_or(LATEST, |until| until.instant(&schedule.zone)).min(schedule.end);
        if end < LATEST {
            theirs = theirs.until(at(end, Tz::UTC));
        }
        let set = theirs
            .build(at(start.instant, zone))
            .map_err(|error| refuse("rrule", &error.to_string()))?;
        Ok(set.set_exdates(
            schedule.exdates.instants().iter().map(|&exdate| at(exdate, zone)).collect(),
        ))
    }
}
