//! Rewriting rules.
