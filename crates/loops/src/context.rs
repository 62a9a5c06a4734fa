//! What the global flags decide: the store, the caller and the time.

use std::path::PathBuf;
use std::time::SystemTime;

use chrono::{DateTime, Utc};
use loop_schema::Result;
use loop_store::{Notice, Scopes, Store, View};

use crate::args::Global;
use crate::output::{Output, note};

pub(crate) struct Context {
    pub(crate) data_dir: Option<PathBuf>,
    pub(crate) vault: String,
    pub(crate) may_seed: bool,
    pub(crate) now: DateTime<Utc>,
    pub(crate) output: Output,
    pub(crate) scopes: Scopes,
}

impl Context {
    pub(crate) fn new(global: Global, output: Output) -> Self {
        let from_environment = || {
            std::env::var_os("KNOWTATION_DATA_DIR").filter(|dir| !dir.is_empty()).map(PathBuf::from)
        };
        if !Scopes::knows_role(&global.role) {
            note(format_args!(
                "the role `{}` adds no scope, so only `personal` is seen; the roles are viewer, editor and admin",
                global.role
            ));
        }
        Self {
            data_dir: global.data_dir.or_else(from_environment),
            vault: global.vault,
            may_seed: !global.no_seed,
            now: global.now.unwrap_or_else(|| SystemTime::now().into()),
            output,
            scopes: Scopes::of_role(&global.role),
        }
    }

    pub(crate) fn store(&self) -> Result<Store> {
        if self.data_dir.is_none() {
            note(
                "this is the starter set, in memory; for a store, pass --data-dir or set KNOWTATION_DATA_DIR",
            );
        }
        self.data_dir.as_ref().map_or_else(Store::starter, Store::open)
    }

    /// The vault, for a query that never writes.
    pub(crate) fn view(&self) -> Result<View> {
        self.store_with_vault()?.view(&self.vault, self.scopes)
    }

    /// The vault, for the three reads that seed one with no loops.
    pub(crate) fn view_or_seed(&self) -> Result<View> {
        if !self.may_seed {
            return self.view();
        }
        let tell = |notice: &Notice| match notice {
            Notice::StarterAdded { .. } => note(format_args!("{notice}; --no-seed prevents this")),
            _ => note(notice),
        };
        self.store_with_vault()?.on_notice(tell).view_or_seed(&self.vault, self.scopes)
    }

    fn store_with_vault(&self) -> Result<Store> {
        let store = self.store()?;
        store.require_vault(&self.vault).map(|()| store)
    }
}
