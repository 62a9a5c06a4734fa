//! The arguments of `import` and `export`.

use std::path::PathBuf;

use chrono::{DateTime, Utc};

use super::values::instant;

#[derive(clap::Subcommand)]
pub(crate) enum Calendar {
    Import(Import),
    Export(Export),
}

/// Turn the recurring events and to-dos of a calendar into records
#[derive(clap::Args)]
#[command(after_help = "Example:\n  loops import fixtures/calendars/family.ics --out records")]
pub(crate) struct Import {
    /// An iCalendar (.ics) file, or `-` for stdin
    pub(crate) file: PathBuf,
    /// The IANA zone of dates, and of times that have none [default: the calendar's]
    #[arg(long, value_name = "ZONE")]
    pub(crate) tz: Option<String>,
    /// Read the file's zone NAME as this IANA zone; may be repeated
    #[arg(long, value_name = "NAME=IANA", value_parser = name_and_zone)]
    pub(crate) zone: Vec<(String, String)>,
    /// Leave out the series that end, and the tasks that are due, before this time
    #[arg(long, value_name = "TIME", value_parser = instant)]
    pub(crate) from: Option<DateTime<Utc>>,
    /// Write each record to a file in this directory, for `propose --create` or `seed --from`
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,
}

/// Print loops as a calendar
#[derive(clap::Args)]
#[command(after_help = "Example:\n  loops export > loops.ics")]
pub(crate) struct Export {
    /// Loops of the store, record files, directories of them, or `-` for stdin [default: every
    /// visible, active loop]
    #[arg(value_name = "LOOP_ID|FILE")]
    pub(crate) targets: Vec<PathBuf>,
}

/// The name may contain `=`, and an IANA zone never does.
fn name_and_zone(text: &str) -> Result<(String, String), &'static str> {
    let (name, zone) =
        text.rsplit_once('=').ok_or("write it like `US-Eastern=America/New_York`")?;
    Ok((name.trim_matches([' ', '"']).into(), zone.trim().into()))
}
