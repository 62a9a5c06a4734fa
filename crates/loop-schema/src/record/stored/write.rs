//! Serializing stored text, without building a value of it.

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use loop_json::Json;

/// A value that `serde_json` writes as it is spelled.
pub(super) struct Verbatim<'a>(pub(super) Json<'a>);

impl Serialize for Verbatim<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        // `serde_json` refuses raw text that has its private marker as a key, so such a value is
        // written member by member.
        if let Ok(raw) = serde_json::from_str::<&RawValue>(self.0.text()) {
            return raw.serialize(to);
        }
        match self.0.first() {
            b'{' => to.collect_map(
                self.0
                    .iter_members()
                    .map(|(key, it)| (key.as_str().unwrap_or_default(), Verbatim(it))),
            ),
            b'[' => to.collect_seq(self.0.iter_items().map(Verbatim)),
            _ => self.0.to_value().serialize(to),
        }
    }
}
