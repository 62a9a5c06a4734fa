//! The WebAssembly side of the npm package. It moves values across the boundary, and holds no rule.
//!
//! For any other target, this crate is empty.

#![cfg_attr(not(target_family = "wasm"), allow(missing_docs))]
#![cfg(target_family = "wasm")]
#![allow(
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    reason = "JavaScript's times are whole numbers below 2^53, and an infinite bound should saturate"
)]

#[cfg(feature = "calendar")]
pub mod calendar;
#[cfg(feature = "cache")]
pub mod heap;
#[cfg(feature = "recurrence")]
pub mod recurrence;
#[cfg(feature = "requests")]
mod refusal;
#[cfg(feature = "schedule")]
pub mod schedule;
#[cfg(feature = "state")]
pub mod state;
#[cfg(feature = "store")]
pub mod store;

#[cfg(feature = "requests")]
pub use refusal::Refusal;
