#![doc = include_str!("../README.md")]
#![warn(
    clippy::cast_possible_truncation,
    clippy::cast_possible_wrap,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss
)]

mod cursor;
mod error;
mod json;
mod pointer;
mod reader;

pub use cursor::Cursor;
pub use error::{Cause, MAX_NESTING, Result, SyntaxError};
pub use json::{Json, Members, RAW_VALUE};
pub use pointer::{Pointer, offsets_of};
pub use reader::Reader;
