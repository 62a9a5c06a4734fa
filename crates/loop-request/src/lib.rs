#![doc = include_str!("../README.md")]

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
