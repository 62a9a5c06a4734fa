//! Building values, which take many times the memory of their text.

use serde::de::DeserializeOwned;
use serde_json::{Map, Number, Value};

use super::{Json, Reader};
use crate::Result;

/// The key that `serde_json` reserves for raw values. When it reads a `Value`, it treats an object
/// with this key as raw JSON text.
pub const RAW_VALUE: &str = "$serde_json::private::RawValue";

impl Json<'_> {
    /// Builds a typed value. Where `serde_json` is stricter than JavaScript, the text is read as
    /// JavaScript reads it. A field named [`RAW_VALUE`] is skipped.
    pub fn decode<T: DeserializeOwned>(self) -> serde_json::Result<T> {
        let direct = (!self.text().contains(RAW_VALUE)).then(|| serde_json::from_str(self.text()));
        if let Some(Ok(decoded)) = direct {
            return Ok(decoded);
        }
        serde_json::from_value(read(&mut self.reader(), Some(RAW_VALUE)).unwrap_or_default())
    }

    /// Builds a [`Value`]. The last of duplicate keys wins, and a number that is too large becomes
    /// null.
    pub fn to_value(self) -> Value {
        read(&mut self.reader(), None).unwrap_or_default()
    }
}

fn read(reader: &mut Reader<'_>, without: Option<&str>) -> Result<Value> {
    Ok(match reader.peek() {
        Some(b'{') => {
            let mut map = Map::new();
            reader.object(|reader, key| {
                let (key, value) = (key.as_str().unwrap_or_default(), read(reader, without)?);
                if without != Some(&key) {
                    map.insert(key.into(), value);
                }
                Ok(())
            })?;
            map.into()
        }
        Some(b'[') => {
            let mut items = Vec::new();
            reader.array(|reader| read(reader, without).map(|item| items.push(item)))?;
            items.into()
        }
        Some(b'"') => reader.value()?.as_str().into(),
        Some(b't' | b'f') => (reader.value()?.first() == b't').into(),
        Some(b'n') => reader.value().map(|_| Value::Null)?,
        _ => reader.value()?.text().parse::<Number>().ok().into(),
    })
}
