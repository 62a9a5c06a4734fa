//! Building loop records.
