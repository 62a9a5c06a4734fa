//! Processes on Unix. A command and all that it starts form one process group.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, PipeReader};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;

use command_fds::CommandFdExt;
use nix::errno::Errno;
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::{Pid, geteuid, getpgrp};
use serde::{Deserialize, Serialize};

use super::terminal::Loan;
pub(super) use super::terminal::has_terminal;
use super::{GRACE, Stop, wait_until};

pub(super) struct Group {
    child: Child,
    id: Pid,
    terminal: Option<Loan>,
}

/// A command, as another process can find it again after ours was killed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Process {
    id: i32,
    group: i32,
    /// Where these ids are valid.
    machine: String,
    /// Linux's start time, which tells the command from a later process with the same id.
    started: Option<String>,
}

impl Group {
    pub(super) fn spawn(mut command: Command, has_terminal: bool) -> io::Result<Self> {
        let terminal = has_terminal.then(Loan::new).transpose()?;
        let existing = terminal.as_ref().map(Loan::group);
        let child = command.process_group(existing.map_or(0, Pid::as_raw)).spawn()?;
        Ok(Self { id: existing.unwrap_or(pid(&child)), child, terminal })
    }

    pub(super) fn process(&self) -> Process {
        let id = pid(&self.child).as_raw();
        let started = Stat::of(id).map(|stat| stat.started);
        Process { id, group: self.id.as_raw(), machine: machine(), started }
    }

    /// The status of the command itself, whatever it has left behind.
    pub(super) fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.try_wait()
    }

    pub(super) fn stop_from_terminal(&mut self) -> Option<Stop> {
        self.terminal.as_mut()?.was_interrupted().then_some(Stop::AlreadyTold)
    }

    pub(super) fn tell_to_stop(&mut self, stop: Stop) {
        match stop {
            Stop::Signal(number) => {
                tell(self.id, Signal::try_from(number).unwrap_or(Signal::SIGTERM))
            }
            Stop::Deadline | Stop::Died => tell(self.id, Signal::SIGTERM),
            Stop::AlreadyTold => {}
        }
    }

    pub(super) fn is_gone(&mut self) -> bool {
        // These two calls reap our own children, which would otherwise count as members.
        self.stop_from_terminal();
        !matches!(self.try_wait(), Ok(None)) && is_empty(self.id)
    }

    pub(super) fn kill(&mut self) {
        let _ = killpg(self.id, Signal::SIGKILL);
        // The command may have left its group.
        let _ = self.child.kill();
    }
}

impl Process {
    /// `None` if this system cannot tell.
    pub(crate) fn is_alive(&self) -> Option<bool> {
        if self.machine != machine() {
            return None;
        }
        if kill(Pid::from_raw(self.id), None) == Err(Errno::ESRCH) {
            return Some(false);
        }
        let stat = Stat::of(self.id)?;
        Some(!stat.is_zombie && Some(stat.started) == self.started)
    }

    /// Whether the present process is in the command's group.
    pub(crate) fn is_our_group(&self) -> bool {
        getpgrp().as_raw() == self.group && self.machine == machine()
    }

    /// Ends what is left of the group of a command that has ended.
    pub(crate) fn end_survivors(&self) {
        // A new process with the group's id would be the leader of somebody else's group.
        if Stat::of(self.group).is_none_or(|leader| leader.is_zombie) {
            self.end();
        }
    }

    /// Ends the group of a command that is known to be alive.
    pub(crate) fn end(&self) {
        // The ids 0 and 1 would address our own group, or every process.
        if self.machine != machine() || self.group <= 1 {
            return;
        }
        let group = Pid::from_raw(self.group);
        tell(group, Signal::SIGTERM);
        if !wait_until(GRACE, || is_empty(group), &mut thread::sleep) {
            let _ = killpg(group, Signal::SIGKILL);
            wait_until(GRACE, || is_empty(group), &mut thread::sleep);
        }
    }
}

/// Keeps a pipe open for reading after we have stopped reading it, or have been killed. Without a
/// reader, a process that still writes to the pipe would die of SIGPIPE.
pub(super) struct Drain(Option<Child>);

impl Drain {
    pub(super) fn new(pipe: &PipeReader) -> io::Result<Self> {
        // The shell waits until we close its stdin. The pipe is passed as its stdout.
        let mut drain = shell("read -r _; exec cat <&1 >/dev/null");
        drain.stdin(Stdio::piped()).stdout(pipe.try_clone()?).stderr(Stdio::null());
        Ok(Self(drain.current_dir("/").process_group(0).spawn().ok()))
    }
}

impl Drop for Drain {
    fn drop(&mut self) {
        if let Some(mut drain) = self.0.take() {
            let _ = thread::Builder::new().spawn(move || drain.wait());
        }
    }
}

/// The stop signals that are not ignored. Safe Rust cannot ask the system for that. But a shell
/// inherits what is ignored, and may not trap such a signal.
pub(super) fn stop_signals() -> Vec<i32> {
    let script =
        r#"for name in INT TERM HUP QUIT; do trap "echo $name" $name; kill -s $name $$; done"#;
    let trapped = shell(script).output().ok().filter(|output| output.status.success());
    let trapped = trapped.map(|output| String::from_utf8_lossy(&output.stdout).into_owned());
    let signals = [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGQUIT].into_iter();
    let is_trapped = |signal: &Signal| {
        trapped.as_ref().is_none_or(|it| it.contains(&signal.as_str()["SIG".len()..]))
    };
    signals.filter(is_trapped).map(|signal| signal as i32).collect()
}

pub(crate) fn shell(script: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", script]);
    shell
}

/// A command for a program. `exec` looks it up, with the command's own directory and `PATH`.
pub(crate) fn program(name: &OsStr, _directory: Option<&Path>, _path: Option<&OsStr>) -> Command {
    Command::new(name)
}

/// Lets this one command inherit a lock.
pub(crate) fn inherit_lock(command: &mut Command, lock: &File) -> io::Result<()> {
    // Shell scripts use the descriptors up to 9 for themselves, so ours goes above them.
    command.preserved_fds(vec![rustix::io::fcntl_dupfd_cloexec(lock, 10)?]);
    Ok(())
}

/// Whether a file belongs to us or to root.
pub(crate) fn is_trusted(file: &Metadata) -> bool {
    file.uid() == 0 || file.uid() == geteuid().as_raw()
}

pub(super) fn pid(child: &Child) -> Pid {
    Pid::from_raw(child.id().cast_signed())
}

fn tell(group: Pid, signal: Signal) {
    let _ = killpg(group, signal);
    // A process that is suspended acts on no signal until it continues.
    let _ = killpg(group, Signal::SIGCONT);
}

/// Whether no process of a group is running. In a container, nothing may reap the ones that ended.
fn is_empty(group: Pid) -> bool {
    if killpg(group, None).is_err() {
        return true;
    }
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let stats = entries.filter_map(|entry| Stat::of(entry.file_name().to_str()?.parse().ok()?));
    let members: Vec<_> = stats.filter(|stat| stat.group == group.as_raw()).collect();
    !members.is_empty() && members.iter().all(|member| member.is_zombie)
}

/// The host, and on Linux also the boot and the container.
fn machine() -> String {
    let host = nix::unistd::gethostname().unwrap_or_default();
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    let namespace = fs::read_link("/proc/self/ns/pid").unwrap_or_default();
    format!("{} {} {}", host.display(), boot.trim(), namespace.display())
}

/// What Linux says about a process.
struct Stat {
    is_zombie: bool,
    group: i32,
    started: String,
}

impl Stat {
    fn of(id: i32) -> Option<Self> {
        let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
        // The fields follow the program's name, which is in brackets and may hold anything.
        let stat = String::from_utf8_lossy(&stat);
        let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
        let (group, started) = (fields.get(2)?.parse().ok()?, fields.get(19)?.to_string());
        Some(Self { is_zombie: fields[0] == "Z", group, started })
    }
}
