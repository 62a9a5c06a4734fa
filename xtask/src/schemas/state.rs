//! The schemas of loop state.

use loop_state::{Document, Policy};
use schemars::Schema;

use super::derive::of;

pub(super) fn schemas() -> Vec<(&'static str, Schema)> {
    vec![("loop-state", of::<Document>()), ("loop-state-policy", of::<Policy>())]
}
