//! Passing over the rows of a bucket, which threads share if it is long.
//!
//! Only reading up to a row tells for sure where it starts. So a thread starts at a guess: the next
//! text that opens as the row at hand does. Its work counts only if the thread before it arrives
//! at that very byte, so a wrong guess costs time and never changes a result.

use loop_json::{Reader, Result};
use loop_schema::input::narrow;

use crate::bucket::Bucket;
use crate::parallel;
use crate::span::Span;

/// How many rows lie between two offsets that are noted for sharing a bucket between threads.
pub(crate) const STRIDE: usize = 1024;

/// About how many bytes a thread reads at a time.
const PART: usize = 512 << 10;

/// The end of a bucket is not known beforehand, and this bounds what is read past it in vain.
const MOST_PARTS: usize = 16;

/// Rows that follow each other.
struct Stretch {
    rows: Option<Bucket>,
    starts: Vec<u32>,
    /// Where the last one ends.
    end: usize,
    /// Where the one after it starts, if there is one.
    next: Option<usize>,
}

/// Passes the value that the reader stands before, and indexes its rows if given `rows`.
pub(super) fn read_bucket(
    reader: &mut Reader<'_>,
    mut rows: Option<&mut Bucket>,
    strides: &mut Vec<u32>,
) -> Result<Span> {
    rows.iter_mut().for_each(|rows| **rows = rows.emptied());
    let (is_list, start) = (reader.peek() == Some(b'['), reader.offset());
    let (mut count, mut may_share) = (0, true);
    let mut note = |offset: u32| {
        strides.extend((count > 0 && count % STRIDE == 0).then_some(offset));
        count += 1;
    };
    let some_rows = |reader: &mut Reader<'_>| {
        // As much is read ahead as the bucket has had so far.
        let parts = ((reader.offset() - start) / PART).min(MOST_PARTS);
        if may_share && parts > 1 {
            let stretches = read_ahead(reader, rows.as_deref(), parts);
            may_share = stretches.len() > 1;
            if let Some(last) = stretches.last() {
                *reader = reader.moved_to(last.end);
                for stretch in stretches {
                    stretch.starts.into_iter().for_each(&mut note);
                    rows.iter_mut().zip(stretch.rows).for_each(|(rows, more)| rows.append(more));
                }
                return Ok(());
            }
        }
        note(narrow(reader.offset()));
        read_row(reader, rows.as_deref_mut())
    };
    let value = if is_list { reader.array(some_rows)? } else { reader.value()? };
    rows.into_iter().for_each(|rows| rows.span = Some(Span::of(value)));
    Ok(Span::of(value))
}

/// The stretches that follow on from the row that the reader stands before, without a gap.
fn read_ahead(reader: &Reader<'_>, like: Option<&Bucket>, parts: usize) -> Vec<Stretch> {
    let (here, text) = (reader.offset(), reader.rest());
    let colon = text.iter().take(128).position(|&byte| byte == b':');
    let Some(opening) = colon.map(|colon| &text[..=colon]).filter(|_| parallel::threads() > 1)
    else {
        return Vec::new();
    };
    let guess = |part: usize| {
        let mut windows = text.get(part * PART..)?.windows(opening.len()).take(PART);
        let found = windows.position(|window| window[0] == opening[0] && window == opening)?;
        Some(here + part * PART + found)
    };
    let starts: Vec<_> = (0..parts).map_while(guess).collect();
    let stretches = parallel::map(starts.iter().enumerate(), |(index, &start)| {
        let until = starts.get(index + 1).copied().unwrap_or(start + PART);
        read_stretch(reader.moved_to(start), until, like.map(Bucket::emptied))
    });

    let mut next = Some(here);
    let follows = |(start, stretch): (usize, Stretch)| {
        let follows = std::mem::replace(&mut next, stretch.next) == Some(start);
        (follows && !stretch.starts.is_empty()).then_some(stretch)
    };
    starts.into_iter().zip(stretches).map_while(follows).collect()
}

/// It stops before a row that does not parse, so that the plain read reports that.
fn read_stretch(mut reader: Reader<'_>, until: usize, rows: Option<Bucket>) -> Stretch {
    let mut stretch = Stretch { rows, starts: Vec::new(), end: 0, next: Some(reader.offset()) };
    while let Some(start) = stretch.next.filter(|&start| start < until) {
        if read_row(&mut reader, stretch.rows.as_mut()).is_err() {
            stretch.next = None;
            break;
        }
        stretch.starts.push(narrow(start));
        stretch.end = reader.offset();
        stretch.next = reader.pass_comma();
    }
    stretch
}

fn read_row(reader: &mut Reader<'_>, rows: Option<&mut Bucket>) -> Result<()> {
    match rows {
        Some(rows) => rows.read_row(reader),
        None => reader.value().map(drop),
    }
}
