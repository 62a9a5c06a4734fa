//! One function for each command.

mod check;
mod get;
mod list;
mod next;
mod plan;
mod schema;
mod seed;
mod sniff;

use std::str::FromStr;

use loop_schema::{Error, Result};

use crate::args::{self, Command, State};
use crate::context::Context;
use crate::input;
use crate::output::Status;

pub(crate) fn run(command: Command, context: &Context) -> Result<Status> {
    match command {
        Command::List(filters) => list::loops(context, filters),
        Command::Tasks { filters, loop_ref, key } => {
            list::tasks(context, filters, parsed(loop_ref)?, parsed(key)?)
        }
        Command::Get { id } => get::get(context, &id),
        Command::Next(args) => next::next(context, args),
        Command::Agenda { from, to } => plan::agenda(context, from, to),
        Command::Due { catch_up } => plan::due(context, catch_up),
        Command::Propose { loop_id, key, at } => {
            plan::propose(context, &loop_id.parse()?, parsed(key)?, at)
        }
        Command::Wake { loop_id, on, key } => {
            plan::wake(context, &loop_id.parse()?, on, parsed(key)?)
        }
        Command::Impact { loop_id } => plan::impact(context, &loop_id.parse()?),
        Command::Graph { graph_id, format } => {
            let id = graph_id.parse()?;
            context.output.text(&context.view()?.draw_graph(&id, format)?)
        }
        Command::Seed { from } => seed::seed(context, from),
        Command::Check(args) => check::check(context, &args),
        Command::State(State::New { loop_id }) => {
            context.output.text(&loop_state::template(&loop_id.parse()?))
        }
        Command::State(State::Brief { file, policy }) => {
            let policy = input::policy(policy.as_deref())?;
            context
                .output
                .text(&input::parse(&file, |text| input::state(&file, text)?.brief(&policy))?)
        }
        Command::Schema { name, out } => schema::schema(context, name.as_deref(), out.as_deref()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut args::command(), "loops", &mut script);
            context.output.text(&String::from_utf8_lossy(&script))
        }
    }
}

fn parsed<T: FromStr<Err = Error>>(text: Option<String>) -> Result<Option<T>> {
    text.map(|text| text.parse()).transpose()
}
