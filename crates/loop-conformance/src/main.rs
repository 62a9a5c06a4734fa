//! The `loop-conformance` command.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use clap::{CommandFactory, Parser};
use loop_conformance::{
    Error, Level, Options, Process, Reference, Result, SIGNAL, Suite, Tier, serve,
};
use loop_schema::inert;
use loop_schema::input::Limit;
use signal_hook::consts::{SIGINT, SIGTERM};

const EXAMPLES: &str = "Examples:
  loop-conformance run
  loop-conformance run --level spec --junit report.xml -- loop-conformance adapter
  loop-conformance export cases

Exit status: 0 the run passed; 1 a case failed, or none passed; 2 usage; 3 a file cannot be read
or written.";

/// Test an implementation of the task-loop specifications
#[derive(Parser)]
#[command(name = "loop-conformance", version, after_help = EXAMPLES)]
enum Task {
    /// Run the cases against a command, or else against this workspace's crates
    #[command(after_help = EXAMPLES)]
    Run(RunArgs),
    /// Speak the protocol on stdin and stdout, for this workspace's crates
    Adapter,
    /// Write every case to a directory, as JSON
    Export {
        /// The directory
        dir: PathBuf,
    },
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(clap::Args)]
struct RunArgs {
    /// spec: only what the specifications require; contract: also what this project decided
    #[arg(long, default_value = "contract")]
    level: Level,
    /// Only these tiers: unit, integration, e2e, stress, data-integrity, performance, security
    #[arg(long, value_delimiter = ',')]
    tier: Vec<Tier>,
    /// Only the cases whose id holds this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Case ids, one a line, that are known to fail; the run fails if one of them passes
    #[arg(long, value_name = "FILE")]
    known_failures: Option<PathBuf>,
    /// Fail a performance case whose 95th percentile is longer
    #[arg(long, value_name = "N", value_parser = milliseconds)]
    budget_ms: Option<Duration>,
    /// How long the command has for each answer; it has three times as long to start
    #[arg(long, value_name = "N", default_value = "5000", value_parser = milliseconds)]
    timeout_ms: Duration,
    /// Also write the result as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// The adapter, with its arguments
    #[arg(last = true)]
    command: Vec<OsString>,
}

fn main() -> ExitCode {
    let task = Task::parse();
    let json = matches!(task, Task::Run(RunArgs { json: true, .. }));
    let passed = match task {
        Task::Run(args) => run(args),
        Task::Adapter => ignore_broken_pipe(
            serve(&mut Reference, io::stdin().lock(), io::stdout().lock()),
            "speak the protocol",
        )
        .map(|()| true),
        Task::Export { dir } => {
            Suite::embedded().and_then(|suite| suite.export(dir)).map(|()| true)
        }
        Task::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Task::command(), "loop-conformance", &mut script);
            print(&String::from_utf8_lossy(&script)).map(|()| true)
        }
    };
    match passed {
        Ok(passed) => u8::from(!passed).into(),
        Err(error) => {
            let _ = match json {
                true => writeln!(io::stdout(), "{}", serde_json::json!(error)),
                false => {
                    writeln!(io::stderr(), "error[{}]: {}", error.code(), inert(&error.to_string()))
                }
            };
            3.into()
        }
    }
}

fn run(args: RunArgs) -> Result<bool> {
    let suite = Suite::embedded()?;
    let mut options = Options::default();
    (options.level, options.tiers, options.filter, options.budget) =
        (args.level, args.tier, args.filter, args.budget_ms);
    if let Some(path) = &args.known_failures {
        let (text, _) = loop_files::read_text(path, Limit::Record)?;
        let ids = text.lines().filter_map(|line| line.split('#').next()).map(str::trim);
        options.known_failures = ids.filter(|id| !id.is_empty()).map(String::from).collect();
    }
    for id in
        options.known_failures.iter().filter(|id| suite.cases().iter().all(|case| case.id != **id))
    {
        let _ = writeln!(io::stderr(), "note: the known failure `{}` names no case", inert(id));
    }

    let report = until_signalled(|| match args.command.split_first() {
        None => suite.run(&mut Reference, &options),
        Some((program, arguments)) => {
            let mut command = Command::new(program);
            command.args(arguments);
            suite.run(&mut Process::new(command, args.timeout_ms), &options)
        }
    })?;
    if let Some(path) = args.junit {
        let mut xml = Vec::new();
        let written =
            report.write_junit(&mut xml).and_then(|()| File::create(&path)?.write_all(&xml));
        written.map_err(|error| Error::io("write", &error).in_file(path))?;
    }
    print(&if args.json {
        format!("{}\n", serde_json::to_string(&report).unwrap_or_default())
    } else {
        report.to_string()
    })?;
    Ok(report.is_ok())
}

/// On SIGINT or SIGTERM, `work` ends early and cleans up. The process then dies of that signal, as
/// its caller expects.
fn until_signalled<T>(work: impl FnOnce() -> T) -> Result<T> {
    let signals = [SIGINT, SIGTERM];
    let failed = |error| Error::io("handle signals", &error);
    for (number, signal) in (1..).zip(signals) {
        signal_hook::flag::register_usize(signal, Arc::clone(&SIGNAL), number).map_err(failed)?;
    }
    let outcome = work();
    if let Some(index) = SIGNAL.load(Ordering::SeqCst).checked_sub(1) {
        signal_hook::low_level::emulate_default_handler(signals[index]).map_err(failed)?;
    }
    Ok(outcome)
}

fn print(text: &str) -> Result<()> {
    ignore_broken_pipe(io::stdout().write_all(text.as_bytes()), "write the result")
}

/// A broken pipe only means that the reader has stopped, so it is not an error.
fn ignore_broken_pipe(result: io::Result<()>, action: &str) -> Result<()> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::io(action, &error)),
        _ => Ok(()),
    }
}

fn milliseconds(text: &str) -> Result<Duration, &'static str> {
    let duration =
        text.parse::<f64>().ok().and_then(|count| Duration::try_from_secs_f64(count / 1e3).ok());
    duration.ok_or("give a number of milliseconds")
}
