//! A position in the store's text, in eight bytes.

use loop_json::Json;
use loop_schema::input::narrow;

/// The size limit keeps offsets within 30 bits, which leaves room for this flag.
const PLAIN: u32 = 1 << 31;

/// The position of a value in the text. The default means that the value is absent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Span(u32, u32);

impl Span {
    #[inline]
    pub(crate) fn of(json: Json<'_>) -> Self {
        Self(
            narrow(json.span().start),
            narrow(json.span().end) | if json.is_plain() { PLAIN } else { 0 },
        )
    }

    #[inline]
    pub(crate) fn json(self, text: &str) -> Json<'_> {
        Json::from_span(text, self.0 as usize..(self.1 & !PLAIN) as usize)
            .plain(self.1 & PLAIN != 0)
    }

    #[inline]
    pub(crate) fn present(self, text: &str) -> Option<Json<'_>> {
        (self != Self::default()).then(|| self.json(text))
    }
}
