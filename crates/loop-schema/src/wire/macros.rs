//! The macros behind every validated string and closed enum.

/// Implements `Display`, `AsRef<str>` and serde for a type with `as_str`. Serde reads with `$read`, or
/// else with `FromStr`.
#[doc(hidden)]
#[macro_export]
macro_rules! string_traits {
    ($name:ident) => {
        $crate::string_traits!($name, str::parse);
    };
    ($name:ident, $read:path) => {
        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                self.as_str()
            }
        }

        const _: () = {
            use $crate::wire::serde::{Deserialize, Deserializer, Serialize, Serializer, de};

            impl Serialize for $name {
                fn serialize<S: Serializer>(
                    &self,
                    to: S,
                ) -> ::std::result::Result<S::Ok, S::Error> {
                    to.serialize_str(self.as_str())
                }
            }

            struct Visitor;

            impl de::Visitor<'_> for Visitor {
                type Value = $name;

                fn expecting(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                    f.write_str("a string")
                }

                fn visit_str<E: de::Error>(self, text: &str) -> ::std::result::Result<$name, E> {
                    $read(text).map_err(E::custom)
                }
            }

            impl<'de> Deserialize<'de> for $name {
                fn deserialize<D: Deserializer<'de>>(
                    from: D,
                ) -> ::std::result::Result<Self, D::Error> {
                    from.deserialize_str(Visitor)
                }
            }
        };
    };
}

/// Declares an enum whose variants are fixed strings on the wire. `$noun` names it in errors.
#[doc(hidden)]
#[macro_export]
macro_rules! string_enum {
    (
        $(#[$meta:meta])*
        $name:ident, $noun:literal { $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)+ }
    ) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $(#[$meta])*
        pub enum $name {
            $(
                #[doc = concat!("`", $text, "`.")]
                $(#[$variant_meta])*
                $variant,
            )+
        }

        impl $name {
            /// The spelling on the wire.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = $crate::Error;

            fn from_str(text: &str) -> $crate::Result<Self> {
                match text {
                    $($text => Ok(Self::$variant),)+
                    _ => Err($crate::Error::not_one_of($noun, text, &[$($text),+])),
                }
            }
        }

        $crate::string_traits!($name);
        $crate::string_schema!($name, { "enum": [$($text),+] });
    };
}

/// Implements `JsonSchema` for a string type, given the keywords that constrain it.
#[cfg(feature = "schemars")]
#[doc(hidden)]
#[macro_export]
macro_rules! string_schema {
    ($name:ident, { $($keywords:tt)* }) => {
        const _: () = {
            use $crate::wire::schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

            impl JsonSchema for $name {
                fn schema_name() -> ::std::borrow::Cow<'static, str> {
                    stringify!($name).into()
                }

                fn json_schema(_: &mut SchemaGenerator) -> Schema {
                    json_schema!({ "type": "string", $($keywords)* })
                }
            }
        };
    };
}

/// Does nothing without the `schemars` feature.
#[cfg(not(feature = "schemars"))]
#[doc(hidden)]
#[macro_export]
macro_rules! string_schema {
    ($($ignored:tt)*) => {};
}
