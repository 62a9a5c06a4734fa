//! `next`.

use std::path::Path;

use loop_json::Json;
use loop_rrule::loop_recur::{Dialect, Moment, Recurrence};
use loop_rrule::{Frequency, Occurrence, Schedule, Series, check_subset, internal, parse_rule};
use loop_schema::check::{Recurrences, faults_of};
use loop_schema::{
    Code, Error, LoopId, LoopStatus, OccurrenceProjection, RecordKind, Result, Timestamp,
    format_instant,
};
use loop_store::Mode;
use serde_json::json;

use super::zone;
use crate::args::next::Next;
use crate::context::Context;
use crate::input::{self, is_calendar};
use crate::output::{Status, note};
use crate::table::{Table, when};

/// What `next` shows.
struct Listing {
    words: String,
    found: Vec<Occurrence>,
    surprise: Option<&'static str>,
    is_timed: bool,
}

pub(super) fn next(context: &Context, args: Next) -> Result<Status> {
    let Listing { words, found, surprise, is_timed } = list(context, &args)?;
    let projections: Vec<OccurrenceProjection> = found.iter().copied().map(Into::into).collect();

    context.output.answer(&projections, |out| {
        surprise.into_iter().for_each(note);
        let mut table = Table::new(["KEY", "LOCAL TIME", "UTC", ""]);
        for next in &found {
            let moved = next
                .moved_from()
                .map(|from| format!("moved from {} by a clock change", from.format("%H:%M")));
            table.row([
                &next.key(),
                &when(next.local()),
                &format_instant(next.at()),
                &moved.unwrap_or_default(),
            ]);
        }
        writeln!(out, "{words}\n")?;
        if args.count == 0 {
            return Ok(());
        }
        table.write_or(
            out,
            if is_timed {
                "No more occurrences."
            } else {
                "This loop has no occurrences of its own."
            },
        )
    })
}

fn list(context: &Context, args: &Next) -> Result<Listing> {
    let (after, count) = (args.after.unwrap_or(context.now), args.count as usize);
    let with_one_rule = |schedule: Schedule| Listing {
        words: schedule.to_string(),
        found: schedule.after(after).take(count).collect(),
        surprise: schedule.surprise(),
        is_timed: schedule.is_timed(),
    };
    let with_any = |recurrence: Recurrence| Listing {
        words: recurrence.describe().to_string(),
        found: internal::after(&recurrence, after).take(count).collect(),
        surprise: None,
        is_timed: true,
    };
    let (start, zone) = (args.dtstart.as_deref(), args.tz.as_deref());
    let rule = args.rrule.as_deref().unwrap_or_default();
    let exdates: Vec<_> = args.exdate.iter().map(String::as_str).collect();
    if let Some(target) = &args.target {
        return of_target(context, target).map(with_one_rule);
    }
    if let Some(phrase) = &args.when {
        let zone = zone::or_machines(zone)?;
        let start = start.map_or_else(|| zone::today(&zone, context.now), |it| Ok(it.into()))?;
        return internal::of_english(phrase, &start, &zone, &exdates).map(with_any);
    }
    if let Some(expression) = &args.cron {
        let (dialect, names_zone) = (args.dialect.unwrap_or_default(), expression.contains('='));
        return match zone {
            Some(zone) if dialect == Dialect::Unix && !names_zone => {
                internal::cron(expression, zone).map(with_one_rule)
            }
            _ => internal::of_cron(expression, dialect, zone).map(with_any),
        };
    }
    match (start, zone) {
        (Some(start), Some(zone)) if !args.rfc5545 => {
            of_subset(rule, start, zone, &exdates).map(with_one_rule)
        }
        // For one rule, a start and exdates with no time mean what they mean in a stored loop.
        (Some(start), Some(zone)) if is_like_a_stored_rule(rule, start, zone, &exdates) => {
            internal::rfc5545(rule, start, zone, &exdates, &[]).map(with_one_rule)
        }
        _ => internal::of_text(rule, start, zone, &exdates).map(with_any),
    }
}

/// Whether this is one rule in a named zone. A UTC time on an all-day series is left to the engine,
/// which reads it as a day.
fn is_like_a_stored_rule(rule: &str, start: &str, zone: &str, exdates: &[&str]) -> bool {
    let Ok(rule) = parse_rule(rule) else { return false };
    let is_all_day = Timestamp::read(start).is_ok_and(|start| start.is_date())
        && rule.frequency() >= Frequency::Daily
        && [rule.by_hour(), rule.by_minute(), rule.by_second()].iter().all(|list| list.is_empty());
    let has_utc_time =
        matches!(rule.until(), Some(Moment::Utc(_))) || exdates.iter().any(|it| it.ends_with('Z'));
    !(zone.starts_with(['+', '-']) || (is_all_day && has_utc_time))
}

fn of_subset(rule: &str, start: &str, zone: &str, exdates: &[&str]) -> Result<Schedule> {
    let recurrence = json!({"kind": "rrule", "rrule": rule, "dtstart": start, "anchor_tz": zone, "exdates": exdates});
    Schedule::new(&recurrence, Series::new(zone, None)).map_err(|error| mention_flag(error, rule))
}

fn of_target(context: &Context, target: &Path) -> Result<Schedule> {
    let text = target.to_string_lossy();
    match text.parse() {
        Ok(id) => of_stored(context, &id),
        Err(malformed) if text != "-" && !text.contains(['.', '/', '\\']) && !target.exists() => {
            Err(malformed)
        }
        Err(_) => input::parse(target, of_record),
    }
}

fn of_stored(context: &Context, id: &LoopId) -> Result<Schedule> {
    let view = context.view()?;
    let stored = view.get_task_loop(id, Mode::Stored)?.task_loop;
    let rule = stored.recurrence["rrule"].as_str().unwrap_or_default();
    let schedule = view.schedule(id).map_err(|error| mention_flag(error, rule))?;
    note_status(stored.status);
    Ok(schedule.clone())
}

/// The schedule is validated before the other fields, so that a bad rule gets its own code and
/// detail.
fn of_record(text: &str) -> Result<Schedule> {
    if is_calendar(text) {
        let message =
            "this is a calendar, not a loop record; `loops import` turns its series into loops";
        return Err(Error::new(Code::ParseError, "json", message));
    }
    let json = Json::parse(text)?;
    // The envelope that `get --json` prints is accepted too.
    let is_envelope = json
        .nearest("/schema")
        .as_str()
        .is_some_and(|schema| schema == loop_schema::tag::TaskLoopGetTag::V0.as_str());
    let record = if is_envelope { json.nearest("/loop") } else { json };

    let members = record.members().unwrap_or_default();
    let zone = members.string("timezone").unwrap_or_default();
    let until = members.string("until_at").and_then(|until| Timestamp::read_instant(&until).ok());
    let compile = |recurrence: Json<'_>| {
        internal::compile(recurrence, Series::new(&zone, until)).map_err(|error| {
            let at =
                error.pointer().map_or(record.nearest("/timezone"), |it| recurrence.nearest(it));
            let rule = recurrence.get("rrule").and_then(Json::as_str).unwrap_or_default();
            mention_flag(error, &rule).at_offset(text, at.span().start)
        })
    };
    let schedule = members.get("recurrence").map(compile).transpose()?;

    let fault = faults_of(RecordKind::Loop, record, Recurrences::Open).into_iter().next();
    match (fault, schedule) {
        (None, Some(schedule)) => {
            members.parsed("status").into_iter().for_each(note_status);
            Ok(schedule)
        }
        (fault, _) => {
            let (path, message, offset) = fault
                .map(|fault| (fault.finding.path, fault.finding.message, fault.offset))
                .unwrap_or_default();
            Err(Error::new(
                Code::InvalidRecord,
                path,
                format!("this is not a valid loop record: {message}"),
            )
            .at_offset(text, offset))
        }
    }
}

/// Suggests `--rfc5545` if a rule was refused only for being outside the subset.
fn mention_flag(error: Error, rule: &str) -> Error {
    let is_outside = parse_rule(rule).is_ok_and(|rule| check_subset(&rule).is_err());
    if !is_outside || error.pointer() != Some("/rrule") {
        return error;
    }
    let message = format!(
        "{}. No loop can store this rule, but `loops next --rfc5545 --rrule` shows its occurrences",
        error.message()
    );
    error.with_message(message)
}

fn note_status(status: LoopStatus) {
    if status != LoopStatus::Active {
        note(format_args!("this loop is {status}, so none of its occurrences will be due"));
    }
}
