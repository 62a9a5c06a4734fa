//! Restricted content in a text that arrives in pieces.

use loop_state::{LogScanner, Sensitivity, Source};

use super::*;

/// The line and column of each finding.
fn scan(policy: &Policy, log: &str, size: usize) -> Vec<(usize, usize)> {
    let (mut scanner, chars) = (LogScanner::new(policy), Vec::from_iter(log.chars()));
    let mut findings: Vec<_> =
        chars.chunks(size).flat_map(|piece| scanner.push(&String::from_iter(piece))).collect();
    findings.extend(scanner.finish());
    findings.iter().map(|found| (found.line.unwrap(), found.column.unwrap())).collect()
}

#[test]
fn the_size_of_the_pieces_changes_no_finding() {
    let source = Source::new("plans".parse().unwrap(), Sensitivity::Internal)
        .term("Project Nightjar")
        .text("Die Größe des neuen Lagers wird erst im März bekannt gegeben");
    let policy = Policy::new([source]).unwrap();
    let secrets = [
        "PROJECT-nightjar".into(),
        "project \u{1b}[1mNightjar\u{1b}[0m".into(),
        "GRÖSSE des neuen Lagers wird erst im Marz".into(),
        format!("ghp_{}", "aB3dE5gH7j".repeat(4)),
    ];
    let (mut log, mut expected) = (String::new(), Vec::new());
    for (index, secret) in secrets.iter().cycle().take(60).enumerate() {
        let padding = "é ".repeat(index * 53);
        log += &format!("a harmless line\r\n{padding}{secret} ended\n");
        expected.push((2 * index + 2, index * 106 + 1));
    }
    for size in [7, 4_099, 1 << 20] {
        assert_eq!(scan(&policy, &log, size), expected, "{size}");
    }
}

#[test]
fn a_log_of_one_endless_line_is_not_held() {
    let (policy, piece) = (sample_policy(), "nothing to see ".repeat(4_000));
    scan(&policy, &piece, piece.len());
    let held = allocation_counter::measure(|| {
        let mut scanner = LogScanner::new(&policy);
        assert!((0..40).all(|_| scanner.push(&piece).is_empty()));
    });
    assert!(held.bytes_max < 1 << 20, "{}", held.bytes_max);
}
