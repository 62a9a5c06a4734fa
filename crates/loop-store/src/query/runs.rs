//! What `loop-repo` needs for the status of a store's loops. Nothing here is public API.

use std::borrow::Cow;

use loop_json::Json;
use loop_schema::LoopId;

use crate::bucket::Field;
use crate::view::View;

#[doc(hidden)]
impl View {
    /// The id and the title of each visible loop, valid or not, by id. An invalid id is `None`.
    pub fn loop_titles(&self) -> impl Iterator<Item = (Option<LoopId>, Option<Cow<'_, str>>)> {
        let rows = self.all_loop_rows().into_iter().filter(|row| row.counts(self.scopes));
        rows.map(|row| (row.parsed(Field::Id), row.json().get("title").and_then(Json::as_str)))
    }

    /// The visible tasks of a loop, valid or not, in the order of the file.
    pub fn instance_rows(&self, id: &LoopId) -> impl Iterator<Item = Json<'_>> {
        let rows = self.vault.tasks.of_loop(id.as_str());
        rows.filter(|row| row.counts(self.scopes)).map(|row| row.json())
    }
}
