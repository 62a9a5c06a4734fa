//! A records folder.

use std::fs;
use std::path::{Path, PathBuf};

use loop_gate::layout::FOLDER_NAME;
use loop_schema::{Code, Error, LoopId, RecordKind, Result, StoredLoop};
use loop_store::STORE_FILE;

use crate::journal::{Journal, Unsettled};
use crate::read::Listing;
use crate::write::invalid;

/// A directory of loop, graph, task and state records, one to a file. Each method reads the files
/// that it needs when it is called.
#[derive(Debug, Clone)]
pub struct Folder {
    pub(crate) root: PathBuf,
    pub(crate) journal: Journal,
}

/// A folder and its journal, at one moment.
pub(crate) struct Snapshot<'a> {
    pub(crate) listing: Listing,
    pub(crate) journal: &'a Journal,
    /// The unsettled attempts of all loops.
    pub(crate) attempts: Vec<Unsettled>,
}

impl Folder {
    /// The nearest `.loops` directory in `start` or above it. One that was removed counts too, if
    /// the journal can restore it.
    pub fn find(start: &Path) -> Option<PathBuf> {
        let mut places = start.ancestors().map(|directory| directory.join(FOLDER_NAME));
        // A dangling link is found too, so that it is reported and not passed over.
        let found = places.clone().find(|path| path.is_dir() || path.is_symlink());
        found.or_else(|| places.find(|path| Journal::of(path).remembers_files()))
    }

    /// Whether a directory seems to hold loop records. It looks at the first few files only.
    pub fn is_at(directory: &Path) -> bool {
        let entries =
            walkdir::WalkDir::new(directory).max_depth(3).into_iter().flatten().take(1000);
        let mut files = entries.filter(|it| it.path().extension().is_some_and(|end| end == "json"));
        files.any(|file| {
            crate::read::Record::elsewhere(file.path())
                .is_some_and(|it| it.kind == RecordKind::Loop)
        })
    }

    /// Opens a folder.
    ///
    /// # Errors
    /// [`Code::UnknownDataDir`] if there is no such directory, [`Code::IoError`] if it cannot be
    /// listed, and [`Code::BadRequest`] if it holds a Knowtation store in place of records.
    pub fn open(root: impl Into<PathBuf>) -> Result<Self> {
        let root = root.into();
        let journal = Journal::of(&root);
        if root.is_dir() || root.is_symlink() {
            fs::read_dir(&root).map_err(|error| Error::io("read", &error).in_file(&root))?;
        } else if !journal.remembers_files() {
            let message =
                "no such records folder; check the path, or create a loop with `loops new --save`";
            return Err(Error::new(Code::UnknownDataDir, "records", message).in_file(root));
        }
        if root.join(STORE_FILE).exists() && Listing::read(&root).loop_ids().is_empty() {
            let message = "this is a Knowtation store; read it with --data-dir, and change it with `loops propose`";
            return Err(Error::new(Code::BadRequest, "records", message).in_file(root));
        }
        Ok(Self { root, journal })
    }

    /// A loop's record, or `None` if the folder has no such loop.
    ///
    /// # Errors
    /// If its file is damaged, or there are two.
    pub fn get(&self, id: &LoopId) -> Result<Option<StoredLoop>> {
        let listing = Listing::read(&self.root);
        let parse = |_| serde_json::from_str(&listing.require_loop(id)?.text).map_err(invalid);
        listing.loop_file(id)?.map(parse).transpose()
    }

    /// The caller holds the journal's lock, if there is a journal.
    pub(crate) fn snapshot(&self) -> Snapshot<'_> {
        let (listing, journal) = (Listing::read(&self.root), &self.journal);
        Snapshot { listing, journal, attempts: journal.all_unsettled() }
    }
}

impl Snapshot<'_> {
    pub(crate) fn relative(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.listing.root).unwrap_or(path).into()
    }
}
