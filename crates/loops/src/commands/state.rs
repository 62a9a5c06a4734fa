//! `state`.

use loop_schema::Result;

use crate::args::state::State;
use crate::context::Context;
use crate::input;
use crate::output::Status;

pub(super) fn run(context: &Context, command: State) -> Result<Status> {
    match command {
        State::New { loop_id } => context.output.text(&loop_state::template(&loop_id.parse()?)),
        State::Brief { file, policy } => {
            let (policy, _) = input::policies(policy.as_slice())?;
            context
                .output
                .text(&input::parse(&file, |text| input::state(&file, text)?.brief(&policy))?)
        }
    }
}
