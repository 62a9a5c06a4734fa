//! A directory of state records that are kept apart from their loops.

use loop_files::{Limit, files_under, read_text};
use loop_gate::input::file_name;
use loop_schema::input::Syntax;
use loop_schema::{Error, LoopId, Result};
use loop_state::internal::has_block;

use super::StatusOptions;
use crate::read::{StateFile, is_state};

#[derive(Default)]
pub(super) struct States {
    files: Vec<StateFile>,
    /// The files that may be state records, and cannot be read.
    pub(super) unreadable: Vec<Error>,
}

impl States {
    pub(super) fn read(options: &StatusOptions) -> Result<Self> {
        let (mut states, Some(directory)) = (Self::default(), &options.states) else {
            return Ok(Self::default());
        };
        directory.metadata().map_err(|error| Error::io("read", &error).in_file(directory))?;
        let is_prose = |path: &std::path::PathBuf| {
            Syntax::of_name(&file_name(path)) == Some(Syntax::Markdown)
                && read_text(path, Limit::Record).is_ok_and(|(text, _)| !has_block(&text))
        };
        for path in files_under(directory, &["yaml", "yml", "json", "md", "markdown"]) {
            match path.as_ref().map_err(Error::clone).and_then(|path| StateFile::read(path)) {
                Ok(state) => states.files.extend(is_state(&state.record).then_some(state)),
                Err(_) if path.as_ref().is_ok_and(is_prose) => {}
                Err(error) => states.unreadable.push(error),
            }
        }
        Ok(states)
    }

    pub(super) fn of(&self, id: &LoopId) -> Result<Option<StateFile>> {
        Ok(StateFile::find(&self.files, id)?.cloned())
    }
}
