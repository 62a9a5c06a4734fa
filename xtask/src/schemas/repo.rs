//! The schemas of a job, and of the commands for a records folder.

use loop_repo::{Job, Pruned, Restored, RunAllReport, RunReport, Status};
use schemars::Schema;

use super::derive::of;

pub(super) fn schemas() -> Vec<(&'static str, Schema)> {
    vec![
        ("job", of::<Job>()),
        ("prune", of::<Pruned>()),
        ("restore", of::<Restored>()),
        ("run", of::<RunReport>()),
        ("run-all", of::<RunAllReport>()),
        ("status", of::<Status>()),
    ]
}
