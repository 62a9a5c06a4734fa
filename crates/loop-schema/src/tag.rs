//! The constant `schema` fields of records and envelopes, one type for each.

macro_rules! tags {
    ($($name:ident = $text:literal,)+) => {
        $(crate::string_enum! {
            #[doc = concat!("The `schema` field `", $text, "`.")]
            #[derive(Default)]
            #[non_exhaustive]
            $name, "schema" { #[default] V0 = $text, }
        })+
    };
}

tags! {
    TaskLoopTag = "knowtation.task_loop/v0",
    TaskTag = "knowtation.task/v0",
    OrchestratorGraphTag = "knowtation.orchestrator_graph/v0",
    TaskLoopListTag = "knowtation.task_loop_list/v0",
    TaskListTag = "knowtation.task_list/v0",
    TaskLoopGetTag = "knowtation.task_loop_get/v0",
    OrchestratorGraphGetTag = "knowtation.orchestrator_graph_get/v0",
    TaskGetTag = "knowtation.task_get/v0",
}
