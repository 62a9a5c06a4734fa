//! What the five reads return.

use serde::{Deserialize, Serialize};

use crate::tag::{
    OrchestratorGraphGetTag, TaskGetTag, TaskListTag, TaskLoopGetTag, TaskLoopListTag,
};
use crate::{Scope, StoredGraph, StoredLoop, Task, TaskLoopSummary, TaskSummary};

macro_rules! envelope {
    (
        $(#[$meta:meta])*
        $name:ident, $tag:ty { $($(#[$field_meta:meta])* $field:ident: $type:ty,)+ }
        $(and $left_out:ident)?
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Serialize, Deserialize)]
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
            $(
                /// How many invalid, visible rows might have been on this page. Knowtation defines
                /// the envelope, so this field is neither serialized nor compared.
                #[serde(skip)]
                pub $left_out: usize,
            )?
        }

        impl $name {
            /// Wraps a payload.
            pub fn new(vault_id: impl Into<String>, effective_scope: Scope, $($field: $type),+) -> Self {
                let (schema, vault_id) = (<$tag>::V0, vault_id.into());
                Self { schema, vault_id, effective_scope, $($field,)+ $($left_out: 0)? }
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.vault_id == other.vault_id
                    && self.effective_scope == other.effective_scope
                    $(&& self.$field == other.$field)+
            }
        }

        impl Eq for $name {}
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
    } and left_out
}

envelope! {
    /// One page of tasks, by due date with undated ones last, and then by id.
    TaskList, TaskListTag {
        /// The page.
        #[cfg_attr(feature = "schemars", schemars(length(max = crate::MAX_TASK_SUMMARIES)))]
        tasks: Vec<TaskSummary>,
        /// Whether more tasks follow.
        truncated: bool,
    } and left_out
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
