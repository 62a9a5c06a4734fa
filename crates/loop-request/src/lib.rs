#![doc = include_str!("../README.md")]
#![warn(
    clippy::cast_possible_truncation,
    clippy::cast_possible_wrap,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss
)]

mod arguments;
mod calendar;
mod caller;
mod macros;
mod read;
mod record;
mod request;
mod schedule;
mod state;
mod store;
mod values;

pub use arguments::Arguments;
pub use calendar::CalendarRequest;
pub use caller::Caller;
pub use loop_schema::{Error, Result};
pub use read::ReadRequest;
pub use record::RecordRequest;
pub use request::Request;
pub use schedule::ScheduleRequest;
pub use state::StateRequest;
pub use store::{StoreRequest, store_of};
