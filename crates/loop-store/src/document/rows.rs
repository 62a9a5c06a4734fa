//! Reading the rows of a bucket, on several threads if the bucket is long.
//!
//! The only sure way to find where a row starts is to read everything before it. So each thread
//! starts at a guess: the next place where the text begins as the current row does. A thread's work
//! is used only if the previous thread ends at exactly that byte. A wrong guess therefore costs
//! time, but never changes the result.

use loop_json::{Reader, Result};
use loop_schema::input::narrow;

use crate::bucket::Bucket;
use crate::span::Span;
use loop_files::parallel;

/// The offset of one row in this many is recorded, so that a bucket can be divided between threads.
pub(crate) const STRIDE: usize = 1024;

/// About how many bytes a thread reads at a time.
const PART: usize = 512 << 10;

/// The most parts to read ahead at once. The end of a bucket is not known in advance, so this
/// limits the work that is wasted past it.
const MOST_PARTS: usize = 16;

/// Consecutive rows, which one thread has read.
struct Stretch {
    rows: Option<Bucket>,
    starts: Vec<u32>,
    /// Where the last one ends.
    end: usize,
    /// Where the one after it starts, if there is one.
    next: Option<usize>,
}

/// Reads the bucket at the reader's position, and indexes its rows if given `rows`.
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
        // Read ahead by as many bytes as have been read from this bucket so far.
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

/// Reads up to `parts` stretches in parallel, and returns those that continue from the reader's
/// position without a gap.
fn read_ahead(reader: &Reader<'_>, like: Option<&Bucket>, parts: usize) -> Vec<Stretch> {
    let (here, text) = (reader.offset(), reader.rest());
    let colon = text.iter().take(128).position(|&byte| byte == b':');
    let Some(opening) = colon.map(|colon| &text[..=colon]) else {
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

/// Stops before a row that does not parse, so that the sequential read reports the error.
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
