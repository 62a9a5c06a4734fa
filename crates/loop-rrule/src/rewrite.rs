//! Saying a rule within the subset.
