//! The arguments of `import` and `export`.

#[derive(clap::Subcommand)]
pub(crate) enum Calendar {}
