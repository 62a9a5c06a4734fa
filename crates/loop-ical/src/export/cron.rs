//! A cron expression as calendar rules.

use loop_recur::jiff::civil::{DateTime, Weekday};
use loop_recur::{ByDay, Cron};

use super::rules::{RuleWithStart, days, frequency, monthly, weekly};
use super::writer::part;

/// One part for each day field, given the first occurrence. The error says why there are none.
pub(super) fn parts(cron: &Cron, first: DateTime) -> Result<Vec<RuleWithStart>, &'static str> {
    match cron.nearest_weekdays() {
        [] => plain_parts(cron, first)
            .ok_or("no calendar rules can express its two day fields without overlap"),
        [-1] if cron.month_days().is_empty() && cron.weekdays().is_empty() => Ok(vec![(
            last_weekday(cron)
                .ok_or("it fires too often on the last weekday for a calendar rule")?,
            first,
        )]),
        _ => Err("no calendar rule can express the nearest weekday, which `W` asks for"),
    }
}

/// `BYSETPOS` counts times and not days, so the rule picks as many as one day has.
fn last_weekday(cron: &Cron) -> Option<String> {
    let times = i16::try_from(cron.hours().len() * cron.minutes().len()).ok()?;
    let rule = frequency("MONTHLY", 1) + ";BYDAY=MO,TU,WE,TH,FR" + &months_and_times(cron);
    (times <= 366).then(|| rule + &part("BYSETPOS", -times..0))
}

fn plain_parts(cron: &Cron, first: DateTime) -> Option<Vec<RuleWithStart>> {
    let (weekdays, month_days) = (cron.weekdays(), cron.month_days());
    let part = |weekdays: &[_], month_days: &[_]| (rule(cron, weekdays, month_days), first);
    if weekdays.is_empty() || month_days.is_empty() {
        return Some(vec![part(weekdays, month_days)]);
    }
    // Either field may match, so the second part has only the days that the first lacks.
    if weekdays.iter().any(|day| day.nth.is_some()) && month_days.iter().all(|&day| day > 0) {
        let others: Vec<_> = (1..=31).filter(|day| !month_days.contains(day)).collect();
        let rest =
            others.iter().any(|&day| can_match(weekdays, day)).then(|| part(weekdays, &others));
        return Some(std::iter::once(part(&[], month_days)).chain(rest).collect());
    }
    Some(match &other_weekdays(weekdays)?[..] {
        [] => vec![part(&[], &[])],
        others => vec![part(weekdays, &[]), part(others, month_days)],
    })
}

/// The rule as a calendar app would write it, if possible. Otherwise a daily rule with filters,
/// which other programs interpret correctly.
fn rule(cron: &Cron, weekdays: &[ByDay], month_days: &[i8]) -> String {
    let is_once_a_day = cron.hours().len() == 1 && cron.minutes().len() == 1;
    let is_numbered = weekdays.iter().any(|day| day.nth.is_some());
    let is_in_every_month = month_days.iter().all(|day| (1..=28).contains(day));
    let text = match (weekdays, month_days) {
        ([], []) => frequency("DAILY", 1),
        (_, []) if !is_numbered => weekly(1, weekdays),
        ([], _) | (_, []) if is_once_a_day && cron.months().len() == 12 => {
            monthly(1, weekdays, month_days)
        }
        ([], _) | (_, []) if is_once_a_day && is_in_every_month => {
            frequency("YEARLY", 1) + &days(weekdays, month_days)
        }
        _ => filtered(weekdays, month_days),
    };
    text + &months_and_times(cron)
}

/// A single time of day comes from the event's start.
fn months_and_times(cron: &Cron) -> String {
    let mut parts = String::new();
    if cron.months().len() < 12 {
        parts += &part("BYMONTH", cron.months());
    }
    if cron.hours().len() * cron.minutes().len() > 1 {
        parts += &(part("BYHOUR", cron.hours()) + &part("BYMINUTE", cron.minutes()));
    }
    parts
}

fn filtered(weekdays: &[ByDay], month_days: &[i8]) -> String {
    if month_days.iter().any(|&day| day < 0) {
        return monthly(1, weekdays, month_days);
    }
    let is_chosen = |day: &i8| month_days.is_empty() || month_days.contains(day);
    let chosen: Vec<_> =
        (1..=31).filter(is_chosen).filter(|&day| can_match(weekdays, day)).collect();
    // The second Tuesday is the Tuesday among the 8th to the 14th.
    if weekdays.iter().all(|day| day.nth == weekdays[0].nth && day.nth != Some(-1)) {
        let plain: Vec<_> = weekdays.iter().map(|&day| ByDay { nth: None, ..day }).collect();
        return frequency("DAILY", 1) + &days(&plain, &chosen);
    }
    monthly(1, weekdays, &chosen)
}

/// Whether one of the weekdays, or any if there is none, can fall on a day of the month.
fn can_match(weekdays: &[ByDay], day: i8) -> bool {
    let can_fall = |weekday: &ByDay| match weekday.nth {
        None => true,
        Some(-1) => day >= 22,
        Some(nth) => (day + 6) / 7 == nth,
    };
    weekdays.is_empty() || weekdays.iter().any(can_fall)
}

/// The `BYDAY` entries for all days that `chosen` lacks. Returns `None` if `chosen` numbers one
/// weekday from both ends of the month.
fn other_weekdays(chosen: &[ByDay]) -> Option<Vec<ByDay>> {
    let mut others = Vec::new();
    for weekday in Weekday::Monday.cycle_forward().take(7) {
        let nths: Vec<_> =
            chosen.iter().filter(|it| it.weekday == weekday).map(|it| it.nth).collect();
        let rest = match (nths.contains(&Some(-1)), nths.len()) {
            _ if nths.contains(&None) => continue,
            (_, 0) => vec![None],
            (true, 1) => (-5..=-2).map(Some).collect(),
            (true, _) => return None,
            (false, _) => (1..=5).map(Some).filter(|nth| !nths.contains(nth)).collect(),
        };
        others.extend(rest.into_iter().map(|nth| ByDay { nth, weekday }));
    }
    Some(others)
}
