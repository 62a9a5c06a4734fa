//! Writes a WebAssembly module's JavaScript side and its declarations.

use std::path::Path;

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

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
        .generate(folder)
}
