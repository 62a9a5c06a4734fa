use loop_state::LoopState;

use super::*;

#[test]
fn every_form_of_a_record_reads_the_same() {
    let good = fixture("good.yaml");
    let state: LoopState = good.parse().unwrap();
    let indented: String = good.lines().map(|line| format!("  {line}\n")).collect();
    for text in [
        format!("\u{feff}{}", good.replace('\n', "\r\n")),
        format!("---\n{good}---\n"),
        good.replacen("loop_state:\n", "", 1),
        format!("---\ncurrent_goal: Other\n---\n\n```yaml\n{good}```\n"),
        state.to_json(),
        serde_json::to_string(&state).unwrap(),
        format!(
            "# Notes: día 1\n\n```sh\nls\n```\n\n```yaml\nother: 1\n```\n\n```yaml\n{good}```\n\nMore: text: here\n"
        ),
        format!("- A list\n\n  ~~~~ yml\n{indented}  ~~~~\n"),
        good_with(
            "item: Signing key expires in January",
            "<<: [{item: Signing key expires in January, owner: other}]",
        ),
    ] {
        assert_eq!(text.parse::<LoopState>().as_ref(), Ok(&state), "{text}");
    }
}

#[test]
fn places_in_markdown_count_from_the_top_of_the_file() {
    let text = format!("# Größe\n\n```yaml\n{}```\n", good_with("release manager", "TBD"));
    let found = &check(Checker::new(), &text)[0];
    assert_eq!((found.line, found.column), (Some(21), Some(14)));
}

#[test]
fn ordinary_aliases_pass() {
    let entries = "    - {item: More, reason: Unsafe, owner: *boss}\n".repeat(1000);
    let text = good_with("release manager\n", &format!("&boss release manager\n{entries}"));
    assert_eq!(
        text.parse::<LoopState>().unwrap().escalated[1000].owner.as_str(),
        "release manager"
    );
}

#[test]
fn a_text_that_does_not_parse_gets_its_place_and_cause_and_is_not_echoed() {
    let block = "```yaml\nloop_state: {}\n```\n";
    for (text, line, cause) in [
        ("", 1, "empty"),
        ("# hush\n", 1, "empty"),
        ("loop_state:\n\tloop_id: hush\n", 2, "tab"),
        ("hush: 1\nb: 2\nhush: 3\n", 3, "repeated"),
        ("{\"hush\": 1,\n\"hush\": 2}", 2, "repeated"),
        ("{\"a\": \"hush\",\n}", 1, "trailing comma"),
        ("a: b\nnote: hush: this\n", 2, "quotes"),
        ("a: b\nc: *hush\n", 2, "quotes"),
        ("a: b\nowner: @hush\n", 2, "quotes"),
        ("a: b\n---\nc: hush\n", 3, "second"),
        ("a: b\nc:\u{a0}hush\nd: e\n", 2, "non-breaking"),
        ("```yaml\nhush: 1\n```\n", 1, "fence"),
        ("a: b\n\0hush", 2, "NUL"),
        (&block.repeat(2), 5, "second"),
    ] {
        let error = Document::parse(text).unwrap_err();
        assert_eq!((error.code(), error.position().unwrap().0), (Code::ParseError, line), "{text}");
        assert!(error.message().contains(cause) && !error.to_string().contains("hush"), "{error}");
    }
}

#[test]
fn each_limit_is_named() {
    let bomb = (1..30).fold("a0: &a0 [x, x]\n".to_owned(), |text, n| {
        format!("{text}a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)
    });
    let chain = (1..200)
        .fold("a0: &a0 [x]\n".to_owned(), |text, n| format!("{text}a{n}: &a{n} [*a{}]\n", n - 1));
    let nested = |depth| format!("a: {}{}", "[".repeat(depth), "]".repeat(depth));
    assert!(Document::parse(&nested(127)).is_ok());
    for (text, detail) in [
        (bomb, "aliases"),
        ("a: &a [*a]".into(), "aliases"),
        (chain, "nesting"),
        (nested(128), "nesting"),
        (nested(100_000), "nesting"),
        ("- ".repeat(100_000), "nesting"),
        ("#".repeat((8 << 20) + 1), "file_size"),
    ] {
        let error = Document::parse(&text).unwrap_err();
        assert_eq!((error.code(), error.detail()), (Code::LimitExceeded, detail));
    }
}
