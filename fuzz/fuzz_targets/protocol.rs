#![no_main]

use std::io;

use loop_conformance::{Adapter, Hello, Reference, Reply, serve};
use serde_json::Value;

/// Our adapter, without the data folder, so that no input can reach a file.
struct NoFiles;

impl Adapter for NoFiles {
    fn open(&mut self) -> io::Result<Hello> {
        Reference.open()
    }

    fn call(&mut self, operation: &str, args: &Value) -> io::Result<Reply> {
        let mut args = args.clone();
        args.as_object_mut().map(|args| args.remove("data_dir"));
        Reference.call(operation, &args)
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    Reply::parse(data, 1);
    let mut output = Vec::new();
    serve(&mut NoFiles, data, &mut output).unwrap();
    let requests = data.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    assert_eq!(output.iter().filter(|&&byte| byte == b'\n').count(), requests.count() + 1);
});
