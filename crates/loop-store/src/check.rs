//! The checker of stores and record files: every problem, with its place.

mod bindings;
mod draft;
mod files;
mod ids;
mod instances;
mod ledger;
mod links;
mod noted;
mod rows;
mod times;
mod vaults;
mod wakes;

pub use draft::{CreateKind, CreateProposal, Posture};
pub(crate) use files::{Checked, check_each};
pub use files::{check_folder_within, check_records, check_records_within, kind_of};
pub(crate) use ledger::Purpose;
pub(crate) use vaults::check_store;
