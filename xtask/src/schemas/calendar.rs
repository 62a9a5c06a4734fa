//! The schemas of calendars.

use schemars::Schema;

pub(super) fn schemas() -> Vec<(&'static str, Schema)> {
    vec![]
}
