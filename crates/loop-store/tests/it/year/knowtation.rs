//! A model of Knowtation's write path, with every request approved at once.

use chrono::Datelike;
use loop_store::loop_schema::format_instant;

use crate::*;

pub(super) struct Knowtation {
    pub(super) loops: Vec<Value>,
    pub(super) tasks: Vec<Value>,
    /// The tasks as the file has them, so that a year of reads need not write them again.
    rows: Vec<String>,
}

impl Knowtation {
    pub(super) fn new(loops: Vec<Value>) -> Self {
        Self { loops, tasks: Vec::new(), rows: Vec::new() }
    }

    pub(super) fn view(&self) -> View {
        let (loops, tasks) = (json!(self.loops), self.rows.join(","));
        let text =
            format!(r#"{{"vaults":{{"default":{{"task_loops":{loops},"tasks":[{tasks}]}}}}}}"#);
        Store::from_bytes(text).unwrap().view("default", Scopes::default()).unwrap()
    }

    /// Takes the body of a request for an instance, which may lack its key and its time.
    pub(super) fn materialize(&mut self, body: &Value, now: DateTime<Utc>) -> Result<(), &str> {
        let id = body["loop_id"].as_str().unwrap();
        let record = self.loops.iter().find(|record| record["loop_id"] == id).unwrap();
        let state = loop_store::state_id(&serde_json::from_value(record.clone()).unwrap());
        if body.get("base_state_id").is_some_and(|base| *base != state) {
            return Err("TASK_LOOP_LINEAGE_CONFLICT");
        }
        let is_free = |key: &String| {
            !self.tasks.iter().any(|task| task["occurrence_key"] == *key && task["loop_ref"] == id)
        };
        let anchor = record["recurrence"]["anchor_at"].as_str();
        let key = match body["occurrence_key"].as_str() {
            Some(key) => Some(key.to_owned()).filter(is_free).ok_or("TASK_OCCURRENCE_EXISTS")?,
            None if record["recurrence"]["unit"] == "week" => {
                let week = at(anchor.unwrap()).iso_week();
                (week.week()..).map(|n| format!("{}-W{n:02}", week.year())).find(is_free).unwrap()
            }
            None => (1..).map(|n| format!("lazy-{n}")).find(is_free).unwrap(),
        };
        let now = format_instant(now);
        let time = body["occurrence_at"].as_str().or(anchor).unwrap_or(&now);

        let token = key.to_lowercase().replace([':', '.', '-'], "_");
        let task_id = format!("task_{:.20}_{token:.24}", &id["loop_".len()..]);
        let times = json!({"occurrence_at": time, "due_at": time, "created": now, "updated": now});
        let task = with(instance(&task_id, id, &key), times);
        self.rows.push(task.to_string());
        self.tasks.push(task);
        Ok(())
    }
}
