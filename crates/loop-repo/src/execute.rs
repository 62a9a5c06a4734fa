//! Step 3 of a run: starting a command, waiting for it, and passing signals on to it.

use std::io;
use std::process::Command;

use crate::Ending;
#[cfg(unix)]
use rustix::process::{Pid, Signal, kill_process};
#[cfg(unix)]
use signal_hook::consts::{SIGCHLD, SIGINT, SIGTERM, SIGXFSZ};

/// While it exists, SIGINT and SIGTERM do not end this process.
#[derive(Debug)]
pub struct Supervisor {
    #[cfg(unix)]
    signals: signal_hook::iterator::Signals,
}

#[cfg(unix)]
impl Supervisor {
    /// Starts to catch the signals.
    pub fn new() -> io::Result<Self> {
        // With SIGXFSZ caught, a limit on file sizes is an ordinary write error.
        let signals = signal_hook::iterator::Signals::new([SIGCHLD, SIGINT, SIGTERM, SIGXFSZ])?;
        Ok(Self { signals })
    }

    /// Runs a command to its end.
    pub fn run(&mut self, command: &mut Command) -> io::Result<Ending> {
        if self.signals.pending().any(|number| stop_signal(number).is_some()) {
            return Ok(Ending::Interrupted(None));
        }
        let (mut child, mut is_interrupted) = (command.spawn()?, false);
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            // The child is not reaped until `try_wait`, so its id cannot be another process's.
            for signal in self.signals.wait().filter_map(stop_signal) {
                is_interrupted = true;
                let _ = kill_process(Pid::from_child(&child), signal);
            }
        };
        is_interrupted |= self.signals.pending().any(|number| stop_signal(number).is_some());
        Ok(match status.code() {
            Some(code) if !is_interrupted => Ending::Exited(code),
            code => Ending::Interrupted(code),
        })
    }
}

#[cfg(unix)]
fn stop_signal(number: i32) -> Option<Signal> {
    [Signal::INT, Signal::TERM].into_iter().find(|signal| signal.as_raw() == number)
}

#[cfg(not(unix))]
impl Supervisor {
    /// Starts to catch the signals.
    pub fn new() -> io::Result<Self> {
        Ok(Self {})
    }

    /// Runs a command to its end.
    pub fn run(&mut self, command: &mut Command) -> io::Result<Ending> {
        Ok(command.status()?.code().map_or(Ending::Interrupted(None), Ending::Exited))
    }
}
