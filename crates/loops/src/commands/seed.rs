//! `seed`.

use std::path::{Path, PathBuf};

use loop_repo::{FOLDER_NAME, Folder};
use loop_schema::wire::is_blank;
use loop_schema::{Code, Error, Result, inert};
use loop_store::{Seeds, SkippedRecord, Store};

use crate::context::Context;
use crate::input;
use crate::output::{Status, counted, note};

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
            "`seed` needs a data directory; pass --data-dir, or set KNOWTATION_DATA_DIR",
        ));
    };
    // Validate everything first, so that a refused command does not create the directory.
    if is_blank(&context.vault) {
        return Err(Error::new(Code::BadRequest, "vault", "the vault's name must not be blank"));
    }
    let seeds = from.as_deref().map_or_else(|| Ok(Seeds::starter()), read)?;
    let is_missing = data_dir.symlink_metadata().is_err();
    let trial = is_missing.then(|| Store::from_bytes("{}")?.seed(&context.vault, &seeds));
    let report = match trial.transpose()?.filter(|trial| trial.seeded == 0 && trial.skipped > 0) {
        Some(refusal) => refusal,
        None => {
            let store = Store::create(data_dir)?.on_notice(|notice| note(notice));
            store.seed(&context.vault, &seeds)?
        }
    };

    context.output.answer(&report, |out| {
        report.findings.iter().try_for_each(|finding| writeln!(out, "{finding}"))?;
        for SkippedRecord { id, reason, message, .. } in &report.skipped_records {
            writeln!(out, "skipped {} [{reason}]: {}", inert(id), inert(message))?;
        }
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

fn read(path: &Path) -> Result<Seeds> {
    // A records folder also holds state records, and jobs.
    if input::is_folder(path) && path.ends_with(FOLDER_NAME) {
        return Ok(Folder::open(path)?.seeds());
    }
    if input::is_folder(path) {
        return Seeds::from_dir(path);
    }
    let name = input::name(path).to_string_lossy();
    input::parse(path, |text| Ok(Seeds::from_texts([(&*name, text)])))
}
