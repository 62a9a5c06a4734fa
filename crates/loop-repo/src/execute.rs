//! Step 3 of a run: running one command, with a deadline and a log.

mod log;
mod mask;
mod output;
mod signals;
#[cfg_attr(unix, path = "execute/unix.rs")]
#[cfg_attr(windows, path = "execute/windows.rs")]
mod system;
#[cfg(unix)]
mod terminal;

use std::io;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

pub(crate) use log::Log;
use output::Output;
pub use signals::StopSignals;
use system::Group;
pub(crate) use system::{Process, inherit_lock, is_trusted, program, shell};

/// How long a command has between being told to stop and being killed. GitHub's runner gives us
/// ten seconds in all, and the gate needs some of them.
const GRACE: Duration = Duration::from_secs(5);

/// How often to look whether a command has ended.
const TICK: Duration = Duration::from_millis(10);

/// How the command of a run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It exited with this status.
    Exited(i32),
    /// A signal ended it, or the run was told to stop. It may still have exited with a status.
    Interrupted(Option<i32>),
    /// It ran past its time limit. It may still have exited with a status.
    TimedOut(Option<i32>),
    /// It could not be started.
    NotStarted,
}

/// How to run a command.
pub(crate) struct ExecuteOptions<'a> {
    pub(crate) limit: Option<Duration>,
    pub(crate) signals: &'a StopSignals,
    /// Whether the command gets our terminal, if we have one. Its output is then not logged.
    pub(crate) may_use_terminal: bool,
    /// Whether its stdout goes to our stderr.
    pub(crate) keeps_stdout_clear: bool,
}

/// Why a command is told to stop.
#[derive(Clone, Copy)]
enum Stop {
    Deadline,
    /// We got this signal, and pass it on.
    Signal(i32),
    /// The group has had a signal from the terminal, and needs no second one.
    #[cfg_attr(windows, expect(dead_code, reason = "a console sends its signals to us too"))]
    AlreadyTold,
    /// Something else killed the command, which may have left its children running.
    Died,
}

/// Runs a command in its own process group, and calls `started` once that exists.
pub(crate) fn execute(
    mut command: Command,
    options: &ExecuteOptions<'_>,
    log: &mut Log<'_>,
    started: impl FnOnce(Process),
) -> io::Result<Ending> {
    if options.signals.take().is_some() {
        return Ok(Ending::Interrupted(None));
    }
    let has_terminal = options.may_use_terminal && system::has_terminal();
    let mut output = Output::connect(&mut command, !has_terminal, options.keeps_stdout_clear)?;
    let mut group = Group::spawn(command, has_terminal)?;
    started(group.process());

    let deadline = options.limit.and_then(|limit| Instant::now().checked_add(limit));
    let ordered_stop = || {
        let is_overdue = deadline.is_some_and(|deadline| deadline <= Instant::now());
        options.signals.take().map(Stop::Signal).or(is_overdue.then_some(Stop::Deadline))
    };
    let (mut status, stop) = loop {
        let status = group.try_wait()?;
        let stop = group.stop_from_terminal().or_else(ordered_stop);
        match (status, stop) {
            (None, None) => output.copy_for(TICK, log),
            (Some(status), None) if status.code().is_none() => {
                break (Some(status), Some(Stop::Died));
            }
            ended => break ended,
        }
    };
    if let Some(stop) = stop {
        status = end(&mut group, stop, &mut |time| output.copy_for(time, log))?;
    }
    drop(group);
    output.finish(log, || {
        stop.is_some()
            || options.signals.is_pending()
            || deadline.is_some_and(|it| it <= Instant::now())
    });

    let code = status.and_then(|status| status.code());
    Ok(match (stop, code) {
        (None, Some(code)) => Ending::Exited(code),
        (Some(Stop::Deadline), code) => Ending::TimedOut(code),
        (Some(Stop::Signal(_) | Stop::AlreadyTold | Stop::Died) | None, code) => {
            Ending::Interrupted(code)
        }
    })
}

/// Tells a whole group to stop, and kills what is left of it after the grace period.
fn end(
    group: &mut Group,
    stop: Stop,
    pause: &mut dyn FnMut(Duration),
) -> io::Result<Option<ExitStatus>> {
    group.tell_to_stop(stop);
    if !wait_until(GRACE, || group.is_gone(), pause) {
        group.kill();
        // A process that is stuck in the kernel cannot be killed, and must not hold up the gate.
        wait_until(Duration::from_secs(1), || group.is_gone(), pause);
    }
    group.try_wait()
}

/// Returns whether the condition came true in time.
fn wait_until(
    longest: Duration,
    mut condition: impl FnMut() -> bool,
    pause: &mut dyn FnMut(Duration),
) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() >= longest {
            return false;
        }
        pause(TICK);
    }
    true
}
