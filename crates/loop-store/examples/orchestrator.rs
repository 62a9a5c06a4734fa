//! One pass of an orchestrator: what is due, whom that wakes, and how long to sleep.
//!
//! `cargo run -p loop-store --example orchestrator [DATA_DIR]`

use std::error::Error;
use std::time::SystemTime;

use chrono::{DateTime, Utc};
use loop_store::loop_schema::{MaterializeProposal, Trigger};
use loop_store::{CatchUp, DEFAULT_VAULT, Scopes, Store};

fn main() -> Result<(), Box<dyn Error>> {
    let store = std::env::args_os().nth(1).map_or_else(Store::starter, Store::open)?;
    let now = DateTime::<Utc>::from(SystemTime::now());
    // One view serves the whole pass, so all of its answers come from one version of the file.
    let view = store.view(DEFAULT_VAULT, Scopes::of_role("viewer"))?;

    let answer = view.due(now, CatchUp::Latest);
    for skipped in &answer.skipped {
        eprintln!("skipping {}: {} ({})", skipped.loop_id, skipped.code, skipped.detail);
    }
    if answer.left_out > 0 {
        eprintln!("{} damaged rows may hide work; check the store", answer.left_out);
    }
    let mut passes: Vec<_> = answer.due.into_iter().flat_map(|due| due.proposals).collect();

    // A manual loop is never due: it runs when somebody asks for it.
    match view.propose(&"loop_school_trip".parse()?, Some(&"2026-W40".parse()?), None, now) {
        Ok(proposal) => passes.push(proposal),
        Err(refusal) => eprintln!("no school trip: {refusal}"),
    }

    for pass in &passes {
        send(pass)?;
        // The agent would run here. Its outcome picks the trigger.
        for target in
            view.wake(&pass.loop_id, Trigger::OnPass, Some(&pass.occurrence_key), now)?.wake
        {
            println!("wake {} ({})", target.loop_id, target.boundary_policy);
            target.proposal.iter().try_for_each(send)?;
        }
    }

    match answer.next_wake_at {
        Some(next) => println!("sleep until {next}"),
        None => println!("nothing is scheduled"),
    }
    Ok(())
}

/// Stands in for the request to Knowtation, which alone may create the instance.
fn send(proposal: &MaterializeProposal) -> serde_json::Result<()> {
    println!("propose {}", serde_json::to_string(proposal)?);
    Ok(())
}
