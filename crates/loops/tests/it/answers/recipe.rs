//! The shell recipe in docs/orchestrator.md, run against a mock of Knowtation on loopback.

use std::io::{BufRead, BufReader, Read};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc;

use super::super::*;

const PAGE: &str = include_str!("../../../../../docs/orchestrator.md");

/// The `sh` block of the page that contains this text.
fn block(text: &str) -> &'static str {
    let mut blocks = PAGE.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    blocks.find(|block| block.contains(text)).unwrap()
}

/// Reads one HTTP request, and returns its head and its body.
fn receive(stream: &TcpStream) -> (String, Value) {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).unwrap() > "\r\n".len() {}
    let length = head.lines().find_map(|line| line.strip_prefix("Content-Length: ")).unwrap();
    (head.clone(), serde_json::from_reader(reader.take(length.parse().unwrap())).unwrap())
}

/// Runs commands after the recipe's functions. Returns whether they succeeded, and the route and
/// body of each request that they sent.
fn requests_of(commands: &str) -> (bool, Vec<(String, Value)>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let hub = format!("http://{}", listener.local_addr().unwrap());
    let (sender, received) = mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            sender.send(receive(&stream)).unwrap();
            stream.write_all(b"HTTP/1.1 201 Created\r\nContent-Length: 0\r\n\r\n").unwrap();
        }
    });

    let folder = Folder::with("draft.json", fixture("stores/knowtation/draft-external-ref.json"));
    assert_eq!(folder.run("seed --vault school").status, 0);
    let loops = format!(r#"loops() {{ '{LOOPS}' --now 2026-06-09 "$@"; }}"#);
    let mut shell = Command::new("sh");
    shell.args(["-ec", &[&loops, block("post()"), commands].join("\n")]).current_dir(&folder.0);
    shell.envs([("HUB", &*hub), ("VAULT", "school"), ("TOKEN", "t0ken"), ("no_proxy", "*")]);
    let ran = run(shell.env("KNOWTATION_DATA_DIR", folder.0.path()), b"");

    let check = |(head, body): (String, Value)| {
        for header in
            ["Authorization: Bearer t0ken", "X-Vault-Id: school", "Content-Type: application/json"]
        {
            assert!(head.lines().any(|line| line == header), "{head}");
        }
        let route = head.strip_prefix("POST /api/v1/").unwrap().split(' ').next().unwrap();
        (route.into(), body)
    };
    (ran.status == 0, received.try_iter().map(check).collect())
}

#[test]
fn each_request_goes_to_its_route_with_the_vault_and_the_token() {
    needs!("curl");
    let (succeeded, requests) = requests_of(block("send tasks/proposals"));
    let sent: Vec<_> =
        requests.iter().map(|(route, body)| (&**route, body["proposal_kind"].as_str())).collect();
    let expected = [
        ("task-loops/proposals", Some("task_loop_create")),
        ("task-loops/loop_school_trip/instances/proposals", None),
        ("tasks/proposals", Some("task_status_update")),
        ("task-loops/proposals", Some("task_loop_pause")),
        ("task-loops/proposals", Some("task_loop_cancel")),
    ];
    assert_eq!((succeeded, &*sent), (true, &expected[..]));
    assert_eq!(requests[1].1["occurrence_key"], "2026-W26");
}

#[test]
fn a_request_that_we_refuse_is_not_sent() {
    needs!("curl");
    assert_eq!(requests_of("send task-loops/proposals loop_unknown --pause"), (false, Vec::new()));
}

#[test]
fn everything_that_is_due_is_sent() {
    needs!("curl", "jq");
    let (succeeded, requests) = requests_of(block(".due[]"));
    let [(route, body)] = &*requests else { panic!("{requests:?}") };
    assert!(succeeded);
    assert_eq!(route, "task-loops/loop_weekly_checkin/instances/proposals");
    assert_eq!(body["occurrence_key"], "2026-W24");
}
