//! The open store.

mod checking;
mod memory;
mod seeding;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use loop_schema::input::{Encoding, Limit, decode};
use loop_schema::wire::is_blank;
use loop_schema::{Code, Error, Result};

use crate::conventions::Conventions;
use crate::document::{Document, EMPTY_STORE};
use crate::seed::Notice;
use crate::{Scopes, View};
use loop_files::{Version, create_folder, dangling_link};

/// The name of the store's file in its data directory.
pub const STORE_FILE: &str = "hub_flow_store.json";

/// The vault that Knowtation uses by default.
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
pub struct Store {
    source: Backing,
    notify: fn(&Notice),
    conventions: Arc<Conventions>,
}

#[derive(Debug)]
enum Backing {
    File(PathBuf, Mutex<Option<Arc<Reading>>>),
    Memory(Mutex<Arc<Document>>),
}

/// What the file held when it was last read.
#[derive(Debug)]
struct Reading {
    document: Arc<Document>,
    version: Version,
}

impl Store {
    /// The store in a data directory. Its file is read on first use, and a missing one is empty.
    ///
    /// ```
    /// # use loop_store::{Code, Store};
    /// assert_eq!(Store::open("no/such/folder").unwrap_err().code(), Code::UnknownDataDir);
    /// ```
    ///
    /// # Errors
    /// [`Code::UnknownDataDir`] if there is no such directory, and [`Code::IoError`] if it is
    /// inaccessible, for example behind a dangling link.
    pub fn open(data_dir: impl AsRef<Path>) -> Result<Self> {
        let data_dir = data_dir.as_ref();
        let message = match fs::metadata(data_dir) {
            Ok(found) if found.is_dir() => {
                return Ok(Self::of(Backing::File(data_dir.join(STORE_FILE), Mutex::default())));
            }
            Ok(_) => format!("this is a file; name the directory that holds {STORE_FILE}"),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                return Err(Error::io("read", &error).in_file(data_dir));
            }
            Err(_) => {
                dangling_link(data_dir).map_or(Ok(()), Err)?;
                "no such data directory; check the path, or seed it to create it".into()
            }
        };
        Err(Error::new(Code::UnknownDataDir, "data_dir", message).in_file(data_dir))
    }

    /// Like [`open`](Self::open), and creates the directory if it is missing.
    ///
    /// ```
    /// # let temporary = tempfile::tempdir()?;
    /// let folder = temporary.path().join("data");
    /// loop_store::Store::create(&folder)?;
    /// assert!(folder.is_dir());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::IoError`] if the directory cannot be created.
    pub fn create(data_dir: impl AsRef<Path>) -> Result<Self> {
        let data_dir = data_dir.as_ref();
        dangling_link(data_dir).map_or(Ok(()), Err)?;
        create_folder(data_dir)
            .map_err(|error| Error::io("create the folder", &error).in_file(data_dir))?;
        Self::open(data_dir)
    }

    /// The vault as it is now, as a caller with these scopes sees it. It never writes, and a vault
    /// that the store lacks is empty.
    ///
    /// ```
    /// # use loop_store::{LoopFilter, Scopes, Store};
    /// let view = Store::starter()?.view("default", Scopes::of_role("editor"))?;
    /// assert_eq!(view.list_task_loops(&LoopFilter::default())?.loops.len(), 6);
    /// # Ok::<(), loop_store::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::IoError`], [`Code::ParseError`], [`Code::InvalidStore`] or [`Code::LimitExceeded`]
    /// if the file cannot be read, and [`Code::BadRequest`] for a blank `vault_id`.
    pub fn view(&self, vault_id: &str, scopes: Scopes) -> Result<View> {
        let document = self.document(Some(non_blank(vault_id)?))?;
        let mut view =
            View::new(&document, vault_id, scopes).map_err(|error| self.in_file(error))?;
        view.conventions = Arc::clone(&self.conventions);
        Ok(view)
    }

    /// The names of the vaults, sorted.
    ///
    /// ```
    /// assert_eq!(loop_store::Store::starter()?.vault_ids()?, ["default"]);
    /// # Ok::<(), loop_store::Error>(())
    /// ```
    ///
    /// # Errors
    /// The errors of [`view`](Self::view), if the file cannot be read.
    pub fn vault_ids(&self) -> Result<Vec<String>> {
        Ok(self.document(None)?.entries().map(|(name, ..)| name.into()).collect())
    }

    /// Fails unless the vault exists or is the default one. Call it before
    /// [`view_or_seed`](Self::view_or_seed), so that a mistyped name creates nothing.
    ///
    /// ```
    /// # use loop_store::{Code, Store};
    /// let refusal = Store::starter()?.require_vault("defualt").unwrap_err();
    /// assert_eq!(refusal.code(), Code::UnknownVault);
    /// # Ok::<(), loop_store::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::UnknownVault`], and the errors of [`view`](Self::view).
    pub fn require_vault(&self, vault_id: &str) -> Result<()> {
        if non_blank(vault_id)? == DEFAULT_VAULT
            || self.document(Some(vault_id))?.entry(vault_id).is_some()
        {
            return Ok(());
        }
        let message =
            format!("the store has no vault `{vault_id}`; check the name, or seed it to create it");
        Err(Error::new(Code::UnknownVault, "vault", message))
    }

    fn of(source: Backing) -> Self {
        Self { source, notify: |_| {}, conventions: Arc::default() }
    }

    fn path(&self) -> Option<&Path> {
        match &self.source {
            Backing::File(path, _) => Some(path),
            Backing::Memory(_) => None,
        }
    }

    fn document(&self, wanted: Option<&str>) -> Result<Arc<Document>> {
        let (path, latest) = match &self.source {
            Backing::File(path, latest) => (path, latest),
            Backing::Memory(document) => return Ok(Arc::clone(&lock(document))),
        };
        let is_current = |reading: &Arc<Reading>| reading.version.is_current(path);
        // The `stat` happens outside the lock, so that readers do not queue for it.
        let known = lock(latest).clone();
        if let Some(reading) = known.filter(is_current) {
            return Ok(Arc::clone(&reading.document));
        }
        let mut latest = lock(latest);
        // Another thread may have reread the file meanwhile.
        let reading = match latest.take().filter(is_current) {
            Some(reading) => reading,
            None => {
                let (version, bytes) = Version::read(path, Limit::Store)?;
                let document = parse(bytes, wanted).map_err(|error| error.in_file(path))?;
                Arc::new(Reading { document: document.into(), version })
            }
        };
        Ok(Arc::clone(&latest.insert(reading).document))
    }

    fn in_file(&self, error: Error) -> Error {
        self.path().into_iter().fold(error, Error::in_file)
    }
}

/// A missing file is an empty store.
fn parse(bytes: Option<Vec<u8>>, wanted: Option<&str>) -> Result<Document> {
    let (text, encoding) =
        bytes.map_or_else(|| Ok((EMPTY_STORE.into(), Encoding::Utf8)), decode)?;
    Document::parse(text, encoding, wanted)
}

fn non_blank(vault_id: &str) -> Result<&str> {
    if is_blank(vault_id) {
        return Err(Error::new(Code::BadRequest, "vault", "the vault's name must not be blank"));
    }
    Ok(vault_id)
}

/// Each guarded value is replaced whole, so it is consistent even after a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
