//! Files: finding them, reading one whole version, and replacing it. Nothing here knows JSON.

mod access;
mod open;
mod replace;
mod version;
mod walk;

pub use access::create_folder;
pub(crate) use open::dangling_link;
pub(crate) use replace::{Failure, Replacement};
pub use replace::{rewrite, write};
pub(crate) use version::Version;
pub use version::{read_bytes, read_text};
pub use walk::{files_under, files_where};
