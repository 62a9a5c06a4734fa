//! The two searches in plain seconds since 1970. In WebAssembly, the way through a `DateTime` and
//! back costs as much as a search.

use super::Schedule;
use crate::units::Instant;

// For the npm package, and no part of the public API.
#[doc(hidden)]
impl Schedule {
    pub fn first_second_from(&self, from: i64) -> Option<i64> {
        self.first_from(Instant(from)).map(|found| found.instant.0)
    }

    pub fn last_second_until(&self, to: i64) -> Option<i64> {
        self.last_until(Instant(to)).map(|found| found.instant.0)
    }
}
