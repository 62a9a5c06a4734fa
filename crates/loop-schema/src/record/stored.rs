//! A record together with the JSON that it was read from.

use std::ops::Deref;

use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::internal::Json;
use crate::{OrchestratorGraph, Recurrence, Refusal, TaskLoop};

/// A typed view of a stored record that serializes as the stored JSON itself, with its key order,
/// its absent fields and the spelling of its numbers. Only white space is dropped.
///
/// It derefs to the record. Its serde implementations work with `serde_json` alone.
#[derive(Debug, Clone)]
pub struct Stored<T> {
    record: T,
    json: Box<RawValue>,
}

/// A loop as the store holds it. Its recurrence is open: it may be invalid, or of an unknown kind.
pub type StoredLoop = Stored<TaskLoop<Value>>;

/// A graph as the store holds it.
pub type StoredGraph = Stored<OrchestratorGraph>;

const VALIDATION_ERROR: &str = "recurrence_validation_error";

impl<T> Stored<T> {
    /// The stored JSON, compact.
    pub fn json(&self) -> &str {
        self.json.get()
    }

    /// The typed record alone.
    pub fn into_record(self) -> T {
        self.record
    }

    #[doc(hidden)]
    pub fn from_parts(record: T, json: Json<'_>) -> serde_json::Result<Self> {
        Ok(Self { record, json: RawValue::from_string(json.compact())? })
    }
}

impl TaskLoop<Value> {
    /// The `kind` of the stored recurrence, known or not.
    pub fn recurrence_kind(&self) -> Option<&str> {
        self.recurrence.get("kind")?.as_str()
    }

    /// The recurrence as a typed value, if it has the shape of a known kind.
    pub fn typed_recurrence(&self) -> Option<Recurrence> {
        self.recurrence_kind().and_then(|_| Recurrence::deserialize(&self.recurrence).ok())
    }
}

impl StoredLoop {
    /// Why the schedule cannot be read, after a get in validate mode.
    pub fn recurrence_validation_error(&self) -> Option<Refusal> {
        Refusal::deserialize(self.extra.get(VALIDATION_ERROR)?).ok()
    }

    /// Sets the verdict of validate mode, in place of any that the stored row claims.
    #[doc(hidden)]
    pub fn with_validation_error(self, error: Option<Refusal>) -> Self {
        if error.is_none() && !self.extra.contains_key(VALIDATION_ERROR) {
            return self;
        }
        let members = Json::parse(self.json()).ok().and_then(Json::members).unwrap_or_default();
        let kept = members
            .0
            .iter()
            .filter(|(key, _)| key.as_str().is_some_and(|key| key != VALIDATION_ERROR));
        let added =
            error.map(|error| format!("\"{VALIDATION_ERROR}\":{}", serde_json::json!(error)));
        let members: Vec<_> = kept
            .map(|(key, value)| format!("{}:{}", key.text(), value.text()))
            .chain(added)
            .collect();
        serde_json::from_str(&format!("{{{}}}", members.join(","))).unwrap_or(self)
    }
}

impl<T> Deref for Stored<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.record
    }
}

impl<T: PartialEq> PartialEq for Stored<T> {
    fn eq(&self, other: &Self) -> bool {
        self.record == other.record
    }
}

impl<T: Eq> Eq for Stored<T> {}

impl<T> Serialize for Stored<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(serializer)
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Stored<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        let json = Json::parse(raw.get()).map_err(de::Error::custom)?;
        json.decode().and_then(|record| Self::from_parts(record, json)).map_err(de::Error::custom)
    }
}

#[cfg(feature = "schemars")]
const _: () = {
    use std::borrow::Cow;

    use schemars::{JsonSchema, Schema, SchemaGenerator};

    impl JsonSchema for StoredLoop {
        fn schema_name() -> Cow<'static, str> {
            "StoredLoop".into()
        }

        fn json_schema(generator: &mut SchemaGenerator) -> Schema {
            let mut schema = TaskLoop::<Value>::json_schema(generator);
            let about = "A loop as the store holds it: its recurrence may be invalid, or of an unknown kind.";
            schema.insert("description".into(), about.into());
            if let Some(Value::Object(properties)) = schema.get_mut("properties") {
                properties
                    .insert(VALIDATION_ERROR.into(), generator.subschema_for::<Refusal>().into());
            }
            schema
        }
    }

    impl JsonSchema for StoredGraph {
        fn schema_name() -> Cow<'static, str> {
            "StoredGraph".into()
        }

        fn inline_schema() -> bool {
            true
        }

        fn json_schema(generator: &mut SchemaGenerator) -> Schema {
            generator.subschema_for::<OrchestratorGraph>()
        }
    }
};
