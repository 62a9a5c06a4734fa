//! `next`.

use std::path::Path;

use loop_rrule::{Schedule, Series};
use loop_schema::internal::{Json, Recurrences, faults_of};
use loop_schema::{
    Code, Error, OccurrenceProjection, RecordKind, Result, Timestamp, format_instant,
};
use serde_json::json;

use crate::args::next::Next;
use crate::context::Context;
use crate::input;
use crate::output::{Status, note};
use crate::table::{Table, when};

pub(super) fn next(context: &Context, args: Next) -> Result<Status> {
    let zone = args.tz.unwrap_or_default();
    let inline = |recurrence| Schedule::new(&recurrence, Series::new(&zone, None));
    let schedule = match (args.target, args.cron) {
        (Some(target), _) => of_target(context, &target)?,
        (None, Some(expression)) => {
            inline(json!({"kind": "cron", "expression": expression, "anchor_tz": zone}))?
        }
        (None, None) => inline(
            json!({"kind": "rrule", "rrule": args.rrule, "dtstart": args.dtstart, "anchor_tz": zone, "exdates": args.exdate}),
        )?,
    };
    let found: Vec<_> =
        schedule.after(args.after.unwrap_or(context.now)).take(args.count as usize).collect();
    let projections: Vec<OccurrenceProjection> = found.iter().copied().map(Into::into).collect();

    context.output.answer(&projections, |out| {
        schedule.surprise().into_iter().for_each(note);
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
        writeln!(out, "{schedule}\n")?;
        if args.count == 0 {
            return Ok(());
        }
        table.write_or(
            out,
            if schedule.is_timed() {
                "No more occurrences."
            } else {
                "This loop has no occurrences of its own."
            },
        )
    })
}

fn of_target(context: &Context, target: &Path) -> Result<Schedule> {
    let text = target.to_string_lossy();
    match text.parse() {
        Ok(id) => context.view()?.schedule(&id).cloned(),
        Err(malformed) if text != "-" && !text.contains(['.', '/', '\\']) && !target.exists() => {
            Err(malformed)
        }
        Err(_) => input::parse(target, of_record),
    }
}

/// The validator speaks first, so that a bad rule gets its own code and detail.
fn of_record(text: &str) -> Result<Schedule> {
    let json = Json::parse(text)?;
    // The envelope that `get --json` prints will do too.
    let is_envelope = json
        .nearest("/schema")
        .as_str()
        .is_some_and(|schema| schema == loop_schema::tag::TaskLoopGetTag::V0.as_str());
    let record = if is_envelope { json.nearest("/loop") } else { json };

    let members = record.members().unwrap_or_default();
    let zone = members.string("timezone").unwrap_or_default();
    let until = members.string("until_at").and_then(|until| Timestamp::parse_instant(&until).ok());
    let schedule = members
        .get("recurrence")
        .map(|recurrence| Schedule::new(&recurrence.to_value(), Series::new(&zone, until)))
        .transpose()?;

    let fault = faults_of(RecordKind::Loop, record, Recurrences::Open).into_iter().next();
    match (fault, schedule) {
        (None, Some(schedule)) => Ok(schedule),
        (fault, _) => {
            let (path, message, offset) = fault
                .map(|fault| (fault.finding.path, fault.finding.message, fault.offset))
                .unwrap_or_default();
            Err(Error::new(
                Code::InvalidRecord,
                path,
                format!("this is no valid loop record: {message}"),
            )
            .at_offset(text, offset))
        }
    }
}
