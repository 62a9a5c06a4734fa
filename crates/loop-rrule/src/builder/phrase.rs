//! From a phrase in English to the one loop that has exactly its occurrences.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Utc};
use loop_recur::jiff::civil::{self, Weekday};
use loop_recur::jiff::{SignedDuration, Timestamp};
use loop_recur::{ByDay, Frequency, Recurrence, Rule, Zone};
use loop_schema::{Code, Error, Result};

use super::timing::{Start, one_loop};
use crate::EqualLoop;
use crate::time::{civil, to_chrono, to_jiff};
use crate::unstored::from_english;

/// Clock changes repeat after 400 years, and a zone has about two a year.
const CHANGES_TO_COMPARE: usize = 1_000;
const WORKDAYS: [Weekday; 5] =
    [Weekday::Monday, Weekday::Tuesday, Weekday::Wednesday, Weekday::Thursday, Weekday::Friday];

/// A rule or an interval if one will do, and otherwise a cron expression.
pub(super) fn equal(
    phrase: &str,
    start: &Start,
    zone: &Zone,
    has_skips: bool,
    now: DateTime<Utc>,
) -> Result<EqualLoop> {
    let builder = Recurrence::builder().zone(zone);
    let builder = match start.exact {
        Some(exact) => builder.start(to_jiff(exact.to_utc())),
        None => builder.start(civil(start.wall)),
    };
    let wanted = builder.english(phrase).map_err(from_english)?;
    if wanted.iter().next().is_none() {
        let message = "the phrase has no occurrence from this start on";
        return Err(Error::new(Code::NeverFires, "recurrence", message));
    }
    if let [rule] = wanted.rules()
        && let Ok(equal) = one_loop(rule, start, zone, has_skips, now)
    {
        return Ok(equal);
    }
    as_cron(&wanted, civil(start.wall), to_jiff(now)).map_err(|why| {
        let words = wanted.describe().zone(false);
        Error::new(Code::InvalidRrule, "when", format!("one loop cannot hold \"{words}\": {why}"))
    })
}

/// The error is the reason why no expression has the same occurrences from now on.
fn as_cron(
    wanted: &Recurrence,
    start: civil::DateTime,
    now: Timestamp,
) -> Result<EqualLoop, String> {
    let Fields { minutes, hours, days } = Fields::of(wanted.rules(), start).ok_or(
        "a stored rule has one time of day and one simple pattern of days, and no cron expression has these times either; choose times that repeat in the same way each hour, such as `every 15 minutes from 9 to 16:45`, or use several loops",
    )?;
    let last = wanted.is_finite().then(|| wanted.iter().last()).flatten().map(|it| it.timestamp());
    let begins = wanted.zone().to_timestamp(start);
    // At a clock change, cron behaves differently if the minute or the hour starts with `*`.
    let [minutes, hours] = [spellings(&minutes, 60), spellings(&hours, 24)];
    let expressions = minutes.iter().flat_map(|it| hours.iter().map(move |hour| (it, hour)));
    for (minute, hour) in expressions {
        let expression = format!("{minute} {hour} {days}");
        let cron = Recurrence::builder().zone(wanted.zone()).end(last.map(Into::into));
        let cron = cron.cron(expression.parse().ok()).build().map_err(|it| it.to_string())?;
        if cron.between(now, begins).next().is_some() {
            return Err(format!(
                "only the cron expression `{expression}` has these times, and it would fire before the start; start earlier, or create the loop later"
            ));
        }
        if agree_at_clock_changes(wanted, &cron, begins.max(now)) {
            return Ok(EqualLoop::Cron { expression, until: last.map(to_chrono) });
        }
    }
    Err(format!(
        "a stored rule has one time of day, and cron would differ when the clocks change in {}; if that does not matter, use the cron expression `{} {} {days}`",
        wanted.zone(),
        minutes[0],
        hours[0]
    ))
}

fn agree_at_clock_changes(one: &Recurrence, other: &Recurrence, from: Timestamp) -> bool {
    let zone = one.zone();
    let first = zone.next_change(from.checked_sub(SignedDuration::from_hours(24)).unwrap_or(from));
    std::iter::successors(first, |&at| zone.next_change(at)).take(CHANGES_TO_COMPARE).all(|at| {
        let before = zone.to_offset(at - SignedDuration::from_secs(1));
        let jump = SignedDuration::from_secs(
            (zone.to_offset(at).seconds() - before.seconds()).abs().into(),
        );
        let near = (at - jump).max(from)..=at + jump;
        one.range(near.clone()).eq(other.range(near))
    })
}

/// The fields of a cron expression.
struct Fields {
    minutes: BTreeSet<i8>,
    hours: BTreeSet<i8>,
    /// The day of the month, the month and the day of the week.
    days: String,
}

/// An entry in one of the two day fields.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Entry {
    MonthDay(String),
    Weekday(String),
    EveryDay,
}

impl Fields {
    /// Cron has every combination of its months, days, hours and minutes. So must the rules.
    fn of(rules: &[Rule], start: civil::DateTime) -> Option<Self> {
        let mut times_by_day = BTreeMap::<_, BTreeSet<_>>::new();
        for rule in rules {
            let ends_alike = (rule.until(), rule.count()) == (rules[0].until(), None);
            (rules.len() == 1 || ends_alike).then_some(())?;
            let rule = rule.with_days_from(start.date());
            let times = times(&rule, start)?;
            for month in months(&rule, start)? {
                for entry in entries(&rule)? {
                    times_by_day.entry((entry, month)).or_default().extend(&times);
                }
            }
        }
        let (hours, minutes): (BTreeSet<i8>, BTreeSet<i8>) =
            times_by_day.values().flatten().copied().unzip();
        let (entries, months): (BTreeSet<_>, BTreeSet<i8>) =
            times_by_day.keys().map(|(entry, month)| (entry, *month)).unzip();
        let has_every_combination = times_by_day.len() == entries.len() * months.len()
            && times_by_day.values().all(|times| times.len() == hours.len() * minutes.len());

        let (mut month_days, mut weekdays) = (Vec::new(), Vec::new());
        for entry in entries {
            match entry {
                Entry::MonthDay(day) => month_days.push(day.as_str()),
                Entry::Weekday(day) => weekdays.push(day.as_str()),
                // It comes last, and includes all the others.
                Entry::EveryDay => (month_days, weekdays) = Default::default(),
            }
        }
        let field = |list: Vec<&str>| if list.is_empty() { "*".into() } else { list.join(",") };
        let months = if months.len() == 12 { "*".into() } else { ranges(&months) };
        let days = format!("{} {months} {}", field(month_days), field(weekdays));
        has_every_combination.then_some(Self { minutes, hours, days })
    }
}

/// The hours and minutes of a rule, if every day has the same ones.
fn times(rule: &Rule, start: civil::DateTime) -> Option<Vec<(i8, i8)>> {
    let each_day = match rule.frequency() {
        Frequency::Secondly => 86_400,
        Frequency::Minutely => 1_440,
        Frequency::Hourly => 24,
        Frequency::Daily | Frequency::Weekly | Frequency::Monthly | Frequency::Yearly => 1,
    };
    let interval = if each_day == 1 { 1 } else { rule.interval().get() };
    let daily = Rule::builder(rule.frequency().min(Frequency::Daily))
        .interval(Some(interval).filter(|interval| each_day % interval == 0)?)
        .by_hour(rule.by_hour().to_vec())
        .by_minute(rule.by_minute().to_vec())
        .by_second(rule.by_second().to_vec());
    let daily = Recurrence::builder().start(start).rule(daily.build().ok()?).build().ok()?;
    let day = start.date().tomorrow().ok()?;
    let times = daily.between(day, day.tomorrow().ok()?).map(|it| it.local());
    times.map(|it| (it.second() == 0).then_some((it.hour(), it.minute()))).collect()
}

/// The months of a rule, if every year has the same ones.
fn months(rule: &Rule, start: civil::DateTime) -> Option<Vec<i8>> {
    let step = match (rule.frequency(), rule.interval().get()) {
        (Frequency::Monthly, step @ (2 | 3 | 4 | 6 | 12)) => i8::try_from(step).ok()?,
        (Frequency::Secondly | Frequency::Minutely | Frequency::Hourly, _) | (_, 1) => 1,
        _ => return None,
    };
    let is_chosen = |month: &i8| {
        (month - start.month()) % step == 0
            && (rule.by_month().is_empty() || rule.by_month().contains(&month.unsigned_abs()))
    };
    Some((1..=12).filter(is_chosen).collect())
}

fn entries(rule: &Rule) -> Option<Vec<Entry>> {
    let counts_in_year = rule.frequency() == Frequency::Yearly && rule.by_month().is_empty();
    if counts_in_year {
        return None;
    }
    let month_day = |&day: &i8| match day {
        -1 => Entry::MonthDay("L".into()),
        ..0 => Entry::MonthDay(format!("L{}", day + 1)),
        _ => Entry::MonthDay(day.to_string()),
    };
    let weekday = |day: &ByDay| {
        let number = day.weekday.to_sunday_zero_offset();
        match day.nth {
            None => Some(Entry::Weekday(number.to_string())),
            Some(-1) => Some(Entry::Weekday(format!("{number}L"))),
            Some(nth) => (nth > 0).then(|| Entry::Weekday(format!("{number}#{nth}"))),
        }
    };
    let workday = |position: &i16| match position {
        1 => Some(Entry::MonthDay("1W".into())),
        -1 => Some(Entry::MonthDay("LW".into())),
        _ => None,
    };
    match (rule.by_month_day(), rule.by_day(), rule.by_set_pos()) {
        ([], [], []) => Some(vec![Entry::EveryDay]),
        (days, [], []) => Some(days.iter().map(month_day).collect()),
        ([], days, []) => days.iter().map(weekday).collect(),
        ([], days, positions) if days == WORKDAYS.map(ByDay::from) => {
            positions.iter().map(workday).collect()
        }
        _ => None,
    }
}

/// The ways to write the minutes or the hours, with the usual one first.
fn spellings(values: &BTreeSet<i8>, size: i8) -> Vec<String> {
    let is_step = |step: &usize| values.iter().copied().eq((0..size).step_by(*step));
    match (1..=60).find(is_step) {
        Some(1) => vec!["*".into(), ranges(values)],
        Some(step) if values.len() > 2 => vec![format!("*/{step}"), ranges(values)],
        Some(step) => vec![ranges(values), format!("*/{step}")],
        None => vec![ranges(values)],
    }
}

fn ranges(values: &BTreeSet<i8>) -> String {
    let values: Vec<_> = values.iter().collect();
    let spell = |run: &[&i8]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    values.chunk_by(|&one, &next| one + 1 == *next).map(spell).collect::<Vec<_>>().join(",")
}
