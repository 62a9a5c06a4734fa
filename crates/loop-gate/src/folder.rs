//! Reading a records folder. A file's path decides whether it is a record, and every file is
//! searched for restricted content.

use std::collections::HashSet;
use std::path::Path;

use loop_files::parallel;
use loop_json::{Json, Members};
use loop_schema::input::{Limit, Syntax, decode, read_limited};
use loop_schema::{Code, Error, Finding, RecordKind, Result};
use loop_state::{LogScanner, Policy};
use loop_store::STORE_FILE;
use loop_store::internal::kind_of;

use crate::files::{Files, Reading, State, real};
use crate::input::{self, FileKind};
use crate::job::Job;
use crate::layout::{Place, tagged_kind};
use crate::listing::{Source, all_files};

/// What a file of a records folder turned out to hold.
enum Held {
    /// A loop, a graph or a task, and the restricted content in it.
    Record {
        text: String,
        is_in_place: bool,
        leaks: Vec<Finding>,
    },
    State {
        state: Box<State>,
        is_in_place: bool,
    },
    /// A loop's job or prompt.
    Known,
    /// A record belongs at its path, and it is not one.
    Damage(Error),
    Ignored,
}

impl Files {
    /// Adds the records of a records folder. With a policy, it also adds every other file as one to
    /// search. Without one, it reads only the loops and their state records.
    pub(crate) fn add_records_folder(&mut self, root: &Path, reading: Reading<'_>) {
        let place_of = |path: &Path| Place::of(path.strip_prefix(root).unwrap_or(path));
        let mut sources = Vec::new();
        for listed in all_files(root, true, self.stage.as_mut(), reading.note) {
            match listed {
                Ok(source) => sources.push(source),
                // An editor's lock file is a dangling link, and an agent may leave a socket.
                Err(error)
                    if error.file().is_some_and(|path| has_no_content(path, &place_of(path))) =>
                {
                    (reading.note)(&format!("ignored {error}"));
                }
                Err(error) => self.found.push(Err(error)),
            }
        }
        let policy = reading.policy;
        let held = parallel::map(sources.iter(), |it| hold(it, &place_of(&it.path), policy));

        let in_place = InPlace::of(&held);
        let mut records = Vec::new();
        for (source, mut held) in sources.into_iter().zip(held) {
            if let Held::Record { leaks, .. } = &mut held
                && !leaks.is_empty()
            {
                self.found.push(Ok(std::mem::take(leaks)));
            }
            match held {
                Held::Record { text, is_in_place, .. }
                    if is_in_place || !in_place.has_record(&text) =>
                {
                    records.push((source.path.to_string_lossy().into_owned(), text));
                }
                Held::Record { .. } => reading.ignore(&source.path, COPY),
                Held::State { state, is_in_place }
                    if is_in_place || !in_place.has_state(&state) =>
                {
                    self.states.extend(self.seen.insert(state.real.clone()).then_some(*state));
                }
                Held::State { .. } => {
                    reading.ignore(&source.path, COPY);
                    self.searched.push(source);
                }
                Held::Known => self.searched.push(source),
                Held::Damage(error) => {
                    self.searched.extend((error.code() != Code::IoError).then_some(source));
                    self.found.push(match error.code() {
                        Code::InvalidRecord | Code::InvalidJob => Ok(vec![Finding::from(&error)]),
                        _ => Err(error),
                    });
                }
                Held::Ignored if source.path == root.join(STORE_FILE) => {
                    self.add_file(source.path.clone(), true, &mut records, reading.note);
                    self.searched.push(source);
                }
                Held::Ignored => {
                    if reading.policy.is_some() && !self.seen.contains(&real(&source.path)) {
                        reading.ignore(
                            &source.path,
                            "it is not a record, and is only searched for restricted content",
                        );
                    }
                    self.searched.push(source);
                }
            }
        }
        self.records.push(records);
    }
}

const COPY: &str = "it is a copy of a record that is in its usual place";

/// Whether a path that could not be listed hides neither a record nor text to search. A dangling
/// link that is not hidden may have led to a loop's directory.
fn has_no_content(path: &Path, place: &Place) -> bool {
    let is_special = match path.metadata() {
        Ok(found) => !found.is_file() && !found.is_dir(),
        Err(_) => path.is_symlink() && input::file_name(path).starts_with('.'),
    };
    is_special && matches!(place, Place::Elsewhere(_) | Place::Ignored)
}

fn hold(source: &Source, place: &Place, policy: Option<&Policy>) -> Held {
    let path = &*source.path;
    let text = || Ok(decode(read_limited(source.clone().open()?, 0, Limit::Record)?)?.0);
    let held = match place {
        Place::Job(_) if policy.is_some() => {
            text().and_then(|text| Job::parse_at(path, &text)).map(|_| Held::Known)
        }
        Place::Job(_) | Place::Prompt(_) => Ok(Held::Known),
        Place::Ignored => Ok(Held::Ignored),
        Place::Run(_) | Place::Imported(RecordKind::Task) if policy.is_none() => Ok(Held::Ignored),
        Place::State(_) => text().and_then(|text| state(path, text, true)),
        Place::Loop(_) | Place::Run(_) | Place::Imported(_) => {
            text().and_then(|text| record(path, text, place, policy))
        }
        Place::Elsewhere(syntax) => Ok(text()
            .and_then(|text| match FileKind::of(&input::file_name(path), &text) {
                FileKind::State => state(path, text, false),
                _ if *syntax == Syntax::Json => record(path, text, place, policy),
                _ => Ok(Held::Ignored),
            })
            .unwrap_or(Held::Ignored)),
    };
    held.unwrap_or_else(|error| Held::Damage(error.in_file(path)))
}

fn state(path: &Path, text: String, is_in_place: bool) -> Result<Held> {
    let record = input::state(path, &text)?;
    let state = Box::new(State::new(path.into(), text, &record));
    Ok(if is_in_place || state.loop_id.is_some() {
        Held::State { state, is_in_place }
    } else {
        Held::Ignored
    })
}

fn record(path: &Path, mut text: String, place: &Place, policy: Option<&Policy>) -> Result<Held> {
    text.shrink_to_fit();
    let members = Json::parse(&text)?.members().unwrap_or_default();
    let is = |field, id: &str| members.get(field).is_some_and(|value| value.is(id));
    let is_in_place = match (place, kind_of(&members)) {
        (Place::Loop(id), Some(RecordKind::Loop)) => is("loop_id", id.as_str()),
        (Place::Run(id), Some(RecordKind::Task)) => is("loop_ref", id.as_str()),
        (Place::Imported(_), Some(kind)) => {
            let is_run = members.get("loop_ref").is_some_and(|it| !it.is_null());
            !is_run && is(kind.id_field(), input::file_name(path).trim_end_matches(".json"))
        }
        (Place::Elsewhere(_), _) if tagged_kind(&members).is_some() => false,
        _ => {
            let message = "a record belongs here, but this is not one; restore or remove the file";
            return Err(Error::new(Code::InvalidRecord, "record", message));
        }
    };
    let leaks = policy.map(|policy| leaks_in(path, &text, &members, policy)).unwrap_or_default();
    Ok(Held::Record { text, is_in_place, leaks })
}

/// The restricted content in a loop, a graph or a task.
pub(crate) fn leaks_in(
    path: &Path,
    text: &str,
    members: &Members<'_>,
    policy: &Policy,
) -> Vec<Finding> {
    let mut scanner = LogScanner::new(policy);
    let mut leaks = scanner.push(&without_generated_id(text, members));
    leaks.extend(scanner.finish());
    if leaks.is_empty() { leaks } else { input::in_file(leaks, path) }
}

/// The text with spaces in place of the id that `run` gave a task. That id is made of the loop's id,
/// the key and a hash, and for a loop such as `loop_rnd_review` it looks like a service's token.
fn without_generated_id(text: &str, members: &Members<'_>) -> String {
    let is_hash = |end: &str| end.len() == 16 && end.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_generated =
        |id: &Json<'_>| id.text().trim_matches('"').rsplit('_').next().is_some_and(is_hash);
    let mut text = text.to_owned();
    if let Some(id) = members.get("task_id").filter(is_generated) {
        text.replace_range(id.span(), &" ".repeat(id.span().len()));
    }
    text
}

/// The records that are in their usual places, and so win over their copies.
#[derive(Default)]
struct InPlace {
    /// The ids of records, and the loops and keys of runs.
    records: HashSet<String>,
    states: HashSet<String>,
}

impl InPlace {
    fn of(files: &[Held]) -> Self {
        let may_have_copy =
            files.iter().any(|it| matches!(it, Held::Record { is_in_place: false, .. }));
        let mut in_place = Self::default();
        for held in files {
            match held {
                Held::Record { text, is_in_place: true, .. } if may_have_copy => {
                    in_place.records.extend(identities(text))
                }
                Held::State { state, is_in_place: true } => {
                    in_place.states.extend(state.loop_id.clone())
                }
                Held::Record { .. }
                | Held::State { .. }
                | Held::Known
                | Held::Damage(_)
                | Held::Ignored => {}
            }
        }
        in_place
    }

    fn has_record(&self, text: &str) -> bool {
        identities(text).any(|identity| self.records.contains(&identity))
    }

    fn has_state(&self, state: &State) -> bool {
        state.loop_id.as_ref().is_some_and(|id| self.states.contains(id))
    }
}

fn identities(text: &str) -> impl Iterator<Item = String> {
    let members: Members<'_> = Json::parse(text).ok().and_then(Json::members).unwrap_or_default();
    let id = kind_of(&members).and_then(|kind| members.string(kind.id_field()));
    let run = members.string("loop_ref").zip(members.string("occurrence_key"));
    id.map(String::from).into_iter().chain(run.map(|(id, key)| format!("{id} {key}")))
}
