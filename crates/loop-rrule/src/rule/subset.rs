//! The subset of the grammar that a stored loop may use.

use loop_recur::{ByDay, ErrorKind, Frequency, Moment, Rule, Skip};
use loop_schema::{Error, Result};

use super::{check_text, from_engine, invalid, parts};

const NUMBERED_DAY: &str = "a numbered BYDAY, such as 2MO, needs FREQ=MONTHLY";
const MONTH_DAY: &str = "BYMONTHDAY needs FREQ=MONTHLY or FREQ=YEARLY";

/// Checks that a stored loop may have this rule: `FREQ` from daily to yearly, `INTERVAL`, `BYDAY`,
/// `BYMONTHDAY`, `COUNT` and `UNTIL`, each where the specification allows it.
///
/// ```
/// # use loop_rrule::check_subset;
/// assert!(check_subset(&"FREQ=MONTHLY;BYDAY=4TH".parse()?).is_ok());
/// let november = "FREQ=YEARLY;BYMONTH=11;BYDAY=4TH".parse()?;
/// assert_eq!(check_subset(&november).unwrap_err().detail(), "BYMONTH");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// [`Code::InvalidRrule`](crate::Code::InvalidRrule), whose detail names the part at fault.
pub fn check_subset(rule: &Rule) -> Result<()> {
    match (part_outside_subset(rule), bad_combination(rule)) {
        _ if rule.skip() != Skip::Omit => Err(refusal("RSCALE")),
        (Some(name), _) => Err(refusal(name)),
        (None, Some((name, why))) => Err(invalid(name, why)),
        (None, None) => Ok(()),
    }
}

/// Reads a rule of the subset. Of several faults, the validator must name the leftmost.
pub(crate) fn parse_subset(text: &str) -> Result<Rule> {
    check_text(text)?;
    let parsed = text.parse::<Rule>();
    let fault = parsed.as_ref().err();
    if let Some(error) = fault.filter(|error| error.kind() == ErrorKind::Syntax) {
        return Err(from_engine(error.clone()));
    }
    let mut seen = Vec::new();
    for (name, value) in parts(text) {
        if seen.contains(&name) {
            return Err(invalid(&name, format!("{name} must be given only once")));
        }
        if !is_allowed(&name, value) {
            return Err(refusal(&name));
        }
        // The engine also reads ISO 8601, which Knowtation does not.
        if name == "UNTIL"
            && let Ok(until) = value.parse::<Moment>()
            && !until.to_string().eq_ignore_ascii_case(value.trim())
        {
            return Err(invalid("UNTIL", format!("UNTIL must be written `{until}`")));
        }
        if fault.is_some_and(|it| it.kind() == ErrorKind::InvalidValue && it.part() == Some(&*name))
        {
            break;
        }
        seen.push(name);
    }
    let rule = parsed.map_err(|error| match (error.kind(), error.part()) {
        (ErrorKind::Conflict, Some("BYDAY")) => invalid("BYDAY", NUMBERED_DAY),
        (ErrorKind::Conflict, Some("BYMONTHDAY")) => invalid("BYMONTHDAY", MONTH_DAY),
        _ => from_engine(error),
    })?;
    check_subset(&rule).map(|()| rule)
}

/// `SKIP` is not looked at, because a stored `interval` in months compiles to a rule that has it.
pub(crate) fn is_in_subset(rule: &Rule) -> bool {
    part_outside_subset(rule).is_none() && bad_combination(rule).is_none()
}

fn is_allowed(name: &str, value: &str) -> bool {
    match name {
        "FREQ" => value.parse().is_ok_and(|it: Frequency| it >= Frequency::Daily),
        "BYDAY" => {
            value.split(',').all(|day| day.trim().parse().is_ok_and(|it| is_in_a_month(&it)))
        }
        "INTERVAL" | "BYMONTHDAY" | "COUNT" | "UNTIL" => true,
        _ => false,
    }
}

fn is_in_a_month(day: &ByDay) -> bool {
    matches!(day.nth, None | Some(-5..=-1 | 1..=5))
}

fn part_outside_subset(rule: &Rule) -> Option<&'static str> {
    let allowed = [
        ("FREQ", rule.frequency() >= Frequency::Daily),
        ("BYMONTH", rule.by_month().is_empty()),
        ("BYWEEKNO", rule.by_week_no().is_empty()),
        ("BYYEARDAY", rule.by_year_day().is_empty()),
        ("BYDAY", rule.by_day().iter().all(is_in_a_month)),
        ("BYHOUR", rule.by_hour().is_empty()),
        ("BYMINUTE", rule.by_minute().is_empty()),
        ("BYSECOND", rule.by_second().is_empty()),
        ("BYSETPOS", rule.by_set_pos().is_empty()),
        ("WKST", rule.week_start().is_none()),
    ];
    allowed.into_iter().find(|(_, is_allowed)| !is_allowed).map(|(name, _)| name)
}

/// The part that the subset does not allow with this frequency, and the message that says so.
fn bad_combination(rule: &Rule) -> Option<(&'static str, &'static str)> {
    use Frequency::{Monthly, Weekly};
    if !rule.by_day().is_empty() && !matches!(rule.frequency(), Weekly | Monthly) {
        Some(("BYDAY", "BYDAY needs FREQ=WEEKLY or FREQ=MONTHLY"))
    } else if !rule.by_month_day().is_empty() && rule.frequency() < Monthly {
        Some(("BYMONTHDAY", MONTH_DAY))
    } else {
        None
    }
}

fn refusal(name: &str) -> Error {
    let outside = |hint| {
        format!(
            "{name} is outside the supported subset, which is FREQ, INTERVAL, BYDAY, BYMONTHDAY, COUNT and UNTIL{hint}"
        )
    };
    let message = match name {
        "FREQ" => "FREQ must be DAILY, WEEKLY, MONTHLY or YEARLY; for hours and minutes, use a `cron` recurrence".into(),
        "BYDAY" => "BYDAY must be weekdays from MO to SU with commas between them, each with an optional number from ±1 to ±5".into(),
        "BYHOUR" | "BYMINUTE" | "BYSECOND" => outside("; the time of day comes from `dtstart`"),
        "WKST" => outside("; weeks start on Monday"),
        "EXDATE" | "EXRULE" => outside("; list what to leave out in `exdates`"),
        _ => outside(""),
    };
    invalid(name, message)
}
