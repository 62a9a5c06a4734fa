#![doc = include_str!("../README.md")]

pub mod gate;
#[doc(hidden)]
pub mod input;
