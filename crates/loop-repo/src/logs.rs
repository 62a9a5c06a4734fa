//! The logs of past attempts.

use std::fs;

use loop_schema::{Code, Error, LoopId, OccurrenceKey, Result};

use crate::Folder;

impl Folder {
    /// What an attempt printed, with restricted content masked. The defaults are the run that was
    /// started last in this clone, and its last attempt. The text is untrusted.
    ///
    /// # Errors
    /// [`Code::UnknownLog`], [`Code::UnknownTaskLoop`] and [`Code::IoError`].
    pub fn log(
        &self,
        id: &LoopId,
        key: Option<&OccurrenceKey>,
        attempt: Option<u32>,
    ) -> Result<String> {
        let Some(file) = self.journal.find_log(id, key, attempt)? else {
            self.snapshot().listing.require_loop(id)?;
            let message = format!(
                "this clone has no such log of `{id}`; it keeps the logs of the last 50 attempts that it ran itself"
            );
            return Err(Error::new(Code::UnknownLog, "log", message));
        };
        let bytes = fs::read(&file).map_err(|error| Error::io("read", &error).in_file(file))?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }
}
