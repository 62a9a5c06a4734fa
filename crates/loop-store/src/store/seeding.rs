//! Seeding an open store, which is its only write.

use std::sync::Arc;

use loop_schema::Result;
use loop_schema::input::{Encoding, Limit};

use super::{Backing, Store, lock, non_blank, parse};
use crate::document::Document;
use crate::seed::{LOCK_TIMEOUT, Notice, SeedReport, Seeds};
use crate::{Scopes, Seeded, View};
use loop_files::{Failure, Replacement};

impl Store {
    /// Registers a function that is called with each [`Notice`](crate::Notice) during seeding.
    ///
    /// ```
    /// # use loop_store::{Scopes, Store};
    /// # let folder = tempfile::tempdir()?;
    /// let store = Store::open(&folder)?.on_notice(|notice| eprintln!("note: {notice}"));
    /// store.view_or_seed("default", Scopes::default())?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn on_notice(self, notify: fn(&Notice)) -> Self {
        Self { notify, ..self }
    }

    /// Adds the records that the vault lacks, and creates the vault if it is missing. The file's
    /// existing content is kept byte for byte. If there is nothing to add, the file is not written.
    ///
    /// ```
    /// # use loop_store::{Seeds, Store};
    /// let store = Store::from_bytes("{}")?;
    /// assert_eq!(store.seed("default", &Seeds::starter())?.seeded, 8);
    /// assert_eq!(store.seed("default", &Seeds::starter())?.skipped, 8);
    /// # Ok::<(), loop_store::Error>(())
    /// ```
    ///
    /// # Errors
    /// The errors of [`view`](Self::view), and [`IoError`](crate::Code::IoError) if the file cannot
    /// be replaced with its owner and permissions kept, or if the directory stays locked for five
    /// seconds. A file that does not parse is never overwritten.
    pub fn seed(&self, vault_id: &str, seeds: &Seeds) -> Result<SeedReport> {
        let mut report = SeedReport::default();
        self.write(non_blank(vault_id)?, |document| {
            let text;
            (text, report) = seeds.add_to(document, vault_id)?;
            Ok(text)
        })?;
        Ok(report)
    }

    /// Like [`view`](Self::view), but a vault with no loops first gets the starter set: in the
    /// file, or in this view alone if the directory is not writable.
    ///
    /// ```
    /// # use loop_store::{Scopes, Seeded, Store};
    /// # let folder = tempfile::tempdir()?;
    /// let store = Store::open(&folder)?;
    /// assert_eq!(store.view_or_seed("default", Scopes::default())?.seeded(), Some(Seeded::Store));
    /// assert_eq!(store.view_or_seed("default", Scopes::default())?.seeded(), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// The errors of `view`, and [`IoError`](crate::Code::IoError) if the write fails for another reason.
    pub fn view_or_seed(&self, vault_id: &str, scopes: Scopes) -> Result<View> {
        if let Some(view) = Some(self.view(vault_id, scopes)?).filter(|view| view.vault.has_loops())
        {
            return Ok(view);
        }
        let (starter, mut added) = (Seeds::starter(), None);
        // Another writer may add loops while we wait for the lock, so each attempt looks again.
        let mut change = |document: &Document| {
            added = None;
            if document.vault(vault_id)?.has_loops() {
                return Ok(None);
            }
            let (text, report) = starter.add_to(document, vault_id)?;
            added = Some(starter.ids_added(&report));
            Ok(text)
        };
        match self.write(vault_id, &mut change) {
            Ok(()) => {
                let seeded = added.map(|ids| {
                    (self.notify)(&Notice::StarterAdded { ids });
                    Seeded::Store
                });
                Ok(self.view(vault_id, scopes)?.after(seeded))
            }
            Err(Failure::Unwritable(cause)) => {
                let text = change(&*self.document(Some(vault_id))?);
                let Some(text) = text.map_err(|error| self.in_file(error))? else {
                    return self.view(vault_id, scopes);
                };
                (self.notify)(&Notice::StarterInMemory { cause });
                let document = Document::parse(text, Encoding::Utf8, Some(vault_id))?;
                Ok(View::new(&document, vault_id, scopes)?.after(Some(Seeded::View)))
            }
            Err(Failure::Other(error)) => Err(error),
        }
    }

    /// Replaces the store with the text that `change` returns. If it returns `None`, nothing is
    /// written.
    fn write(
        &self,
        vault_id: &str,
        mut change: impl FnMut(&Document) -> Result<Option<String>>,
    ) -> Result<(), Failure> {
        let (path, latest) = match &self.source {
            Backing::File(path, latest) => (path, latest),
            Backing::Memory(document) => {
                let mut document = lock(document);
                if let Some(mut text) = change(&document)? {
                    text.shrink_to_fit();
                    *document = Arc::new(Document::parse(text, Encoding::Utf8, None)?);
                }
                return Ok(());
            }
        };
        // The file is read again under the lock, so free the cached version first.
        lock(latest).take();
        let replacement = Replacement {
            path,
            staging: None,
            verb: "seed",
            noun: "store",
            limit: Limit::Store,
            temporary: ".hub_flow_store.json.seeding",
            lock_timeout: LOCK_TIMEOUT,
            on_wait: &|| (self.notify)(&Notice::LockHeld),
        };
        let links = replacement
            .run(|bytes| Ok(change(&parse(bytes, Some(vault_id))?)?.map(String::into_bytes)))?;
        if links > 0 {
            (self.notify)(&Notice::HardLinkSplit { links });
        }
        Ok(())
    }
}
