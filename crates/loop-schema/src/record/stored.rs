//! A record together with the JSON that it was read from.

mod read;
mod rows;
mod write;

use std::fmt;
use std::ops::Deref;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use crate::{OrchestratorGraph, Recurrence, Refusal, TaskLoop};
use loop_json::Json;
use write::Verbatim;

/// A typed view of a stored record that serializes as the stored JSON itself, with its key order,
/// its absent fields and the spelling of its numbers. Only white space is dropped.
///
/// It derefs to the record. A `Stored` that comes from a store is fully parsed only at the first
/// deref. Until then, its unknown fields take no more memory than their text.
///
/// ```
/// use loop_schema::StoredGraph;
///
/// let text = r#"{"schema":"knowtation.orchestrator_graph/v0","graph_id":"graph_a",
///     "scope":"personal","workspace_id":"ws","title":"A","nodes":["loop_a"],"edges":[],
///     "composition_tier":"personal_safe","created":"2026-06-01","updated":"2026-06-01",
///     "weight":1.50}"#;
/// let graph: StoredGraph = serde_json::from_str(text)?;
/// assert_eq!(graph.nodes[0].as_str(), "loop_a");
/// assert!(serde_json::to_string(&graph)?.ends_with(r#""weight":1.50}"#));
/// assert_eq!(graph.to_value()["weight"], 1.5);
/// # Ok::<(), serde_json::Error>(())
/// ```
///
/// # Outside plain JSON
///
/// Keeping the spelling has a price: only `serde_json` can write raw text. Under
/// `#[serde(flatten)]`, or in another format such as YAML, a `Stored` writes a private key of
/// `serde_json` instead. Use the portable form there: [`to_value`](Self::to_value), or
/// [`serialize_portable`](Self::serialize_portable) on a field.
///
/// It can be read from any self-describing format, and within a tagged or untagged enum. In those
/// cases serde provides values instead of text, so their spelling and the order of keys are lost.
#[derive(Clone)]
pub struct Stored<T> {
    json: Box<str>,
    /// The record. If `complete` is set, this holds only its scalar fields until it is first
    /// needed.
    outline: T,
    complete: Option<fn(&T, Json<'_>) -> T>,
    completed: OnceLock<Box<T>>,
}

/// A loop as the store holds it. Its recurrence is open: it may be invalid, or of an unknown kind.
pub type StoredLoop = Stored<TaskLoop<Value>>;

/// A graph as the store holds it.
pub type StoredGraph = Stored<OrchestratorGraph>;

const VALIDATION_ERROR: &str = "recurrence_validation_error";

impl<T> Stored<T> {
    /// The stored JSON, compact.
    pub fn json(&self) -> &str {
        &self.json
    }

    /// The typed record alone.
    pub fn into_record(self) -> T {
        match self.complete {
            Some(complete) => complete(&self.outline, self.raw()),
            None => self.outline,
        }
    }

    /// The portable form: the stored fields as a plain value, which any serializer can write.
    pub fn to_value(&self) -> Value {
        self.raw().to_value()
    }

    /// Writes the portable form, for `#[serde(serialize_with = "Stored::serialize_portable")]`.
    ///
    /// # Errors
    /// The errors of the serializer.
    pub fn serialize_portable<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_value().serialize(serializer)
    }

    /// The record's scalar fields. Its lists, recurrence and unknown fields may be empty.
    pub fn outline(&self) -> &T {
        &self.outline
    }

    #[doc(hidden)]
    pub fn raw(&self) -> Json<'_> {
        Json::from_span(self.json(), 0..self.json().len())
    }

    fn new(json: String, outline: T, complete: Option<fn(&T, Json<'_>) -> T>) -> Self {
        Self { json: json.into(), outline, complete, completed: OnceLock::new() }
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
        self.raw().get(VALIDATION_ERROR)?.decode().ok()
    }

    /// Sets `recurrence_validation_error`, replacing any such field in the stored row.
    pub fn with_validation_error(self, error: Option<Refusal>) -> Self {
        if error.is_none() && self.raw().get(VALIDATION_ERROR).is_none() {
            return self;
        }
        let added = error.map_or_else(String::new, |error| {
            format!("\"{VALIDATION_ERROR}\":{},", serde_json::json!(error))
        });
        let mut json = String::with_capacity(self.json().len() + added.len());
        json.push('{');
        for (key, value) in self.raw().iter_members().filter(|(key, _)| !key.is(VALIDATION_ERROR)) {
            json.extend([key.text(), ":", value.text(), ","]);
        }
        json += &added;
        json.replace_range(json.len() - 1.., "}");
        Self::new(json, self.outline, Some(rows::complete_loop))
    }
}

impl<T> Deref for Stored<T> {
    type Target = T;

    fn deref(&self) -> &T {
        let Some(complete) = self.complete else { return &self.outline };
        self.completed.get_or_init(|| Box::new(complete(&self.outline, self.raw())))
    }
}

impl<T: fmt::Debug> fmt::Debug for Stored<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stored").field("record", &**self).field("json", &self.json).finish()
    }
}

impl<T: PartialEq> PartialEq for Stored<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Eq> Eq for Stored<T> {}

impl<T> Serialize for Stored<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Verbatim(self.raw()).serialize(serializer)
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
