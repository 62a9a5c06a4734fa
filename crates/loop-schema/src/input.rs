//! From bytes to text: size limits, encodings and syntaxes.

mod bundle;
mod syntax;
mod text;

pub use bundle::unbundle;
pub use syntax::{Syntax, is_spelling_of, opens_as_json};
pub use text::{Encoding, Limit, decode, narrow, read_limited, record_text, without_bom};
