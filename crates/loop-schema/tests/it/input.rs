use loop_schema::input::{Limit, decode, read_limited};
use loop_schema::{Code, MAX_RECORD_BYTES};

#[test]
fn marked_encodings_are_read_and_others_are_refused() {
    let text = "[\"é🎹\"]";
    let units = || std::iter::once(0xfeff).chain(text.encode_utf16());
    for bytes in [
        format!("\u{feff}{text}").into(),
        units().flat_map(u16::to_le_bytes).collect(),
        units().flat_map(u16::to_be_bytes).collect(),
    ] {
        assert_eq!(decode(bytes).unwrap().0, text);
    }
    let (latin, unmarked, utf32) = (b"[\n\"\xe9\"]", b"[\x001\x00]\x00", b"\xff\xfe\0\0[\0\0\0");
    for (bytes, line) in [(&latin[..], 2), (unmarked, 1), (utf32, 1)] {
        let error = decode(bytes.into()).unwrap_err();
        assert_eq!((error.detail(), error.position().map(|at| at.0)), ("encoding", Some(line)));
    }
}

#[test]
fn an_endless_input_is_refused_at_the_limit() {
    use std::io::{Read, repeat};

    let at_the_limit = repeat(b' ').take(MAX_RECORD_BYTES as u64);
    assert_eq!(read_limited(at_the_limit, 0, Limit::Record).unwrap().len(), MAX_RECORD_BYTES);
    assert_eq!(
        read_limited(repeat(b' '), 0, Limit::Record).unwrap_err().code(),
        Code::LimitExceeded
    );
}
