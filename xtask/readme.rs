//! Compiles and runs the example in the workspace's README, as a doctest.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
