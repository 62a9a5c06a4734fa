//! Deserializing a [`Stored`], from raw text if the deserializer can provide it.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::Stored;
use loop_json::{Json, RAW_VALUE};

impl<'de, T: DeserializeOwned> Deserialize<'de> for Stored<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // For this name, `serde_json` provides raw text. Our own visitor also accepts what other
        // deserializers provide, which `RawValue` would refuse.
        let text = deserializer.deserialize_newtype_struct(RAW_VALUE, Text)?;
        let json = Json::parse(&text).map_err(de::Error::custom)?;
        let stored = json.decode().map(|record| Self::new(json.compact(), record, None));
        stored.map_err(de::Error::custom)
    }
}

/// The JSON of a record.
struct Text;

impl<'de> Visitor<'de> for Text {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a record")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<String, D::Error> {
        Value::deserialize(inner).map(|value| value.to_string())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<String, A::Error> {
        let Some(key) = map.next_key::<String>()? else { return Ok("{}".into()) };
        if key == RAW_VALUE {
            return map.next_value();
        }
        let first = map.next_value()?;
        let mut fields = serde_json::Map::deserialize(MapAccessDeserializer::new(map))?;
        fields.entry(key).or_insert(first);
        Ok(Value::from(fields).to_string())
    }
}
