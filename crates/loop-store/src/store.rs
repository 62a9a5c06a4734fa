//! The open store.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use loop_schema::internal::{Encoding, Limit, decode, is_blank};
use loop_schema::{Code, Error, Result};

use crate::document::{Document, EMPTY_STORE};
use crate::file::Version;
use crate::seed::{Failure, seed_file};
use crate::{Scopes, SeedReport, Seeded, Seeds, View};

/// The name of the store's file in its data folder.
pub const STORE_FILE: &str = "hub_flow_store.json";

/// The vault that Knowtation uses unless it is told another.
pub const DEFAULT_VAULT: &str = "default";

/// An open store, which rereads its file only when that has changed.
///
/// It is `Send + Sync`. Keep one, and take a [`View`] for each request or pass.
///
/// ```
/// use loop_store::{Scopes, Seeds, Store};
///
/// # let temporary = tempfile::tempdir()?;
/// # let folder = temporary.path();
/// let store = Store::open(folder)?;
/// assert_eq!(store.seed("default", &Seeds::starter())?.seeded, 8);
///
/// let view = store.view("default", Scopes::default())?;
/// let graph = view.get_orchestrator_graph(&"graph_school_trip".parse()?)?.graph;
/// assert_eq!(graph.nodes.len(), 5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Store(Source);

#[derive(Debug)]
enum Source {
    File(PathBuf, Mutex<Option<Arc<Version>>>),
    Memory(Mutex<Arc<Document>>),
}

impl Store {
    /// The store in a data folder. Its file is read on first use, and a missing one is empty.
    ///
    /// # Errors
    /// [`Code::UnknownDataDir`] if there is no such folder.
    pub fn open(data_dir: impl AsRef<Path>) -> Result<Self> {
        let data_dir = data_dir.as_ref();
        let message = match fs::metadata(data_dir) {
            Ok(found) if found.is_dir() => {
                return Ok(Self(Source::File(data_dir.join(STORE_FILE), Mutex::default())));
            }
            Ok(_) => format!("this is a file; name the folder that holds {STORE_FILE}"),
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
                return Err(Error::io("read", &error).in_file(data_dir));
            }
            Err(_) => "no such data folder; check the path, or seed it to create it".into(),
        };
        Err(Error::new(Code::UnknownDataDir, "data_dir", message).in_file(data_dir))
    }

    /// Like [`open`](Self::open), and creates the folder if it is missing.
    ///
    /// # Errors
    /// [`Code::IoError`] if the folder cannot be created.
    pub fn create(data_dir: impl AsRef<Path>) -> Result<Self> {
        let data_dir = data_dir.as_ref();
        if !data_dir.exists() {
            fs::create_dir_all(data_dir)
                .map_err(|error| Error::io("create the folder", &error).in_file(data_dir))?;
        }
        Self::open(data_dir)
    }

    /// A store in memory, from the bytes of a store file. Seeding it touches no file.
    ///
    /// # Errors
    /// [`Code::ParseError`], [`Code::InvalidStore`] or [`Code::LimitExceeded`], with the place.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let bytes = bytes.into();
        Limit::Store.admit(bytes.len() as u64)?;
        let (text, encoding) = decode(bytes)?;
        Self::from_text(text, encoding)
    }

    /// A store in memory, with the starter set in the default vault.
    ///
    /// # Errors
    /// None, unless the starter set that was embedded in this build is damaged.
    pub fn starter() -> Result<Self> {
        let store = Self::from_bytes(EMPTY_STORE)?;
        store.seed(DEFAULT_VAULT, &Seeds::starter()).map(|_| store)
    }

    /// The vault as it is now, as a caller with these scopes sees it. It never writes, and a vault
    /// that the store lacks is empty.
    ///
    /// # Errors
    /// [`Code::IoError`], [`Code::ParseError`], [`Code::InvalidStore`] or [`Code::LimitExceeded`]
    /// if the file cannot be read, and [`Code::BadRequest`] for a blank `vault_id`.
    pub fn view(&self, vault_id: &str, scopes: Scopes) -> Result<View> {
        let document = self.document(Some(named(vault_id)?))?;
        View::new(&document, vault_id, scopes).map_err(|error| self.place(error))
    }

    /// Like [`view`](Self::view), but a vault with no loops first gets the starter set: in the
    /// file, or in this view alone if the folder is not writable.
    ///
    /// # Errors
    /// Those of `view`, and [`Code::IoError`] if the write fails for another reason.
    pub fn view_or_seed(&self, vault_id: &str, scopes: Scopes) -> Result<View> {
        let view = self.view(vault_id, scopes)?;
        if view.vault.has_loops() {
            return Ok(view);
        }
        let starter = Seeds::starter();
        match self.write(vault_id, &starter) {
            Ok(added) => {
                Ok(self.view(vault_id, scopes)?.after((added > 0).then_some(Seeded::Store)))
            }
            Err(Failure::Unwritable(_)) => {
                let stored = self.document(Some(vault_id))?;
                let seeded =
                    starter.add_to(&stored, vault_id).map_err(|error| self.place(error))?;
                let document = seeded.as_ref().map_or(&*stored, |(document, _)| document);
                Ok(View::new(document, vault_id, scopes)?.after(Some(Seeded::View)))
            }
            Err(Failure::Other(error)) => Err(error),
        }
    }

    /// Adds the records that the vault lacks, and creates the vault if it must. Everything that
    /// the file held stays, byte for byte, and a file to which nothing is added is not written.
    ///
    /// # Errors
    /// Those of [`view`](Self::view), and [`Code::IoError`] if the file cannot be replaced. A file
    /// that does not parse is never overwritten.
    pub fn seed(&self, vault_id: &str, seeds: &Seeds) -> Result<SeedReport> {
        match self.write(named(vault_id)?, seeds) {
            Ok(added) => Ok(seeds.report(added)),
            Err(Failure::Unwritable(error) | Failure::Other(error)) => Err(error),
        }
    }

    /// Fails unless the vault exists or is the default one. Call it before
    /// [`view_or_seed`](Self::view_or_seed), so that a mistyped name creates nothing.
    ///
    /// # Errors
    /// [`Code::UnknownVault`], and those of [`view`](Self::view).
    pub fn require_vault(&self, vault_id: &str) -> Result<()> {
        if named(vault_id)? == DEFAULT_VAULT
            || self.document(Some(vault_id))?.entry(vault_id).is_some()
        {
            return Ok(());
        }
        let message =
            format!("the store has no vault `{vault_id}`; check the name, or seed it to create it");
        Err(Error::new(Code::UnknownVault, "vault", message))
    }

    #[doc(hidden)]
    pub fn from_text(text: String, encoding: Encoding) -> Result<Self> {
        Ok(Self(Source::Memory(Arc::new(Document::parse(text, encoding, None)?).into())))
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        match &self.0 {
            Source::File(path, _) => Some(path),
            Source::Memory(_) => None,
        }
    }

    pub(crate) fn document(&self, wanted: Option<&str>) -> Result<Arc<Document>> {
        let (path, latest) = match &self.0 {
            Source::File(path, latest) => (path, latest),
            Source::Memory(document) => return Ok(Arc::clone(&lock(document))),
        };
        // The `stat` happens outside the lock, so that readers do not queue for it.
        let known = lock(latest).clone();
        if let Some(version) = known.filter(|version| version.is_current(path)) {
            return Ok(Arc::clone(&version.document));
        }
        let mut latest = lock(latest);
        // Another thread may have reread the file meanwhile.
        let version = match latest.take().filter(|version| version.is_current(path)) {
            Some(version) => version,
            None => Arc::new(Version::read(path, wanted)?),
        };
        Ok(Arc::clone(&latest.insert(version).document))
    }

    fn write(&self, vault_id: &str, seeds: &Seeds) -> Result<usize, Failure> {
        match &self.0 {
            Source::File(path, _) => seed_file(path, vault_id, seeds, |_| Ok(())),
            Source::Memory(document) => {
                let mut document = lock(document);
                let Some((seeded, added)) = seeds.add_to(&document, vault_id)? else {
                    return Ok(0);
                };
                *document = Arc::new(seeded);
                Ok(added)
            }
        }
    }

    fn place(&self, error: Error) -> Error {
        self.path().into_iter().fold(error, Error::in_file)
    }
}

fn named(vault_id: &str) -> Result<&str> {
    if is_blank(vault_id) {
        return Err(Error::new(Code::BadRequest, "vault", "the vault's name must not be blank"));
    }
    Ok(vault_id)
}

/// Each guarded value is replaced whole, so it is sound even after a panic.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
