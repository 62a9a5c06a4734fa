//! `state list`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use loop_repo::gate::Listed;
use loop_repo::{Folder, Health, StatusOptions};
use loop_schema::{Code, Error, Result, inert};
use loop_state::Policy;
use loop_store::Scopes;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use crate::commands::check::with_gate;
use crate::context::Context;
use crate::output::{Status, note};
use crate::table::{Table, or_dash, stream};

#[derive(Serialize)]
struct Answer<'a> {
    text: &'a str,
    loops: Vec<Box<RawValue>>,
    skipped: Vec<Skipped>,
}

#[derive(Serialize)]
struct Skipped {
    file: String,
    code: Code,
    message: String,
}

/// What is printed about one record. It takes far less memory than the record's summary.
struct Printed {
    loop_id: Option<String>,
    row: [String; 6],
    entries: Vec<u8>,
    json: Option<Box<RawValue>>,
}

pub(super) fn list(
    context: &Context,
    dir: &Path,
    max_age: Option<Duration>,
    policy: &Policy,
) -> Result<Status> {
    std::fs::read_dir(dir).map_err(|error| Error::io("read the folder", &error).in_file(dir))?;
    let unwritable = |error| Error::io("write the answer", &error);
    let (mut loops, mut skipped) = (Vec::new(), Vec::new());
    let healths = unusual_healths(context);
    with_gate(context, |mut gate| {
        gate.max_age = max_age;
        for listed in gate.list(dir, policy) {
            match listed {
                Ok(mut listed) => {
                    let health =
                        listed.summary.loop_id.as_ref().and_then(|id| healths.get(id.trim()));
                    if let ("running", Some(health)) = (listed.state, health) {
                        listed.state = health.as_str();
                    }
                    loops.push(Printed::of(listed, context.output.is_json())?);
                }
                Err(error) => {
                    note(format_args!("left out {error}"));
                    let file = error.file().unwrap_or(dir).to_string_lossy().into();
                    skipped.push(Skipped {
                        file,
                        code: error.code(),
                        message: error.message().into(),
                    });
                }
            }
        }
        Ok(())
    })
    .map_err(unwritable)?;
    loops.sort_by(|a, b| a.loop_id.cmp(&b.loop_id));

    let mut table = Table::new(["LOOP", "LAST RUN", "STATE", "OPEN", "ESCALATED", "FILE"]);
    loops.iter().for_each(|printed| table.row(printed.row.each_ref().map(|cell| cell as _)));
    let mut text = Vec::new();
    table.write_or(&mut text, "No state records.").map_err(unwritable)?;
    loops.iter_mut().for_each(|printed| text.extend(std::mem::take(&mut printed.entries)));
    let loops = loops.into_iter().filter_map(|printed| printed.json).collect();
    let answer = Answer { text: &String::from_utf8_lossy(&text), loops, skipped };
    context.output.answer(&answer, |out| out.write_all(&text))
}

/// The health of each loop in the records folder that has ended or needs attention. A loop's runs
/// show problems that `last_run` does not.
fn unusual_healths(context: &Context) -> BTreeMap<String, Health> {
    let status = |root| {
        Folder::open(root)?.status(Scopes::of_role("admin"), &StatusOptions::default(), context.now)
    };
    // An unreadable folder is noted when the schedules are looked up.
    let loops = context.records.iter().flat_map(status).flat_map(|status| status.loops);
    let unusual = loops.filter(|it| it.health.needs_attention() || it.health == Health::Ended);
    unusual.map(|it| (it.loop_id.into(), it.health)).collect()
}

impl Printed {
    fn of(listed: Listed, is_json: bool) -> io::Result<Self> {
        let json = is_json.then(|| to_raw_value(&listed)).transpose()?;
        let Listed { file, state, summary, .. } = listed;
        let (open, escalated) = (&summary.in_progress, &summary.escalated);
        let last_run =
            summary.last_run.as_ref().map_or("never".into(), |_| cell(&summary.last_run));
        let row = [
            cell(&summary.loop_id),
            last_run,
            state.into(),
            open.len().to_string(),
            escalated.len().to_string(),
            file,
        ];

        let mut entries = Vec::new();
        if !(open.is_empty() && escalated.is_empty()) {
            writeln!(entries, "\n{}", inert(&row[0]))?;
            stream(&mut entries, "  ", || {
                let work = open.iter().map(|work| ("in progress".into(), &work.item));
                let handed = escalated
                    .iter()
                    .map(|it| (format!("escalated to {}", cell(&it.owner)), &it.item));
                work.chain(handed)
                    .map(|(kind, item)| [kind.into(), item.as_deref().unwrap_or("-").into()])
            })?;
        }
        Ok(Self { loop_id: summary.loop_id, row, entries, json })
    }
}

/// Every row is padded to the longest cell of its column, so a very long cell is truncated.
fn cell(text: &Option<String>) -> String {
    let text = or_dash(text.as_ref());
    // GitHub Actions treats a line that starts with `::` as a command.
    let text = if text.trim_start().starts_with("::") { format!("\"{text}\"") } else { text };
    text.char_indices().nth(80).map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
}
