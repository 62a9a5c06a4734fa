//! `state`.

mod edit;
mod list;

use std::path::Path;
use std::str::FromStr;

use loop_schema::{Code, Error, Result};
use loop_state::{Document, Policy, Summary, first_record, template};
use serde::Serialize;

use crate::args::state::{Policies, State};
use crate::context::Context;
use crate::input;
use crate::output::{Status, note};

pub(super) fn run(context: &Context, command: State) -> Result<Status> {
    match command {
        State::New { loop_id, goal, next } => new(context, &loop_id, goal.zip(next)),
        State::Brief { file, policies } => brief(context, &file, &policy(&policies)?),
        State::List { dir, max_age, policies } => {
            list::list(context, &dir, max_age, &policy(&policies)?)
        }
        State::Edit(edit) => edit::edit(context, &edit),
    }
}

fn new(context: &Context, loop_id: &str, filled: Option<(String, String)>) -> Result<Status> {
    #[derive(Serialize)]
    struct Answer<'a> {
        text: &'a str,
        #[serde(flatten)]
        summary: Summary,
    }

    let loop_id = loop_id.parse()?;
    let record = match filled {
        Some((goal, next)) => first_record(
            &loop_id,
            &given(&goal, "--goal", Code::InvalidState)?,
            &given(&next, "--next", Code::MissingNextAction)?,
        )?,
        None => Document::parse(&template(&loop_id))?,
    };
    let answer = Answer { text: record.as_str(), summary: record.summary(&Policy::default()) };
    context.output.answer(&answer, |out| out.write_all(answer.text.as_bytes()))
}

fn brief(context: &Context, file: &Path, policy: &Policy) -> Result<Status> {
    let briefing = input::parse(file, |text| input::state(file, text)?.briefing(policy))?;
    context.output.answer(&briefing, |out| out.write_all(briefing.text.as_bytes()))
}

fn policy(policies: &Policies) -> Result<Policy> {
    let (policy, warnings) = input::policies(&policies.files)?;
    warnings.iter().for_each(note);
    Ok(policy)
}

/// Parses an argument. An error has the code that `check` would give the same text in a record.
fn given<T: FromStr<Err = Error>>(text: &str, name: &str, code: Code) -> Result<T> {
    let detail = name.trim_start_matches('-').to_lowercase();
    text.parse()
        .map_err(|error: Error| Error::new(code, detail, format!("{name}: {}", error.message())))
}
