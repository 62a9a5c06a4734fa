//! How values are spelled, for the wire types of the other crates.

mod macros;
#[cfg(feature = "schemars")]
pub mod schema;

#[cfg(feature = "schemars")]
pub use schemars;
pub use serde;

pub use crate::code::Nature;
pub use crate::id::{collate, is_blank};
pub use crate::inert::{is_active, opens_command};
pub use crate::timestamp::{Clock, Written, format_local, instant, optional_instant};
