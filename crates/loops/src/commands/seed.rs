//! `seed`.

use std::path::PathBuf;

use loop_schema::{Code, Error, Result};
use loop_store::{Seeds, Store};

use crate::context::Context;
use crate::output::{Status, counted};

pub(super) fn seed(context: &Context, from: Option<PathBuf>) -> Result<Status> {
    if !context.may_seed {
        return Err(Error::new(
            Code::Usage,
            "no_seed",
            "`seed` writes, which --no-seed forbids; drop one of them",
        ));
    }
    let Some(data_dir) = &context.data_dir else {
        return Err(Error::new(
            Code::Usage,
            "data_dir",
            "`seed` needs a folder; pass --data-dir, or set KNOWTATION_DATA_DIR",
        ));
    };
    let seeds = from.map_or_else(|| Ok(Seeds::starter()), Seeds::from_dir)?;
    let report = Store::create(data_dir)?.seed(&context.vault, &seeds)?;

    context.output.answer(&report, |out| {
        report.findings.iter().try_for_each(|finding| writeln!(out, "{finding}"))?;
        writeln!(
            out,
            "Seeded {}, and skipped {}.",
            counted(report.seeded, "record"),
            report.skipped
        )
    })?;
    let errors = report.findings.iter().filter(|finding| finding.is_error());
    Ok(errors.map(|finding| Status::of(finding.code)).max().unwrap_or(Status::Fine))
}
