//! The adapter's side of the protocol.

use std::io::{self, BufRead, Read, Write};

use loop_schema::Code;
use serde_json::{Value, json};

use crate::{Adapter, Reply};

/// The longest line that either side reads.
pub(super) const LONGEST_LINE: usize = 16 << 20;

/// Speaks the JSON Lines protocol for an adapter, until the input ends.
///
/// ```
/// let request = r#"{"id": 1, "op": "match_id", "args": {"kind": "loop", "text": "loop_a"}}"#;
/// let mut output = Vec::new();
/// loop_conformance::serve(&mut loop_conformance::Reference, request.as_bytes(), &mut output)?;
/// assert!(output.ends_with(b"{\"id\":1,\"result\":true}\n"));
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Errors
/// If reading or writing fails, the adapter returns an error, or a line is over 16 MiB.
pub fn serve(
    adapter: &mut dyn Adapter,
    mut input: impl BufRead,
    mut output: impl Write,
) -> io::Result<()> {
    let mut send = |message: Value| {
        output.write_all(format!("{message}\n").as_bytes()).and_then(|()| output.flush())
    };
    send(json!(adapter.open()?))?;
    while let Some(line) = read_line(&mut input)? {
        let request: Value = serde_json::from_slice(&line).unwrap_or_default();
        let mut reply = json!(match request["op"].as_str() {
            Some(operation) => adapter.call(operation, &request["args"])?,
            None => Reply::Error { code: Code::BadRequest.to_string(), detail: Some("op".into()) },
        });
        reply["id"] = request["id"].clone();
        send(reply)?;
    }
    Ok(())
}

/// The next line that is not blank, without a byte-order mark.
pub(super) fn read_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    loop {
        let mut line = Vec::new();
        match input.take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut line)? {
            0 => return Ok(None),
            length if length > LONGEST_LINE => {
                return Err(io::Error::other(format!(
                    "a line is over the limit of {} MiB",
                    LONGEST_LINE >> 20
                )));
            }
            _ if line.trim_ascii().is_empty() => {}
            _ => return Ok(Some(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).into())),
        }
    }
}
