//! Checking a store, vault by vault.

use std::ops::Range;
use std::sync::Arc;

use loop_json::{Json, Members, Pointer, Reader};
use loop_schema::check::{BucketKind, Budget, Faults};
use loop_schema::input::Encoding;
use loop_schema::{Code, Finding, RecordKind};

use super::ledger::{Ledger, Origin, Purpose, STORE};
use super::links::check_links;
use super::rows::Rows;
use crate::document::{Document, STRIDE, wrong_type_message};
use loop_files::parallel;

pub(crate) fn check_store(
    document: &Document,
    purpose: Purpose,
    file: Option<&str>,
    has_state: &dyn Fn(&str) -> bool,
    budget: &mut Budget,
) -> Vec<Finding> {
    let mut ledger = Ledger::new(purpose, 1, budget);
    let saved = match document.encoding {
        Encoding::Utf8 => None,
        Encoding::MarkedUtf8 => Some("starts with a byte-order mark"),
        Encoding::Utf16Le | Encoding::Utf16Be => Some("is UTF-16"),
    };
    if let Some(saved) = saved {
        let message = format!(
            "the file {saved}, which Knowtation cannot parse and would overwrite; save it as UTF-8 with no byte-order mark"
        );
        ledger.report(STORE, Code::UnreadableByKnowtation, "", 0, message);
    }
    for (name, vault, [buckets @ .., runs]) in document.entries() {
        if ledger.is_closed() {
            break;
        }
        let at = Pointer::Key(&Pointer::Root("/vaults"), name);
        expect(b'{', "a vault", vault, &at, &mut ledger);
        let pointers = BucketKind::ALL.map(|bucket| Pointer::Key(&at, bucket.name()));
        let mut rows = Vec::new();
        for ((bucket, list), at) in BucketKind::ALL.into_iter().zip(buckets).zip(&pointers) {
            if let Some(list) =
                list.filter(|list| expect(b'[', bucket.name(), *list, at, &mut ledger))
            {
                rows.extend(check_parts(&parts(document, bucket, list, at), &mut ledger));
            }
        }
        check_links(&rows, runs, has_state, &mut ledger);
    }
    ledger.findings(0, &document.text, file.map(Arc::from))
}

/// Whether a part of the store opens with the bracket that its type needs.
fn expect(
    bracket: u8,
    name: &str,
    value: Json<'_>,
    at: &Pointer<'_>,
    ledger: &mut Ledger<'_>,
) -> bool {
    let message = wrong_type_message(bracket, name, value);
    let report =
        |message: &_| ledger.report(STORE, Code::InvalidStore, at, value.span().start, message);
    message.inspect(report).is_none()
}

/// Some neighbouring rows of a bucket, which one thread checks.
struct RowRange<'a> {
    text: &'a str,
    kind: RecordKind,
    bucket: &'a Pointer<'a>,
    first_index: usize,
    bytes: Range<usize>,
}

fn parts<'a>(
    document: &'a Document,
    bucket: BucketKind,
    list: Json<'_>,
    at: &'a Pointer<'a>,
) -> Vec<RowRange<'a>> {
    let strides = document.strides(list).iter().map(|&offset| offset as usize);
    let starts = std::iter::once(list.span().start + 1).chain(strides.clone());
    let ends = strides.chain([list.span().end - 1]);
    let (text, kind) = (&**document.text, bucket.record_kind());
    let part = |(number, (start, end))| RowRange {
        text,
        kind,
        bucket: at,
        first_index: number * STRIDE,
        bytes: start..end,
    };
    starts.zip(ends).enumerate().map(part).collect()
}

/// Each part gets an equal share of the limit on findings. A part that needs more is checked again
/// afterwards, so that the findings never depend on the number of threads.
fn check_parts<'a>(parts: &[RowRange<'a>], ledger: &mut Ledger<'_>) -> Vec<Rows<'a>> {
    let budget = &*ledger.budget;
    let on_share = |part: &RowRange<'a>| {
        let (mut share, mut faults) = (budget.share(parts.len()), Vec::new());
        let rows = part.check(&mut share.paying_for(&mut faults));
        (!share.is_spent()).then_some((rows, faults))
    };
    let attempts = match parts {
        [_] => vec![None],
        _ => parallel::map(parts.iter(), on_share),
    };
    let mut faults = ledger.of(STORE);
    let finish = |(part, attempt): (&RowRange<'a>, Option<(_, Vec<_>)>)| match attempt {
        Some((rows, found)) => {
            found.into_iter().for_each(|fault| faults.push(fault));
            rows
        }
        None => part.check(&mut faults),
    };
    parts.iter().zip(attempts).map(finish).collect()
}

impl<'a> RowRange<'a> {
    fn check(&self, faults: &mut Faults<'_>) -> Rows<'a> {
        let (mut rows, mut members) = (Rows::default(), Members::default());
        let mut offset = self.bytes.start;
        for index in self.first_index.. {
            let rest =
                self.text[offset..self.bytes.end].trim_start_matches([',', ' ', '\n', '\r', '\t']);
            if rest.is_empty() || faults.is_full() {
                break;
            }
            let mut reader = Reader::new(self.text, self.bytes.end - rest.len());
            let is_object = rest.starts_with('{');
            // The text was validated as a whole, so reading a part again cannot fail.
            let Ok(row) = (if is_object { members.read(&mut reader) } else { reader.value() })
            else {
                break;
            };
            let origin = Origin::Row(self.bucket, index);
            rows.add(self.kind, row, is_object.then_some(&members), origin, faults);
            offset = row.span().end;
        }
        rows
    }
}
