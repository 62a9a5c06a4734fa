#![doc = include_str!("../README.md")]

mod access;
mod open;
pub mod parallel;
mod replace;
mod version;
mod walk;

pub use access::{create_folder, inherit_owner};
pub use loop_schema::input::Limit;
pub use open::{dangling_link, open, real_path};
pub use replace::{Failure, Replacement, rewrite, write};
pub use version::{Version, read_bytes, read_text};
pub use walk::{files_under, files_where};
