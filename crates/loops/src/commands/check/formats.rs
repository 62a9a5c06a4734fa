//! Findings as GitHub's workflow commands, and as SARIF 2.1.0.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::{self, Write};
use std::path::Path;

use loop_schema::{Finding, inert};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Value, json};

/// Serializes an iterator as a list, without collecting it first.
pub(super) struct Stream<I>(RefCell<I>);

impl<I> Stream<I> {
    pub(super) fn new(items: I) -> Self {
        Self(items.into())
    }
}

impl<I: Iterator<Item: Serialize>> Serialize for Stream<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&mut *self.0.borrow_mut())
    }
}

/// One line that GitHub Actions shows beside the file.
pub(super) struct Annotation<'a>(pub(super) &'a Finding);

impl fmt::Display for Annotation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let finding = self.0;
        let escape = |text: &str| inert(text).replace('%', "%25");
        write!(f, "::{} ", finding.severity)?;
        if let Some(file) = &finding.file {
            write!(f, "file={},", escape(&portable(file)).replace(':', "%3A").replace(',', "%2C"))?;
        }
        if let Some((line, column)) = finding.line.zip(finding.column) {
            write!(f, "line={line},col={column},")?;
        }
        write!(f, "title={}::{}", finding.code, escape(&sentence(finding)))
    }
}

/// A log of one run. `is_complete` tells, after the findings, whether every input could be read.
pub(super) fn sarif(
    findings: impl Iterator<Item = Finding>,
    is_complete: impl Fn() -> bool,
) -> impl Serialize {
    #[derive(serde::Serialize)]
    struct Log<R> {
        #[serde(rename = "$schema")]
        schema: &'static str,
        version: &'static str,
        runs: [R; 1],
    }

    let runs = [SarifRun { findings: findings.into(), is_complete }];
    Log { schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs }
}

struct SarifRun<I, F> {
    findings: RefCell<I>,
    is_complete: F,
}

impl<I: Iterator<Item = Finding>, F: Fn() -> bool> Serialize for SarifRun<I, F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut run = serializer.serialize_map(None)?;
        let mut codes = BTreeSet::new();
        let mut findings = self.findings.borrow_mut();
        let results = findings.by_ref().map(|finding| {
            codes.insert(finding.code.as_str());
            result(&finding)
        });
        run.serialize_entry("columnKind", "unicodeCodePoints")?;
        run.serialize_entry("results", &Stream::new(results))?;
        let rules: Vec<_> = codes.iter().map(|code| json!({ "id": code })).collect();
        let driver =
            json!({ "name": "loops", "version": env!("CARGO_PKG_VERSION"), "rules": rules });
        run.serialize_entry("tool", &json!({ "driver": driver }))?;
        let invocation = json!({ "executionSuccessful": (self.is_complete)() });
        run.serialize_entry("invocations", &[invocation])?;
        run.end()
    }
}

fn result(finding: &Finding) -> Value {
    // In a message, square brackets can make a link.
    let text = inert(&sentence(finding)).replace("](", "\\](");
    let mut result =
        json!({ "ruleId": finding.code, "level": finding.severity, "message": { "text": text } });
    if let Some(file) = &finding.file {
        let mut location = json!({ "artifactLocation": { "uri": uri(file) } });
        if let Some((line, column)) = finding.line.zip(finding.column) {
            location["region"] = json!({ "startLine": line, "startColumn": column });
        }
        result["locations"] = json!([{ "physicalLocation": location }]);
    }
    result
}

fn sentence(finding: &Finding) -> String {
    match &*finding.path {
        "" => finding.message.clone(),
        path => format!("{path}: {}", finding.message),
    }
}

/// A path with forward slashes and no leading `./`, as Git writes it.
fn portable(file: &str) -> String {
    match file.replace(std::path::MAIN_SEPARATOR, "/").trim_start_matches("./") {
        "" => ".".into(),
        path => path.into(),
    }
}

fn uri(file: &str) -> String {
    let is_absolute = Path::new(file).is_absolute();
    let mut uri = String::from(if is_absolute { "file:///" } else { "" });
    for byte in portable(file).trim_start_matches('/').bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) || (is_absolute && byte == b':')
        {
            uri.push(byte.into());
        } else {
            let _ = write!(uri, "%{byte:02X}");
        }
    }
    uri
}
