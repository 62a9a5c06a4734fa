//! The checker of stores and record files: every fault, with its place.

mod links;
mod proposed;
mod rows;
mod schedule;

use std::sync::Arc;

use loop_schema::internal::{
    Encoding, Fault, Json, MOST_FAULTS, Members, Pointer, Reader, locate, record_text,
};
use loop_schema::{Code, Finding, RecordKind, Result};

use crate::Store;
use crate::document::{BUCKETS, misfit};
pub use proposed::Posture;
use rows::{Place, Rows};

impl Store {
    /// Every fault of the store, in the order of the file. It covers all vaults and scopes, so show
    /// its findings to the store's owner alone. It writes nothing.
    ///
    /// ```
    /// # use loop_store::{Code, Store};
    /// let store = Store::from_bytes(r#"{"vaults": {"default": {"tasks": [7]}}}"#)?;
    /// let findings = store.check()?;
    /// assert_eq!(findings[0].code, Code::InvalidRecord);
    /// assert_eq!(findings[0].path, "/vaults/default/tasks/0");
    /// # Ok::<(), loop_store::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`Store::view`], if the file cannot be read as a store at all.
    pub fn check(&self) -> Result<Vec<Finding>> {
        self.check_with_states(|_| true)
    }

    /// Like [`check`](Self::check), with a [`Code::MissingState`] for each recurring loop whose id
    /// `has_state` does not know. A loop recurs if it is active, and is not `manual` or has two
    /// instances.
    ///
    /// # Errors
    /// Those of `check`.
    pub fn check_with_states(&self, has_state: impl Fn(&str) -> bool) -> Result<Vec<Finding>> {
        let document = self.document(None)?;
        let mut faults = [Vec::new()];
        let saved = match document.encoding {
            Encoding::Utf8 => None,
            Encoding::MarkedUtf8 => Some("starts with a byte-order mark"),
            Encoding::Utf16 => Some("is UTF-16"),
        };
        faults[0].extend(saved.map(|saved| {
            let message = format!("the file {saved}, which Knowtation cannot parse and would overwrite; save it as UTF-8 with no mark");
            Fault::new(Code::UnreadableByKnowtation, "", 0, message)
        }));
        for (name, vault, parts) in document.entries() {
            let at = Pointer::Key(&Pointer::Root("/vaults"), name);
            check_vault(&document.text, vault, parts, &at, &has_state, &mut faults);
        }
        let [faults] = faults;
        Ok(named(
            locate(&document.text, faults),
            self.path().map(|path| path.to_string_lossy()).as_deref(),
        ))
    }
}

/// Every fault of some loops, graphs and tasks, given as file names with their JSON texts.
///
/// They are also checked against each other, as for repeated ids. A reference to a record that is
/// not among them is no fault, since the store may hold it. A text that does not parse is a finding.
pub fn check_records<'a>(texts: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<Finding> {
    check_each(texts).into_iter().flat_map(|(_, findings)| findings).collect()
}

/// The type of a record, by its `schema`, or else by its fields.
pub fn kind_of(members: &Members<'_>) -> Option<RecordKind> {
    let kinds = [RecordKind::Task, RecordKind::Graph, RecordKind::Loop];
    let schema = members.string("schema").unwrap_or_default();
    let named = kinds.into_iter().find(|kind| kind.schema().eq_ignore_ascii_case(schema.trim()));
    named.or_else(|| kinds.into_iter().find(|kind| members.get(kind.id_field()).is_some()))
}

/// For each text, its JSON if it parses, and its findings.
pub(crate) fn check_each<'a>(
    texts: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Vec<(Option<Json<'a>>, Vec<Finding>)> {
    let files: Vec<_> = texts.into_iter().map(|(name, text)| (name, parse_record(text))).collect();
    let mut faults: Vec<_> = files.iter().map(|_| Vec::new()).collect();
    let mut rows = Rows::default();
    for (file, (_, parsed)) in files.iter().enumerate() {
        let Ok((_, json)) = *parsed else { continue };
        let members = json.members();
        match members.as_ref().and_then(kind_of) {
            Some(kind) => rows.add(kind, json, members.as_ref(), Place::File(file), &mut faults),
            None => {
                let message = "this is no loop, graph or task; a record is one object, whose `schema` names its type";
                faults[file].push(Fault::new(Code::InvalidRecord, "", json.span().start, message));
            }
        }
    }
    rows.check_links(false, &mut faults);

    let finish = |((name, parsed), faults): ((_, Result<_>), _)| match parsed {
        Ok((text, json)) => (Some(json), named(locate(text, faults), Some(name))),
        Err(error) => (None, vec![Finding::from(&error.in_file(name))]),
    };
    files.into_iter().zip(faults).map(finish).collect()
}

fn check_vault(
    text: &str,
    vault: Json<'_>,
    [buckets @ .., runs]: [Option<Json<'_>>; 4],
    at: &Pointer<'_>,
    has_state: &impl Fn(&str) -> bool,
    faults: &mut [Vec<Fault>; 1],
) {
    let misshapen = |bracket, name, value: Json<'_>, at: &Pointer<'_>| {
        misfit(bracket, name, value)
            .map(|message| Fault::new(Code::InvalidStore, at, value.span().start, message))
    };
    faults[0].extend(misshapen(b'{', "a vault", vault, at));
    let pointers = BUCKETS.map(|(name, _)| Pointer::Key(at, name));
    let mut rows = Rows::default();

    for (((name, kind), bucket), at) in BUCKETS.into_iter().zip(buckets).zip(&pointers) {
        let Some(bucket) = bucket else { continue };
        faults[0].extend(misshapen(b'[', name, bucket, at));
        each_row(text, bucket, |index, row, members| {
            if faults[0].len() <= MOST_FAULTS {
                rows.add(kind, row, members, Place::Row(at, index), faults);
            }
        });
    }
    if let Some(runs) = runs {
        each_row(text, runs, |_, _, members| members.into_iter().for_each(|run| rows.add_run(run)));
    }
    if faults[0].len() <= MOST_FAULTS {
        rows.check_links(true, faults);
        rows.check_states(has_state, faults);
    }
}

/// Visits the items of a list one at a time, with their members if they are objects.
fn each_row<'a>(
    text: &'a str,
    list: Json<'_>,
    mut visit: impl FnMut(usize, Json<'a>, Option<&Members<'a>>),
) {
    if list.first() != b'[' {
        return;
    }
    let (mut index, mut members) = (0, Members::default());
    // The text was validated as a whole, so reading a part again cannot fail.
    let _ = Reader::new(text, list.span().start).array(|reader| {
        match reader.peek() {
            Some(b'{') => visit(index, members.read(reader)?, Some(&members)),
            _ => visit(index, reader.value()?, None),
        }
        index += 1;
        Ok(())
    });
}

fn parse_record(text: &str) -> Result<(&str, Json<'_>)> {
    let text = record_text(text)?;
    Ok((text, Json::parse(text)?))
}

fn named(mut findings: Vec<Finding>, file: Option<&str>) -> Vec<Finding> {
    let file = file.map(Arc::from);
    findings.iter_mut().for_each(|finding| finding.file.clone_from(&file));
    findings
}
