//! What the crates of this workspace share with each other.
//!
//! Nothing here is public API: it may change in any release, which is why the crates depend on
//! each other by exact version.

mod bundle;
mod json;
mod macros;
mod place;
mod reader;
#[cfg(feature = "schemars")]
pub mod schema;
pub mod sniff;
mod text;

pub use crate::check::*;
pub use crate::code::Nature;
pub use crate::id::{collate, is_blank};
pub use crate::inert::is_active;
pub use crate::record::fields::*;
pub use crate::timestamp::{Clock, Written, format_local, instant, optional_instant};
pub use bundle::unbundle;
pub use json::*;
pub use place::*;
pub use reader::*;
pub use text::*;

#[cfg(feature = "schemars")]
pub use schemars;
pub use serde;
