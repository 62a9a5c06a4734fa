//! The schemas of calendars.

use schemars::Schema;

use super::of;

pub(super) fn schemas() -> Vec<(&'static str, Schema)> {
    vec![("import", of::<loop_ical::Import>())]
}
