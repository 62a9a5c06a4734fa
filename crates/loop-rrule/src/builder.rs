//! Building a valid loop record.
