//! What the global flags decide: the source of records, the caller and the time.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use chrono::{DateTime, Utc};
use loop_repo::{FOLDER_NAME, Folder};
use loop_schema::{Code, Error, Result};
use loop_store::{Notice, STORE_FILE, Scopes, Store, View};

use crate::args::Global;
use crate::args::values::instant;
use crate::output::{Output, note};

/// The variable that stands in for `--now`.
const NOW_VARIABLE: &str = "LOOPS_NOW";

/// At most one of `records` and `data_dir` is set. With neither, queries read the starter set.
pub(crate) struct Context {
    pub(crate) records: Option<PathBuf>,
    /// Whether `--records` named the folder. Otherwise it was found in some parent directory.
    pub(crate) are_records_named: bool,
    pub(crate) data_dir: Option<PathBuf>,
    pub(crate) vault: String,
    pub(crate) may_seed: bool,
    pub(crate) now: DateTime<Utc>,
    /// The time that was given in place of the clock, if one was.
    pub(crate) fixed_now: Option<DateTime<Utc>>,
    pub(crate) output: Output,
    pub(crate) scopes: Scopes,
}

impl Context {
    pub(crate) fn new(global: Global, output: Output) -> Result<Self> {
        let are_records_named = global.records.is_some();
        let (records, data_dir) = match (global.records, global.data_dir) {
            (Some(_), Some(_)) => {
                let message = "--records and --data-dir both name a source; pass only one";
                return Err(Error::new(Code::Usage, "records", message));
            }
            (None, None) => match variable("KNOWTATION_DATA_DIR") {
                Some(data_dir) => (None, Some(data_dir.into())),
                None => (nearest_records(), None),
            },
            given => given,
        };
        let role =
            global.role.as_deref().unwrap_or(if records.is_some() { "admin" } else { "viewer" });
        if !Scopes::knows_role(role) {
            note(format_args!(
                "the role `{role}` adds no scope, so only `personal` is seen; the roles are viewer, editor and admin"
            ));
        }
        let fixed_now = global.now.map(Ok).or_else(now_from_environment).transpose()?;
        Ok(Self {
            records,
            are_records_named,
            data_dir,
            vault: global.vault,
            may_seed: !global.no_seed,
            now: fixed_now.unwrap_or_else(|| SystemTime::now().into()),
            fixed_now,
            output,
            scopes: Scopes::of_role(role),
        })
    }

    pub(crate) fn store(&self) -> Result<Store> {
        if let Some(records) = &self.records {
            let (store, unreadable) = Folder::open(records)?.store()?;
            unreadable.iter().for_each(|error| note(format_args!("left out {error}")));
            return Ok(store);
        }
        let Some(data_dir) = &self.data_dir else {
            note(
                "this is the starter set, in memory; for a store, pass --data-dir or set KNOWTATION_DATA_DIR",
            );
            return Store::starter();
        };
        if self.data_dir_holds_records() {
            note(format_args!(
                "{} has no {STORE_FILE}, but holds loop records; to read those, use --records in place of --data-dir",
                data_dir.display()
            ));
        }
        Store::open(data_dir)
    }

    /// The records folder, for a command that writes to it.
    pub(crate) fn writable_records(&self) -> Result<Option<&Path>> {
        if self.data_dir.is_some() {
            let message = "the source is a Knowtation store, which only Knowtation changes; use `loops propose`, or name a records folder with --records";
            return Err(Error::new(Code::BadRequest, "data_dir", message));
        }
        if !self.may_seed {
            let message = "this command writes, which --no-seed forbids; drop the flag";
            return Err(Error::new(Code::Usage, "no_seed", message));
        }
        Ok(self.records.as_deref())
    }

    /// The vault, for a query that never writes.
    pub(crate) fn view(&self) -> Result<View> {
        self.store_with_vault()?.view(&self.vault, self.scopes)
    }

    /// The vault, for the commands that seed a vault with no loops: `list`, and `get` of a loop or
    /// a graph.
    pub(crate) fn view_or_seed(&self) -> Result<View> {
        if !self.may_seed || self.data_dir.as_ref().is_none_or(|dir| dir.ends_with(FOLDER_NAME)) {
            return self.view();
        }
        let tell = |notice: &Notice| match notice {
            Notice::StarterAdded { .. } => note(format_args!("{notice}; --no-seed prevents this")),
            _ => note(notice),
        };
        self.store_with_vault()?.on_notice(tell).view_or_seed(&self.vault, self.scopes)
    }

    fn data_dir_holds_records(&self) -> bool {
        self.data_dir
            .as_ref()
            .is_some_and(|dir| !dir.join(STORE_FILE).exists() && Folder::is_at(dir))
    }

    fn store_with_vault(&self) -> Result<Store> {
        let store = self.store()?;
        store.require_vault(&self.vault).map(|()| store)
    }
}

/// An empty variable counts as unset.
fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

fn now_from_environment() -> Option<Result<DateTime<Utc>>> {
    let usage = |error| Error::new(Code::Usage, "now", format!("{NOW_VARIABLE}: {error}"));
    variable(NOW_VARIABLE).map(|text| instant(&text.to_string_lossy()).map_err(usage))
}

/// The path is relative if the records folder is in the current directory, which keeps messages
/// short.
fn nearest_records() -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?;
    let found = Folder::find(&here)?;
    Some(found.strip_prefix(&here).unwrap_or(&found).into())
}
