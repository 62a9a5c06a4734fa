//! The schemas of the commands for a records folder.

use loop_repo::{RunReport, Status};
use schemars::Schema;

use super::derive::of;

pub(super) fn schemas() -> Vec<(&'static str, Schema)> {
    vec![("run", of::<RunReport>()), ("status", of::<Status>())]
}
