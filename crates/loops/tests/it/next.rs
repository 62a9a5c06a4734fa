//! `next`.
