//! Finding the record in a Markdown file.

use std::ops::Range;

/// Whether a text is Markdown with a record in a fenced block.
pub fn has_block(text: &str) -> bool {
    !blocks(text).is_empty()
}

/// The content of each fenced YAML or JSON block that has the key `loop_state`.
pub(crate) fn blocks(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    // The fence, whether it may hold YAML, where its content starts, and whether the key was seen.
    let mut open: Option<(&str, bool, usize, bool)> = None;
    let mut end = front_matter(text);
    for line in text[end..].split_inclusive('\n') {
        let start = end;
        end += line.len();
        let bare = line.trim();
        // A block may open on the first line of a list item.
        let bare = if open.is_none() { bare.trim_start_matches(['-', '*', ' ']) } else { bare };
        let mark = if bare.starts_with('~') { '~' } else { '`' };
        let (fence, info) = bare.split_at(bare.len() - bare.trim_start_matches(mark).len());
        match &mut open {
            // The text is a YAML record itself, and any fence is inside one of its values.
            None if line.starts_with("loop_state:") || line.starts_with("current_goal:") => {
                return Vec::new();
            }
            None if fence.len() >= 3 && !info.contains('`') => {
                let language =
                    info.split_whitespace().next().unwrap_or("yaml").to_ascii_lowercase();
                open = Some((fence, ["yaml", "yml", "json"].contains(&&*language), end, false));
            }
            None => {}
            Some((opening, _, content, has_key))
                if fence.starts_with(*opening) && info.is_empty() =>
            {
                found.extend(has_key.then(|| without_markers(text, *content..start)));
                open = None;
            }
            Some((_, is_yaml, _, has_key)) => {
                let key = bare.trim_start_matches(['{', ' ']);
                *has_key |= *is_yaml
                    && (key.starts_with("loop_state:") || key.starts_with("\"loop_state\""))
            }
        }
    }
    found.extend(open.filter(|open| open.3).map(|open| open.2..end));
    found
}

/// A block without the `---` and `...` around its document. YAML accepts them only at the start of a
/// line, but a block in a list is indented.
fn without_markers(text: &str, mut block: Range<usize>) -> Range<usize> {
    let (mut end, mut has_content) = (block.start, false);
    for line in text[block.clone()].split_inclusive('\n') {
        end += line.len();
        match line.trim() {
            "---" if !has_content => block.start = end,
            "---" | "..." if text[end..block.end].trim().is_empty() => {
                return block.start..end - line.len();
            }
            bare => has_content |= !bare.is_empty() && !bare.starts_with('#'),
        }
    }
    block
}

/// The length of the front matter, which is skipped because its keys are not the record's.
fn front_matter(text: &str) -> usize {
    text.strip_prefix("---")
        .and_then(|rest| rest.find("\n---"))
        .map_or(0, |end| end + "---\n---".len())
}
