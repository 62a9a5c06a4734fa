//! The one way to declare operations.

/// Declares an enum with a case for each operation, the list of their names, and the function that
/// reads one. An operation's name is written once, so the three cannot disagree.
macro_rules! operations {
    (
        $(#[$meta:meta])*
        $request:ident {$(
            $(#[$case_meta:meta])*
            $case:ident = $($name:literal)|+ { $($argument:ident: $type:ty),* $(,)? }
        )+}
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone)]
        pub struct $request(Operation);

        #[derive(Debug, Clone)]
        enum Operation {
            $($(#[$case_meta])* $case { $($argument: $type),* },)+
        }

        impl $request {
            /// The names of the operations.
            pub const OPERATIONS: &[&str] = &[$($($name),+),+];

            /// Reads the arguments of an operation.
            ///
            /// # Errors
            /// `BAD_REQUEST`. Its detail is the name of the argument at fault, or `op` if the
            /// operation is not one of [`OPERATIONS`](Self::OPERATIONS).
            pub fn read(operation: &str, arguments: &$crate::Arguments<'_>) -> $crate::Result<Self> {
                match operation {
                    $($($name)|+ => Ok(Self(Operation::$case {
                        // A keyword, such as `loop`, is spelled `r#loop` in the declaration.
                        $($argument: arguments.get(stringify!($argument).trim_start_matches("r#"))?),*
                    })),)+
                    _ => Err($crate::arguments::unknown_operation()),
                }
            }
        }
    };
}

pub(crate) use operations;
