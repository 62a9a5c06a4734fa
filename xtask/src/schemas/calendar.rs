//! The schemas of calendars.

use schemars::Schema;

use super::derive::of;

pub(super) fn schemas() -> Vec<(&'static str, Schema)> {
    vec![("import", of::<loop_ical::Import>())]
}
