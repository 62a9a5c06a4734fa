//! `export`.

use std::path::{Path, PathBuf};

use loop_files::files_under;
use loop_gate::layout::{FOLDER_NAME, Place, tagged_kind};
use loop_json::Json;
use loop_schema::check::{Recurrences, faults_of};
use loop_schema::input::Limit;
use loop_schema::{Code, Error, LoopId, LoopStatus, RecordKind, Result, TaskLoop};
use loop_store::{LoopFilter, Mode, View};
use serde_json::Value;

use crate::context::Context;
use crate::input;
use crate::output::{Status, note, note_left_out};

type Loops = Vec<TaskLoop<Value>>;

pub(super) fn run(context: &Context, targets: &[PathBuf]) -> Result<Status> {
    let (mut loops, mut view) = (Loops::new(), None);
    if targets.is_empty() {
        loops = active(&context.view()?)?;
    }
    for target in targets {
        let text = target.to_string_lossy();
        let is_path = text == "-" || text.contains(['.', '/', '\\']) || target.exists();
        match text.parse::<LoopId>() {
            Err(_) if target.ends_with(FOLDER_NAME) || Some(target) == context.records.as_ref() => {
                read_records_folder(target, &mut loops)?;
            }
            Err(_) if is_path => read(target, &mut loops)?,
            id => {
                let view = match &view {
                    Some(view) => view,
                    None => &*view.insert(context.view()?),
                };
                loops.push(stored(view, &id?)?);
            }
        }
    }
    let calendar = loop_ical::export(&loops);
    calendar.notes.iter().for_each(note);
    context.output.text(&calendar.text)
}

fn active(view: &View) -> Result<Loops> {
    let (mut loops, mut filter) = (Loops::new(), LoopFilter::default());
    filter.status = Some(LoopStatus::Active);
    let mut left_out = 0;
    loop {
        let mut page = view.list_task_loops(&filter)?;
        left_out += page.left_out;
        for summary in &page.loops {
            loops.push(stored(view, &summary.loop_id)?);
        }
        if !page.truncated {
            note_left_out(left_out);
            return Ok(loops);
        }
        filter.after_id = page.loops.pop().map(|last| last.loop_id);
    }
}

fn stored(view: &View, id: &LoopId) -> Result<TaskLoop<Value>> {
    Ok(view.get_task_loop(id, Mode::Stored)?.task_loop.into_record())
}

/// Adds the loops of a file, or of the JSON files in a directory and below it.
fn read(path: &Path, loops: &mut Loops) -> Result<()> {
    let files = if path.is_dir() { files_under(path, &["json"]) } else { vec![Ok(path.into())] };
    for file in files {
        let file = file?;
        // What `import --json` prints can be as large as a store.
        let (text, _) = input::read(&file, |_| Limit::Store)?;
        // The subdirectories of a records folder hold runs and state records too.
        let is_nested = file != path && file.parent() != Some(path);
        if !is_nested || file.ends_with("loop.json") || text.contains(RecordKind::Loop.schema()) {
            records(&file, &text, loops).map_err(|error| error.in_file(input::name(&file)))?;
        }
    }
    Ok(())
}

/// Adds the loops of a records folder. Those in their usual places come first, and so win over copies.
fn read_records_folder(root: &Path, loops: &mut Loops) -> Result<()> {
    let is_loop = |text: &str| Ok(Json::parse(text)?.members().and_then(|it| tagged_kind(&it)));
    let mut elsewhere = Vec::new();
    for file in files_under(root, &["json"]) {
        let file = file?;
        match Place::of(file.strip_prefix(root).unwrap_or(&file)) {
            Place::Loop(_) | Place::Imported(RecordKind::Loop) => read(&file, loops)?,
            Place::Elsewhere(_) if input::parse(&file, is_loop) == Ok(Some(RecordKind::Loop)) => {
                read(&file, &mut elsewhere)?
            }
            _ => {}
        }
    }
    loops.append(&mut elsewhere);
    Ok(())
}

/// A file holds a record, a list of them, or what `get` or `import` printed.
fn records(path: &Path, text: &str, loops: &mut Loops) -> Result<()> {
    let json = Json::parse(text)?;
    let inner = json.get("loop").or_else(|| json.get("loops")).unwrap_or(json);
    let has = |json: Json<'_>, name| json.get(name).is_some();
    if has(json, "vaults") {
        let message = "this is a store; to export it, pass its directory with --data-dir";
        return Err(Error::new(Code::InvalidRecord, "store", message));
    }
    if json.get("tasks").is_some_and(|tasks| tasks.iter_items().next().is_some()) {
        note(format_args!("the tasks of {} are left out", input::name(path).display()));
    }
    for record in inner.items().unwrap_or_else(|| vec![inner]) {
        if !has(record, "loop_id") && (has(record, "task_id") || has(record, "graph_id")) {
            note(format_args!("{} is left out: it is not a loop", input::name(path).display()));
            continue;
        }
        let invalid = |pointer: &str, cause: &str, offset| {
            let message = format!("this is not a valid loop record: {cause}");
            Error::new(Code::InvalidRecord, pointer, message).at_offset(text, offset)
        };
        if let Some(fault) = faults_of(RecordKind::Loop, record, Recurrences::Open).first() {
            return Err(invalid(&fault.finding.path, &fault.finding.message, fault.offset));
        }
        let task_loop = serde_json::from_value(record.to_value());
        loops.push(task_loop.map_err(|it| invalid("", &it.to_string(), record.span().start))?);
    }
    Ok(())
}
