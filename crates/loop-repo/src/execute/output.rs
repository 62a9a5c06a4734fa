//! Passing a command's output on to our own, and to its log.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use same_file::Handle;

use super::system::Drain;
use super::{Log, TICK};

/// After a command has exited, its pipes stay open if it left a process behind. What the command
/// itself wrote is read within this time, and is less than this size.
const LINGER: Duration = Duration::from_secs(1);
const LARGEST_BACKLOG: usize = 4 << 20;

#[derive(Clone, Copy)]
pub(super) enum Stream {
    Out = 0,
    Err = 1,
}

pub(super) struct Output {
    pieces: Receiver<(Stream, Vec<u8>)>,
    /// How many threads are waiting for our own output to take a piece.
    writing: Arc<AtomicUsize>,
    is_closed: bool,
    drains: Vec<Drain>,
}

impl Output {
    /// Sets a command's stdout and stderr. If it is not logged, it writes straight to our own.
    pub(super) fn connect(
        command: &mut Command,
        is_logged: bool,
        keeps_stdout_clear: bool,
    ) -> io::Result<Self> {
        let (sender, pieces) = mpsc::sync_channel(8);
        let mut output =
            Self { pieces, writing: Arc::default(), is_closed: false, drains: Vec::new() };
        let is_one_file =
            || Handle::stdout().is_ok_and(|out| Handle::stderr().is_ok_and(|err| out == err));
        if !is_logged {
            if keeps_stdout_clear {
                command.stdout(io::stderr());
            }
        } else if keeps_stdout_clear || is_one_file() {
            // One pipe keeps the two streams in the order in which they were written.
            let pipe = output.pipe(Stream::Err, &sender)?;
            command.stdout(pipe.try_clone()?).stderr(pipe);
        } else {
            command
                .stdout(output.pipe(Stream::Out, &sender)?)
                .stderr(output.pipe(Stream::Err, &sender)?);
        }
        Ok(output)
    }

    /// Logs the next piece, if one comes within this time.
    pub(super) fn copy_for(&mut self, time: Duration, log: &mut Log<'_>) {
        if self.is_closed {
            return thread::sleep(time / 4);
        }
        self.copy_piece(time, log);
    }

    /// Logs what a command wrote before it ended. If our own output is slow, as with a pager, this
    /// waits for it, unless it `must_hurry`.
    pub(super) fn finish(mut self, log: &mut Log<'_>, must_hurry: impl Fn() -> bool) {
        let (mut waited, mut copied) = (Duration::ZERO, 0);
        while !self.is_closed && waited < LINGER && copied < LARGEST_BACKLOG {
            let start = Instant::now();
            copied += self.copy_piece(TICK, log);
            if self.writing.load(SeqCst) == 0 || must_hurry() {
                waited += start.elapsed().min(TICK);
            }
        }
        log.flush();
    }

    /// Returns the size of the piece.
    fn copy_piece(&mut self, longest: Duration, log: &mut Log<'_>) -> usize {
        match self.pieces.recv_timeout(longest) {
            Ok((stream, piece)) => {
                log.push(stream, &piece);
                piece.len()
            }
            Err(cause) => {
                self.is_closed = cause == RecvTimeoutError::Disconnected;
                0
            }
        }
    }

    fn pipe(
        &mut self,
        stream: Stream,
        pieces: &SyncSender<(Stream, Vec<u8>)>,
    ) -> io::Result<PipeWriter> {
        let (reader, writer) = io::pipe()?;
        self.drains.push(Drain::new(&reader)?);
        let (pieces, writing) = (pieces.clone(), self.writing.clone());
        // A thread of its own, so that a slow reader of our output cannot delay the time limit.
        thread::Builder::new().spawn(move || pass_on(reader, stream, &pieces, &writing))?;
        Ok(writer)
    }
}

fn pass_on(
    mut pipe: PipeReader,
    stream: Stream,
    pieces: &SyncSender<(Stream, Vec<u8>)>,
    writing: &AtomicUsize,
) {
    let mut buffer = vec![0; 1 << 16];
    loop {
        let piece = match pipe.read(&mut buffer) {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => return,
            Ok(length) => &buffer[..length],
        };
        if pieces.send((stream, piece.into())).is_err() {
            return;
        }
        writing.fetch_add(1, SeqCst);
        // If nobody reads our output, the command goes on, and its log is still kept.
        let _ = match stream {
            Stream::Out => io::stdout().write_all(piece).and_then(|()| io::stdout().flush()),
            Stream::Err => io::stderr().write_all(piece),
        };
        writing.fetch_sub(1, SeqCst);
    }
}
