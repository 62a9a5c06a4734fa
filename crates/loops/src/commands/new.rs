//! `new`.

mod replace;

use std::ops::RangeInclusive;
use std::path::Path;

use chrono::{DateTime, NaiveDate, NaiveDateTime, Utc};
use loop_repo::{FOLDER_NAME, Folder, SaveOptions, Saved};
use loop_rrule::{LoopBuilder, Rule, Schedule};
use loop_schema::{
    Code, Error, LoopId, LoopStatus, NonBlank, Recurrence, Result, Scope, TaskKind, TaskLoop,
    Timestamp, inert,
};

use super::zone;
use crate::args::new::{Fields, New, Saving, Timing};
use crate::context::Context;
use crate::output::{Output, Status, note};
use crate::table::when;

/// How many occurrences are shown.
const FIRST: usize = 5;

pub(super) fn run(context: &Context, New::New(mut args): New) -> Result<Status> {
    let loop_id = loop_id(&args.loop_id)?;
    let old = replace::existing(context, &loop_id, &args)?;
    let has_new_schedule = args.timing.has_schedule();
    let fields = old.as_ref().map(|old| replace::complete(&mut args, old)).transpose()?;
    if old.is_none() && !has_new_schedule {
        let message = "a new loop needs a schedule: --when, --cron, --rrule, --every, --wake-from or --manual";
        return Err(Error::new(Code::Usage, "schedule", message));
    }
    let saving = args.saving;
    let title = args.title.map_or_else(|| title_of(&loop_id), Ok)?;
    let tz = zone::or_machines(args.tz.as_deref())?;
    let rule = args.timing.rrule.as_deref().map(loop_rrule::parse_rule).transpose()?;
    let builder = LoopBuilder::new(loop_id, title, &tz);
    if args.timing.when.is_some() && args.timing.dtstart.is_none() {
        args.timing.dtstart = Some(Timestamp::read(&zone::today(&tz, context.now)?)?);
    }
    let builder = with_timing(with_fields(builder, args.fields)?, rule.clone(), &args.timing)?;
    let task_loop = match &old {
        Some(old) if has_new_schedule => replace::build_with_skips(builder, old, context.now)?,
        Some(_) | None => builder.build(context.now)?,
    };
    let saved = saving.save.then(|| save(context, &task_loop, saving, fields)).transpose()?;
    // With `--replace`, the record has kept the fields that no flag named.
    let task_loop = saved
        .as_ref()
        .and_then(|it| serde_json::from_str(it.task_loop.json()).ok())
        .unwrap_or(task_loop);
    let schedule = Schedule::try_from(&task_loop)?;

    if let Some((rule, start)) = rule.zip(args.timing.dtstart) {
        note_rewriting(&rule, &start, &task_loop.recurrence, &schedule);
    }
    if let (Some(_), Recurrence::Cron(stored)) = (&args.timing.when, &task_loop.recurrence) {
        note(format_args!("it is stored as the cron expression `{}`", stored.expression));
    }
    note(&schedule);
    note_occurrences(&schedule, context.now);
    note_unused_skips(&args.timing.skip, &task_loop.recurrence, &schedule);
    schedule.surprise().into_iter().for_each(note);
    if let Some(saved) = saved {
        saved.notes.iter().for_each(note);
        return context.output.answer(&saved.task_loop, |out| {
            let mut files =
                [&saved.loop_file].into_iter().chain(&saved.state_file).chain(&saved.job_file);
            files.try_for_each(|file| writeln!(out, "Saved {}", inert(&file.to_string_lossy())))
        });
    }
    note_refusals(&task_loop);
    Output::new(true).answer(&task_loop, |_| Ok(()))
}

/// The error suggests the id that has the same words.
fn loop_id(text: &str) -> Result<LoopId> {
    text.parse().map_err(|error: Error| {
        let lower = text.to_lowercase();
        let words = lower.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
        let words: Vec<_> = words.skip_while(|&word| word == "loop").collect();
        match format!("loop_{}", words.join("_")).parse::<LoopId>() {
            Ok(id) => {
                let message = format!("{}; did you mean `{id}`?", error.message());
                error.with_message(message).with_suggestion(id.as_str())
            }
            Err(_) => error,
        }
    })
}

/// "Daily triage" for `loop_daily_triage`.
fn title_of(id: &LoopId) -> Result<NonBlank> {
    let words: Vec<_> = id.as_str().split('_').skip(1).filter(|it| !it.is_empty()).collect();
    let mut title = if words.is_empty() { id.to_string() } else { words.join(" ") };
    title[..1].make_ascii_uppercase();
    title.parse()
}

fn save(
    context: &Context,
    task_loop: &TaskLoop,
    args: Saving,
    fields: Option<Vec<&'static str>>,
) -> Result<Saved> {
    let mut options = SaveOptions::default();
    (options.goal, options.next_action, options.replace) = (args.goal, args.next, args.replace);
    (options.fields, options.command) = (fields, args.command);
    let root = context.writable_records()?.unwrap_or(Path::new(FOLDER_NAME));
    let saved = Folder::save(root, task_loop, &options)?;
    if saved.state_file.is_none() && (options.goal.is_some() || options.next_action.is_some()) {
        note("the loop keeps its state record, so --goal and --next were not used");
    }
    let is_elsewhere =
        root.parent().is_some_and(|parent| parent != Path::new("") && parent != Path::new("."));
    if saved.job_file.is_some() && is_elsewhere {
        note(format_args!("the command will start in the directory that holds {}", root.display()));
    }
    Ok(saved)
}

fn with_fields(builder: LoopBuilder, fields: Fields) -> Result<LoopBuilder> {
    let mut builder = fields.kind.into_iter().fold(builder, LoopBuilder::kind);
    builder = fields.scope.into_iter().fold(builder, LoopBuilder::scope);
    builder = fields.status.into_iter().fold(builder, LoopBuilder::status);
    builder = fields.boundary_policy.into_iter().fold(builder, LoopBuilder::boundary_policy);
    builder = fields.workspace.into_iter().fold(builder, LoopBuilder::workspace);
    builder = fields.flow.into_iter().fold(builder, LoopBuilder::flow);
    builder = fields.memory_link.into_iter().fold(builder, LoopBuilder::memory_link);
    fields.handoff.iter().try_fold(builder, |builder, graph| Ok(builder.handoff(graph.parse()?)))
}

fn with_timing(mut builder: LoopBuilder, rule: Option<Rule>, args: &Timing) -> Result<LoopBuilder> {
    if let Some((rule, start)) = rule.zip(args.dtstart.clone()) {
        builder = builder.rrule(rule, start);
    } else if let Some((phrase, start)) = args.when.as_ref().zip(args.dtstart.clone()) {
        builder = builder.english(phrase, start);
    } else if let Some(((every, unit), start)) = args.every.zip(args.unit).zip(args.dtstart.clone())
    {
        builder = builder.every(every, unit, start);
    } else if let Some(expression) = &args.cron {
        builder = builder.cron(expression);
    } else if let Some(source) = &args.wake_from {
        builder = builder.wake_from(source.parse()?);
    }
    builder = args.until.iter().cloned().fold(builder, LoopBuilder::until);
    Ok(args.skip.iter().cloned().fold(builder, LoopBuilder::skip))
}

/// A time on the clock of a schedule's zone.
fn wall_time(time: &Timestamp, schedule: &Schedule) -> NaiveDateTime {
    time.wall().unwrap_or_else(|| schedule.local_time(time.instant()).naive_local())
}

fn note_rewriting(rule: &Rule, start: &Timestamp, stored: &Recurrence, schedule: &Schedule) {
    let wall = |time| wall_time(time, schedule).and_utc().timestamp();
    let form = match stored {
        Recurrence::Rrule(stored) => {
            if stored.rrule.as_str() == rule.to_string() && wall(&stored.dtstart) == wall(start) {
                return;
            }
            format!("`{}` from {}, which has the same occurrences", stored.rrule, stored.dtstart)
        }
        Recurrence::Cron(stored) => {
            format!(
                "the cron expression `{}`, which has the same occurrences from now on",
                stored.expression
            )
        }
        _ => "an interval, which has the same occurrences".into(),
    };
    note(format_args!("the rule was rewritten as {form}"));
}

/// A series that started long ago is shown from now, since only that part will fall due.
fn note_occurrences(schedule: &Schedule, now: DateTime<Utc>) {
    let mut coming = schedule.range(now..).take(FIRST).peekable();
    if coming.peek().is_none()
        && let Some(last) = schedule.latest_at_or_before(now)
    {
        note(format_args!("it has ended already; its last occurrence was {}", when(last.local())));
    }
    for occurrence in coming {
        note(format_args!("occurs {}  {}", when(occurrence.local()), occurrence.key()));
    }
}

fn note_unused_skips(
    skips: &[RangeInclusive<NaiveDate>],
    stored: &Recurrence,
    schedule: &Schedule,
) {
    let Recurrence::Rrule(stored) = stored else { return };
    let day = |exdate: &Timestamp| schedule.local_time(exdate.instant()).date_naive();
    for days in skips.iter().filter(|days| !stored.exdates.iter().any(|it| days.contains(&day(it))))
    {
        let (first, last) = (days.start(), days.end());
        let days = if first == last { first.to_string() } else { format!("{first}..{last}") };
        note(format_args!("--skip {days} leaves nothing out, since the loop does not occur then"));
    }
}

/// Warns if Knowtation would refuse to create this loop. The record is still valid, and can be
/// seeded.
fn note_refusals(task_loop: &TaskLoop) {
    if task_loop.status != LoopStatus::Active {
        note("Knowtation refuses a proposal for a new loop that is not active");
    }
    if task_loop.kind == TaskKind::Assignment && task_loop.scope != Scope::Personal {
        note("Knowtation refuses a proposal for an assignment outside the personal scope");
    }
}
