#![doc = include_str!("../README.md")]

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
