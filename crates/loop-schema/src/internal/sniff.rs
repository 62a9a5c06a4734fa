//! Telling one kind of file from another.
