//! Telling JSON from YAML and Markdown, and matching the keys in them.

/// The syntax of a text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// JSON, or JSON Lines.
    Json,
    /// YAML.
    Yaml,
    /// Markdown.
    Markdown,
}

impl Syntax {
    /// The syntax that a file's extension implies.
    pub fn of_name(name: &str) -> Option<Self> {
        match &*name.rsplit_once('.')?.1.to_ascii_lowercase() {
            "json" | "jsonl" | "ndjson" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            "md" | "markdown" => Some(Self::Markdown),
            _ => None,
        }
    }
}

/// Whether a text starts like a JSON object. Such a text is parsed as JSON, not as YAML.
pub fn opens_as_json(text: &str) -> bool {
    let opening = text.trim_start().strip_prefix('{').map(str::trim_start);
    opening.is_some_and(|rest| rest.starts_with(['"', '}', '/', '\'', '“']))
}

/// Whether a key is one of our field names, ignoring letter case and separators.
pub fn is_spelling_of(key: &str, name: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = u8> {
        text.bytes().filter(|byte| !b"_- ".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    key.len().abs_diff(name.len()) < 4 && letters(key).eq(letters(name))
}
