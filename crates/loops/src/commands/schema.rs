//! `schema`.

use std::fs;
use std::io::Write;
use std::path::Path;

use loop_schema::{Error, Result, inert, schemas};

use crate::context::Context;
use crate::output::{Status, counted, print};

pub(super) fn schema(context: &Context, name: Option<&str>, out: Option<&Path>) -> Result<Status> {
    match (name.map(schemas::get).transpose()?, out) {
        (None, None) => context
            .output
            .text(&schemas::names().map(|name| format!("{name}\n")).collect::<String>()),
        // A schema is already JSON, so `--json` does not wrap it.
        (Some(text), None) if text.starts_with('{') => print(|out| out.write_all(text.as_bytes())),
        (Some(text), None) => context.output.text(text),
        (only, Some(folder)) => {
            let files: Vec<_> = schemas::files()
                .filter(|(_, text)| only.is_none_or(|only| only == *text))
                .collect();
            let written = fs::create_dir_all(folder).and_then(|()| {
                files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))
            });
            written.map_err(|error| Error::io("write", &error).in_file(folder))?;
            context.output.text(&format!(
                "Wrote {} to {}.\n",
                counted(files.len(), "file"),
                inert(&folder.to_string_lossy())
            ))
        }
    }
}
