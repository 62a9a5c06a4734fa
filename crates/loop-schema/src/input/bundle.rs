//! Many files in one text, so that a crate can embed them and still be packaged alone.
//!
//! Each file follows a line `-- NAME --`. `cargo xtask generate` writes the bundles.

/// The name and text of each file of a bundle.
pub fn unbundle(bundle: &str) -> impl Iterator<Item = (&str, &str)> {
    bundle.split_inclusive("\n-- ").skip(1).filter_map(|file| {
        let (header, text) = file.split_once('\n')?;
        Some((header.trim_end().strip_suffix(" --")?, text.strip_suffix("-- ").unwrap_or(text)))
    })
}
