//! Converting a byte offset into a line and a column.

/// Counts lines and columns forward through a text. Both start at 1, and columns are characters.
#[derive(Debug)]
pub struct Cursor<'a> {
    text: &'a [u8],
    offset: usize,
    line: usize,
    column: usize,
}

impl<'a> Cursor<'a> {
    /// Creates a cursor at the start of `text`.
    pub fn new(text: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { text: text.as_ref(), offset: 0, line: 1, column: 1 }
    }

    /// Advances to the byte `offset`, and returns its line and column. It never moves backward.
    pub fn advance(&mut self, offset: usize) -> (usize, usize) {
        let offset = offset.clamp(self.offset, self.text.len());
        let mut passed = &self.text[self.offset..offset];
        if let Some(last) = memchr::memrchr(b'\n', passed) {
            self.line += memchr::memchr_iter(b'\n', passed).count();
            self.column = 1;
            passed = &passed[last + 1..];
        }
        self.column += passed.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        self.offset = offset;
        (self.line, self.column)
    }
}
