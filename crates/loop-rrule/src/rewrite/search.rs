//! The order in which the forms of a loop are tried.

use chrono::NaiveDateTime;
use loop_recur::Zone;
use loop_recur::jiff::Timestamp;
use loop_recur::jiff::civil::DateTime;
use loop_schema::{Error, Result};

use super::cron;
use super::equal::EqualLoop;
use super::limit::{MAX_LOOPS, too_many_loops, unstorable};
use super::piece::{self, StoredRule};
use super::source::SourceRule;
use super::{gaps, months, runs, weeks};
use crate::Rule;
use crate::time::civil;
use crate::zone_name::load_zone;

/// Loops that together have exactly the occurrences of a rule, and none twice.
///
/// The answer is the first of these that exists:
///
/// 1. one rule of the subset, with the same start if possible;
/// 2. one interval;
/// 3. up to 12 rules of the subset;
/// 4. one cron expression, which has the occurrences from `start` on, and others before it.
///
/// `start` is a local time in `zone`. It need not match the rule, and it may lie in a gap.
///
/// ```
/// use loop_rrule::{EqualLoop, rewrite};
///
/// let last_working_day = "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1".parse()?;
/// let loops = rewrite(&last_working_day, "2026-01-01T09:00:00".parse()?, "Europe/Berlin")?;
/// assert_eq!(
///     loops.iter().map(EqualLoop::to_string).collect::<Vec<_>>(),
///     [
///         "`FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=-2,-3` from 2026-01-30T09:00:00+01:00",
///         "`FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYMONTHDAY=-1` from 2026-03-31T09:00:00+02:00",
///     ]
/// );
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// [`InvalidRrule`](crate::Code::InvalidRrule) with the reason if no equivalent loops are found,
/// [`NeverFires`](crate::Code::NeverFires) if the rule has no occurrence, or
/// [`UnknownTimezone`](crate::Code::UnknownTimezone).
pub fn rewrite(rule: &Rule, start: NaiveDateTime, zone: &str) -> Result<Vec<EqualLoop>> {
    rewrite_since(rule, civil(start), load_zone(zone)?, Timestamp::MIN)
}

/// Like [`rewrite()`], but a cron expression may differ from the rule before `since`.
///
/// # Errors
/// The errors of [`rewrite()`].
pub fn rewrite_since(
    rule: &Rule,
    start: DateTime,
    zone: &Zone,
    since: Timestamp,
) -> Result<Vec<EqualLoop>> {
    let source = SourceRule::new(rule, start, zone)?;
    let rules = as_rules(&source);
    if !rules.as_ref().is_ok_and(|rules| rules.len() == 1)
        && let Some(interval) = months::interval(&source)
    {
        return Ok(vec![interval]);
    }
    let rules =
        rules.or_else(|error| cron::equal(&source, since)?.map(|cron| vec![cron]).ok_or(error));
    rules.map_err(|error| no_equal(rule, &error))
}

/// As [`rewrite()`], but only to [`EqualLoop::Rule`], the one form that can take exdates.
///
/// ```
/// # use loop_rrule::{rewrite, rewrite_as_rules};
/// let the_30th_or_last = "FREQ=MONTHLY;BYMONTHDAY=28,29,30;BYSETPOS=-1".parse()?;
/// let start = "2026-01-30T09:00:00".parse()?;
/// assert_eq!(rewrite(&the_30th_or_last, start, "UTC")?.len(), 1); // an interval
/// assert_eq!(rewrite_as_rules(&the_30th_or_last, start, "UTC")?.len(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// The errors of [`rewrite()`].
pub fn rewrite_as_rules(rule: &Rule, start: NaiveDateTime, zone: &str) -> Result<Vec<EqualLoop>> {
    as_rules(&SourceRule::new(rule, civil(start), load_zone(zone)?)?)
        .map_err(|error| no_equal(rule, &error))
}

fn as_rules(source: &SourceRule) -> Result<Vec<EqualLoop>> {
    let mut parts = match StoredRule::unchanged(source) {
        Some(unchanged) => vec![unchanged],
        None => match by_pattern(source) {
            Ok(parts) if parts.len() == 1 => parts,
            Ok(parts) => runs::fit(source, parts.len().saturating_sub(1)).unwrap_or(parts),
            Err(error) => runs::fit(source, MAX_LOOPS).ok_or(error)?,
        },
    };
    parts.sort_by_key(|part| part.start);
    Ok(parts.into_iter().map(|part| part.into_loop(&source.zone)).collect())
}

/// Fits rules to the pattern that repeats forever, and then gives them their ends.
fn by_pattern(source: &SourceRule) -> Result<Vec<StoredRule>> {
    let pieces = if source.is_weekly() { weeks::fit(source)? } else { months::fit(source)? };
    let parts = piece::parts(source, pieces)?;
    if parts.len() > MAX_LOOPS {
        return Err(too_many_loops());
    }
    gaps::correct(source, parts)
}

fn no_equal(rule: &Rule, why: &Error) -> Error {
    let found = "this rule cannot be stored as loops";
    unstorable(rule, &format!("{found}: {}", why.message()))
}
