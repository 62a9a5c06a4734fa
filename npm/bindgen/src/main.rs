//! Writes a WebAssembly module's JavaScript side, its declarations, and the module gzipped.

use std::fs::{self, File};
use std::num::NonZeroU64;
use std::path::Path;

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;
use zopfli::{Format, Options};

/// More rounds take longer, and save only a few bytes.
const ROUNDS: NonZeroU64 = NonZeroU64::new(4).expect("it is not zero");

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, name, folder] = &arguments[..] else {
        bail!("usage: task-loops-bindgen MODULE NAME FOLDER");
    };
    let (name, folder) = (name.to_string_lossy(), Path::new(folder));
    Bindgen::new()
        .input_path(module)
        .out_name(&name)
        .web(true)?
        .typescript(true)
        // The wrapper hands over the module, and replaces an instance that has trapped.
        .omit_default_module_path(true)
        .reset_state_function(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)?;

    // Zopfli's gzip is 8% smaller than Node's best, and any gzip reader takes it.
    let options = Options { iteration_count: ROUNDS, ..Options::default() };
    let (bound, mut gzipped) = (File::open(folder.join(format!("{name}_bg.wasm")))?, Vec::new());
    zopfli::compress(options, Format::Gzip, bound, &mut gzipped)?;
    Ok(fs::write(folder.join(format!("{name}.wasm.gz")), gzipped)?)
}
