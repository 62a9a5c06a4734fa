//! Compiles and runs the examples of the workspace's README and of the released docs, as doctests.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../fixtures/releases/0.1.2/rust-examples.md")]
struct Released;
