//! `import`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use loop_ical::{Import, ImportOptions, Note, NoteKind};
use loop_rrule::Schedule;
use loop_schema::input::Limit;
use loop_schema::{Code, Error, Result, inert};
use serde::Serialize;
use serde_json::Value;

use crate::args::calendar as args;
use crate::context::Context;
use crate::input;
use crate::output::{Status, counted, note};
use crate::table::{Table, or_dash};

pub(super) fn run(context: &Context, args: args::Import) -> Result<Status> {
    let mut options = ImportOptions::new(context.now);
    // Checked here, so that the error does not blame the file for a wrong flag.
    for zone in args.tz.iter().chain(args.zone.iter().map(|(_, zone)| zone)) {
        loop_rrule::internal::load_zone(zone)?;
    }
    if let Some(zone) = args.tz {
        options = options.timezone(zone);
    }
    for (name, zone) in args.zone {
        options = options.zone(name, zone);
    }
    if let Some(from) = args.from {
        options = options.from(from);
    }
    // The library decodes the bytes, because a line may be folded inside a character.
    let bytes = input::bytes(&args.file, |_| Limit::Calendar)?;
    let mut import = loop_ical::import(&bytes, &options)
        .map_err(|error| mention_flag(error).in_file(input::name(&args.file)))?;
    for series in import.skipped.iter_mut().filter(|it| it.code == Code::UnknownTimezone) {
        series.reason += " with `--zone NAME=IANA`";
    }

    let refused = args.out.as_deref().map(|folder| write_all(folder, &import)).transpose()?;
    let is_whole = import.skipped.is_empty() && refused.as_ref().is_none_or(Vec::is_empty);
    import.notes.extend(refused.into_iter().flatten());
    // The process is about to end, and freeing many records would take a while.
    let import = std::mem::ManuallyDrop::new(import);
    context.output.answer(&*import, |out| describe(out, &import, args.out.as_deref()))?;
    Ok(if is_whole { Status::Fine } else { Status::No })
}

fn mention_flag(error: Error) -> Error {
    if error.code() != Code::Usage {
        return error;
    }
    let message = format!("{} with --tz, such as `--tz Europe/Berlin`", error.message());
    error.with_message(message)
}

/// Returns a note for each record that was not written because a different file has its name.
fn write_all(folder: &Path, import: &Import) -> Result<Vec<Note>> {
    fs::create_dir_all(folder)
        .map_err(|error| Error::io("create the folder", &error).in_file(folder))?;
    let loops = import.loops.iter().map(|record| write(folder, record.loop_id.as_str(), record));
    let tasks = import.tasks.iter().map(|record| write(folder, record.task_id.as_str(), record));
    loops.chain(tasks).filter_map(Result::transpose).collect()
}

/// An existing file is never overwritten, so a record from an earlier import keeps its `created`.
fn write(folder: &Path, id: &str, record: &impl Serialize) -> Result<Option<Note>> {
    let path = folder.join(format!("{id}.json"));
    let unwritable = |error| Error::io("write", &error).in_file(&path);
    let text = serde_json::to_string_pretty(record).map_err(|error| unwritable(error.into()))?;
    let exists = || io::Error::from(io::ErrorKind::AlreadyExists);
    // Looking first lets a repeated import succeed in a read-only directory.
    match if path.exists() { Err(exists()) } else { create_whole(folder, &path, &text) } {
        Ok(()) => Ok(None),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            let known = input::parse(&path, |text| Ok(without_dates(text))).ok().flatten();
            let message = format!(
                "{} differs from the calendar's record, and is kept; to replace it, remove it and import again",
                path.display()
            );
            Ok((known != without_dates(&text)).then(|| Note::new(NoteKind::NotWritten, message)))
        }
        Err(error) => Err(unwritable(error)),
    }
}

/// Creates a file that does not exist yet. Even if the process is killed, the file is either
/// complete or absent.
fn create_whole(folder: &Path, path: &Path, text: &str) -> io::Result<()> {
    let create = |path: &Path| File::create_new(path);
    let mut temporary = tempfile::Builder::new().prefix(".importing-").make_in(folder, create)?;
    temporary.write_all(format!("{text}\n").as_bytes())?;
    temporary.persist_noclobber(path)?;
    Ok(())
}

fn without_dates(record: &str) -> Option<Value> {
    let mut record: Value = record.parse().ok()?;
    record.as_object_mut()?.retain(|name, _| name != "created" && name != "updated");
    Some(record)
}

fn describe(out: &mut dyn Write, import: &Import, folder: Option<&Path>) -> io::Result<()> {
    let mut loops = Table::new(["LOOP", "SCHEDULE", "TITLE"]);
    for record in &import.loops {
        let words =
            Schedule::try_from(record).map_or_else(|it| it.to_string(), |it| it.to_string());
        loops.row([&record.loop_id, &words, &record.title]);
    }
    loops.write_or(out, "No loops.")?;

    if !import.tasks.is_empty() {
        let mut tasks = Table::new(["ONE-TIME TASK", "DUE", "TITLE"]);
        for record in &import.tasks {
            tasks.row([&record.task_id, &or_dash(record.due_at.as_ref()), &record.title]);
        }
        writeln!(out)?;
        tasks.write(out, "")?;
    }
    if !import.notes.is_empty() {
        let mut notes = Table::new(["LINE", "NOTE"]);
        import.notes.iter().for_each(|note| notes.row([&or_dash(note.line), &note.message]));
        writeln!(out)?;
        notes.write(out, "")?;
    }
    if !import.skipped.is_empty() {
        let mut skipped = Table::new(["LINE", "SKIPPED"]);
        for series in &import.skipped {
            skipped.row([&series.line, &format!("`{}`: {}", series.title, series.reason)]);
        }
        writeln!(out)?;
        skipped.write(out, "")?;
    }

    let (loops, tasks) = (counted(import.loops.len(), "loop"), counted(import.tasks.len(), "task"));
    let place = folder.map(|folder| format!(" in {}", folder.display())).unwrap_or_default();
    writeln!(
        out,
        "\n{loops} and {tasks}{}; {} series skipped.",
        inert(&place),
        import.skipped.len()
    )?;
    if folder.is_none() {
        out.flush()?;
        note("nothing was written; --out DIR writes the records, and --json prints them");
    }
    Ok(())
}
