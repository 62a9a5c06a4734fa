//! What the five reads return.

use serde::{Deserialize, Serialize};

use crate::tag::{
    OrchestratorGraphGetTag, TaskGetTag, TaskListTag, TaskLoopGetTag, TaskLoopListTag,
};
use crate::{Scope, StoredGraph, StoredLoop, Task, TaskLoopSummary, TaskSummary};

macro_rules! envelope {
    ($(#[$meta:meta])* $name:ident, $tag:ty { $($(#[$field_meta:meta])* $field:ident: $type:ty,)+ }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
        #[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
        #[non_exhaustive]
        pub struct $name {
            /// The envelope's type and version.
            pub schema: $tag,
            /// The vault that was read.
            pub vault_id: String,
            /// The scope filter, or else the highest scope that the caller sees.
            pub effective_scope: Scope,
            $($(#[$field_meta])* pub $field: $type,)+
        }

        impl $name {
            /// Wraps a payload.
            pub fn new(vault_id: impl Into<String>, effective_scope: Scope, $($field: $type),+) -> Self {
                Self { schema: <$tag>::V0, vault_id: vault_id.into(), effective_scope, $($field),+ }
            }
        }
    };
}

envelope! {
    /// One page of loops, in the order of their ids.
    TaskLoopList, TaskLoopListTag {
        /// The page.
        #[cfg_attr(feature = "schemars", schemars(length(max = crate::MAX_TASK_LOOP_SUMMARIES)))]
        loops: Vec<TaskLoopSummary>,
        /// Whether more loops follow.
        truncated: bool,
    }
}

envelope! {
    /// One page of tasks, by due date with undated ones last, and then by id.
    TaskList, TaskListTag {
        /// The page.
        #[cfg_attr(feature = "schemars", schemars(length(max = crate::MAX_TASK_SUMMARIES)))]
        tasks: Vec<TaskSummary>,
        /// Whether more tasks follow.
        truncated: bool,
    }
}

envelope! {
    /// One loop, as it is stored.
    TaskLoopGet, TaskLoopGetTag {
        /// The loop.
        #[serde(rename = "loop")]
        task_loop: StoredLoop,
    }
}

envelope! {
    /// One graph, as it is stored.
    OrchestratorGraphGet, OrchestratorGraphGetTag {
        /// The graph.
        graph: StoredGraph,
    }
}

envelope! {
    /// The known fields of one task.
    TaskGet, TaskGetTag {
        /// The task.
        task: Task,
    }
}
