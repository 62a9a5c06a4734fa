//! From bytes to a text of a known kind: size limits, encodings and what a file is meant to be.

mod bundle;
pub mod sniff;
mod text;

pub use bundle::unbundle;
pub use text::{Encoding, Limit, Mark, decode, narrow, read_limited, record_text};
