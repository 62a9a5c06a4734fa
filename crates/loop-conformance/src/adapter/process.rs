//! The runner's side of the protocol: an adapter that is another program.

use std::io::{self, BufReader, ErrorKind, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::group::Group;
use super::serve::read_line;
use crate::interrupt::interrupted;
use crate::{Adapter, Hello, Reply};

/// How often to check for an interrupt while waiting for an answer.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// An adapter that is a program, spoken to in JSON Lines on its stdin and stdout.
///
/// After a crash, a hang or garbage, the program is killed with its whole process group, and started
/// again for the next call.
///
/// ```no_run
/// use std::{process::Command, time::Duration};
///
/// use loop_conformance::{Options, Process, Suite};
///
/// let mut node = Command::new("node");
/// node.arg("adapter.mjs");
/// let mut adapter = Process::new(node, Duration::from_secs(5));
/// println!("{}", Suite::embedded()?.run(&mut adapter, &Options::default()));
/// # Ok::<(), loop_conformance::Error>(())
/// ```
#[derive(Debug)]
pub struct Process {
    command: Command,
    timeout: Duration,
    running: Option<Running>,
    last_id: u64,
}

/// Threads do the reading and writing, so that a full or silent pipe cannot stop the runner.
#[derive(Debug)]
struct Running {
    group: Group,
    requests: Option<Sender<String>>,
    lines: Receiver<io::Result<Vec<u8>>>,
}

impl Process {
    /// The program has `timeout` for each answer, and three times as long to open.
    pub fn new(mut command: Command, timeout: Duration) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self { command, timeout, running: None, last_id: 0 }
    }

    fn start(&mut self) -> io::Result<(Running, Hello)> {
        let program = self.command.get_program().display().to_string();
        let mut group = Group::spawn(&mut self.command)
            .map_err(|error| io::Error::other(format!("cannot start `{program}`: {error}")))?;
        let child = &mut group.leader;
        let ((requests, to_send), (received, lines)) =
            (mpsc::channel::<String>(), mpsc::sync_channel(1));
        if let (Some(mut stdin), Some(stdout), Some(mut stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        {
            thread::spawn(move || {
                to_send.iter().try_for_each(|request| stdin.write_all(request.as_bytes()))
            });
            thread::spawn(move || {
                let mut stdout = BufReader::new(stdout);
                std::iter::from_fn(|| read_line(&mut stdout).transpose())
                    .try_for_each(|line| received.send(line))
            });
            // Stderr is copied instead of inherited, so that a stray grandchild cannot hold our
            // stderr open.
            thread::spawn(move || io::copy(&mut stderr, &mut io::stderr()));
        }
        let mut running = Running { group, requests: Some(requests), lines };
        let line = running.next_line(self.timeout.saturating_mul(3))?;
        let hello =
            serde_json::from_slice(&line).map_err(|_| garbage("`{operations, tzdb}`", &line))?;
        Ok((running, hello))
    }
}

impl Adapter for Process {
    fn open(&mut self) -> io::Result<Hello> {
        let (running, hello) = self.start()?;
        self.running = Some(running);
        Ok(hello)
    }

    fn call(&mut self, operation: &str, args: &Value) -> io::Result<Reply> {
        // The process is put back only after a valid reply. Otherwise it is dropped, which kills
        // it.
        let mut running = match self.running.take() {
            Some(running) => running,
            None => self.start()?.0,
        };
        self.last_id += 1;
        let request = json!({"id": self.last_id, "op": operation, "args": args});
        // If the program has exited, the read below reports that.
        let _ = running.requests.as_ref().map(|requests| requests.send(format!("{request}\n")));
        let line = running.next_line(self.timeout)?;
        let reply = Reply::parse(&line, self.last_id).ok_or_else(|| {
            garbage("`{id, result}` or `{id, error}` with the request's id", &line)
        })?;
        self.running = Some(running);
        Ok(reply)
    }
}

/// Closes the program's stdin, and gives it a second to exit before it is killed.
impl Drop for Process {
    fn drop(&mut self) {
        if let Some(running) = &mut self.running {
            running.requests = None;
            let _ = running.lines.recv_timeout(Duration::from_secs(1));
        }
    }
}

impl Running {
    fn next_line(&mut self, timeout: Duration) -> io::Result<Vec<u8>> {
        let start = Instant::now();
        loop {
            match self.lines.recv_timeout(POLL_INTERVAL.min(timeout)) {
                Ok(line) => return line,
                Err(RecvTimeoutError::Timeout) if interrupted() => {
                    return Err(ErrorKind::Interrupted.into());
                }
                Err(RecvTimeoutError::Timeout) if start.elapsed() < timeout => {}
                Err(RecvTimeoutError::Timeout) => {
                    let cause = format!(
                        "the adapter gave no answer in {timeout:?}; does it flush each line?"
                    );
                    return Err(io::Error::new(ErrorKind::TimedOut, cause));
                }
                Err(RecvTimeoutError::Disconnected) => {
                    let cause =
                        format!("the adapter ended without an answer ({})", self.group.end()?);
                    return Err(io::Error::other(cause));
                }
            }
        }
    }
}

fn garbage(wanted: &str, line: &[u8]) -> io::Error {
    let start = String::from_utf8_lossy(&line[..line.len().min(200)]);
    io::Error::other(format!(
        "the adapter wrote garbage, where {wanted} belongs: {}",
        start.trim_end()
    ))
}
