//! An index of the references that an audit record holds.

use std::collections::HashSet;

use loop_schema::Result;
use loop_schema::internal::Reader;

/// A set of references, for [`Checker::audit`](crate::Checker::audit).
///
/// ```
/// # use loop_state::AuditIndex;
/// let index = AuditIndex::parse(r#"{"runs": [{"id": "exec-0412"}]}"#)?;
/// assert!(index.contains("exec-0412") && !index.contains("runs"));
/// # Ok::<(), loop_state::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct AuditIndex(HashSet<Box<str>>);

impl AuditIndex {
    /// Takes each line of a plain text as a reference, or each string value of JSON or JSON Lines.
    ///
    /// # Errors
    /// [`Code::ParseError`](crate::Code::ParseError) if the text opens as JSON and is not.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let mut index = Self::default();
        let mut reader = Reader::new(text, 0);
        let opening = text.trim_start().trim_start_matches(['[', ' ', '\t', '\r', '\n']);
        if opening.starts_with(['{', '"', ']'])
            || loop_schema::internal::Json::parse(text).is_ok_and(|json| json.first() == b'[')
        {
            while reader.peek().is_some() {
                index.collect(&mut reader)?;
            }
        } else {
            text.lines().for_each(|line| index.insert(line));
        }
        Ok(index)
    }

    /// Whether the index holds exactly this reference.
    pub fn contains(&self, reference: &str) -> bool {
        self.0.contains(reference)
    }

    fn collect(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        let value = match reader.peek() {
            Some(b'{') => reader.object(|reader, _| self.collect(reader))?,
            Some(b'[') => reader.array(|reader| self.collect(reader))?,
            _ => reader.value()?,
        };
        self.insert(&value.as_str().unwrap_or_default());
        Ok(())
    }

    fn insert(&mut self, reference: &str) {
        self.0.extend(Some(reference.trim()).filter(|text| !text.is_empty()).map(Box::from));
    }
}
