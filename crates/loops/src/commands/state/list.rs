//! `state list`.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use loop_repo::gate::{Schedules, states_under};
use loop_schema::{Code, Error, Result, inert};
use loop_state::{Checker, Policy, Summary};
use serde::Serialize;

use crate::commands::check::with_gate;
use crate::context::Context;
use crate::output::{Status, note};
use crate::table::{Table, or_dash};

#[derive(Serialize)]
struct Answer {
    text: String,
    loops: Vec<Listed>,
    skipped: Vec<Skipped>,
}

#[derive(Serialize)]
struct Listed {
    file: String,
    stale: bool,
    #[serde(flatten)]
    summary: Summary,
}

#[derive(Serialize)]
struct Skipped {
    file: String,
    code: Code,
    message: String,
}

pub(super) fn list(
    context: &Context,
    dir: &Path,
    max_age: Option<Duration>,
    policy: &Policy,
) -> Result<Status> {
    std::fs::read_dir(dir).map_err(|error| Error::io("read the folder", &error).in_file(dir))?;
    let (mut records, mut skipped) = (Vec::new(), Vec::new());
    for (path, record) in states_under(dir, &|text| note(text)) {
        let file = path.to_string_lossy().into_owned();
        match record {
            Ok(record) => records.push((file, record)),
            Err(error) => {
                note(format_args!("left out {}", error.clone().in_file(path)));
                skipped.push(Skipped { file, code: error.code(), message: error.message().into() });
            }
        }
    }
    let loop_ids = records.iter().filter_map(|(_, record)| record.loop_id());
    let schedules = with_gate(context, |gate| Schedules::of(&gate, loop_ids));
    let checker = max_age.into_iter().fold(Checker::new().now(context.now), Checker::max_age);
    let listed = |(file, record)| Listed {
        file,
        stale: schedules.is_stale(checker, &record),
        summary: record.summary(policy),
    };
    let mut loops: Vec<_> = records.into_iter().map(listed).collect();
    loops.sort_by(|a, b| a.summary.loop_id.cmp(&b.summary.loop_id));

    let mut text = Vec::new();
    write(&mut text, &loops).map_err(|error| Error::io("write the answer", &error))?;
    let answer = Answer { text: String::from_utf8_lossy(&text).into(), loops, skipped };
    context.output.answer(&answer, |out| out.write_all(&text))
}

fn write(out: &mut dyn Write, loops: &[Listed]) -> io::Result<()> {
    let mut table = Table::new(["LOOP", "LAST RUN", "STATE", "OPEN", "ESCALATED", "FILE"]);
    for Listed { file, stale, summary } in loops {
        let state = match &*summary.stop_conditions_met {
            stops if stops.iter().any(|stop| !stop.unproven) => "stopped",
            [_, ..] => "unproven stop",
            [] if *stale => "stale",
            [] => "running",
        };
        table.row([
            &cell(&summary.loop_id),
            &summary.last_run.as_ref().map_or("never".into(), |_| cell(&summary.last_run)),
            &state,
            &summary.in_progress.len(),
            &summary.escalated.len(),
            file,
        ]);
    }
    table.write_or(out, "No state records.")?;

    for Listed { summary, .. } in loops {
        let mut entries = Table::headless();
        for work in &summary.in_progress {
            entries.row([&"in progress", &or_dash(work.item.as_ref())]);
        }
        for escalation in &summary.escalated {
            let with = format!("escalated to {}", cell(&escalation.owner));
            entries.row([&with, &or_dash(escalation.item.as_ref())]);
        }
        if !(summary.in_progress.is_empty() && summary.escalated.is_empty()) {
            writeln!(out, "\n{}", inert(&cell(&summary.loop_id)))?;
            entries.write(out, "  ")?;
        }
    }
    Ok(())
}

/// Every row is padded to the longest cell of its column, so one that is very long is cut.
fn cell(text: &Option<String>) -> String {
    let text = or_dash(text.as_ref());
    text.char_indices().nth(80).map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
}
