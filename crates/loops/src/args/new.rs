//! The arguments of `new`.

#[derive(clap::Subcommand)]
pub(crate) enum New {}
