//! Finding XML elements, and editing them in place.

use std::ops::Range;

use roxmltree::{Document, Node};

use crate::error::WriteError;

pub(super) fn parse(text: &str) -> Result<Document<'_>, WriteError> {
    Document::parse(text)
        .map_err(|error| format!("the original workbook is damaged ({error})").into())
}

pub(super) fn children<'a, 'i>(
    node: Node<'a, 'i>,
    name: &str,
) -> impl DoubleEndedIterator<Item = Node<'a, 'i>> {
    node.children().filter(move |child| child.has_tag_name(name))
}

pub(super) fn child<'a, 'i>(node: Node<'a, 'i>, name: &str) -> Option<Node<'a, 'i>> {
    children(node, name).next()
}

/// The namespace prefix of an element, with its colon.
pub(super) fn prefix<'i>(node: Node<'_, 'i>) -> &'i str {
    let tag = &node.document().input_text()[node.range().start + 1..];
    let name = tag.split([' ', '\t', '\n', '\r', '>', '/']).next().unwrap_or_default();
    &name[..name.find(':').map_or(0, |at| at + 1)]
}

/// Changes to XML text. Everything else stays byte for byte.
#[derive(Default)]
pub(super) struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    pub(super) fn replace(&mut self, range: Range<usize>, xml: String) {
        self.0.push((range, xml));
    }

    pub(super) fn insert(&mut self, at: usize, xml: String) {
        self.replace(at..at, xml);
    }

    /// Changes an attribute, if the element has it.
    pub(super) fn set(&mut self, node: Node<'_, '_>, name: &str, value: impl ToString) {
        self.0.extend(
            node.attribute_node(name).map(|found| (found.range_value(), value.to_string())),
        );
    }

    pub(super) fn apply(mut self, text: &str) -> String {
        self.0.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut edited, mut copied) = (String::with_capacity(text.len()), 0);
        for (range, xml) in &self.0 {
            edited.extend([&text[copied.min(range.start)..range.start], xml]);
            copied = range.end;
        }
        edited + &text[copied..]
    }
}
