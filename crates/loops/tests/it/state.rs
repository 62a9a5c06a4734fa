//! The `state` commands.
