//! Importing and exporting calendars.

use std::collections::BTreeMap;

use loop_ical::{Export, ImportOptions, export, import};
use loop_schema::{Result, TaskLoop};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::arguments::bad;
use crate::macros::operations;
use crate::values::{Instant, deserialized, json};

operations! {
    /// The import of a calendar, or the export of loops.
    CalendarRequest {
        Import = "import_calendar" {
            text: Option<String>, timezone: Option<String>, from: Option<Instant>, now: Instant,
            zones: Option<Zones>,
        }
        Export = "export_loops" { loops: Vec<TaskLoop<Value>> }
    }
}

/// A map from a calendar's own time zone names to IANA time zones.
#[derive(Debug, Clone, Default, Deserialize)]
struct Zones(BTreeMap<String, String>);

deserialized!(TaskLoop<Value>, Zones);

#[derive(Serialize)]
struct Exported {
    text: String,
    notes: Vec<String>,
}

impl CalendarRequest {
    /// The answer, as JSON. An import reads `file` if it has no `text`, because JSON cannot carry
    /// raw bytes.
    ///
    /// # Errors
    /// The errors of [`import`].
    pub fn answer(self, file: Option<&[u8]>) -> Result<String> {
        match self.0 {
            Operation::Import { text, timezone, from, now, zones } => {
                let calendar = text.as_deref().map(str::as_bytes).or(file);
                let calendar = calendar.ok_or_else(|| bad("text", "`text` is missing; add it"))?;
                let mut options = ImportOptions::new(now);
                for (name, zone) in zones.unwrap_or_default().0 {
                    options = options.zone(name, zone);
                }
                let options = timezone.into_iter().fold(options, ImportOptions::timezone);
                json(import(calendar, &from.into_iter().fold(options, ImportOptions::from))?)
            }
            Operation::Export { loops } => {
                let Export { text, notes, .. } = export(&loops);
                json(Exported { text, notes })
            }
        }
    }
}
