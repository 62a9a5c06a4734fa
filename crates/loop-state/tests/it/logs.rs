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

#[test]
fn a_colour_code_or_a_nul_hides_no_secret() {
    let body = "aB3dE5gH7j".repeat(4);
    let wide = |text: &str| text.chars().flat_map(|c| [c, '\0']).collect::<String>();
    for (line, column) in [
        (format!("see \x1b[01;31m\x1b[Kghp_\x1b[m\x1b[K{body}"), 16),
        (format!("see ghp_{}\x1b(B\x1b[38:5:2m{}", &body[..9], &body[9..]), 5),
        (format!("Bearer \x1b[1m{body}\x1b[0m"), 1),
        (format!("Label\x1b[1mghp_{body}"), 10),
        (format!(r#"{{"out": "ghp_\u001b[0m{body}"}}"#), 10),
        (format!(r#"{{"out": "done\nghp_{body}"}}"#), 14),
        (format!("HOME=/Root\0ghp_{body}\0"), 12),
        (wide(&format!("see ghp_{body}")), 9),
    ] {
        let log = format!("\x1b[32mstarted\x1b[0m\n{line}\n");
        assert_eq!(scan(&Policy::default(), &log, 5), [(2, column)], "{line:?}");
    }
}
