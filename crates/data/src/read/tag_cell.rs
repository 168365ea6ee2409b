//! The tags in one cell, whether it is a list, prints one, or has separators between them.

use mlc_formats::Cell;

use crate::schema::TagSyntax;
use crate::spelling::is_missing;
use crate::values::parse_list;

/// The cell of a row that is known to have none of the tags, as opposed to a blank one.
pub(crate) const NO_TAGS: &str = "(none)";
/// What separates tags without further evidence, from the least to the most likely to be in a name.
pub(super) const SEPARATORS: [&str; 8] = ["\n", "\t", ";", "；", "|", "、", "，", ","];
/// The keys under which an object may have its tag, in order of preference.
const NAME_KEYS: [&str; 8] = ["name", "label", "tag", "title", "term", "value", "text", "category"];
/// What joins the steps of a path in a taxonomy.
const PATH_STEP: &str = " > ";

/// A cell of a tags column, with any printed list parsed.
pub(super) enum TagCell<'a> {
    /// Nobody has tagged the row.
    Blank,
    /// Text that may have separators.
    Text(std::borrow::Cow<'a, str>),
    /// A list, an object or a number.
    Typed(Cell<'a>),
}

impl<'a> TagCell<'a> {
    pub(super) fn of(cell: Cell<'a>) -> Self {
        match cell {
            Cell::Null => Self::Blank,
            Cell::Text(text) if is_missing(&text) => Self::Blank,
            Cell::Text(text) if text.eq_ignore_ascii_case(NO_TAGS) => {
                Self::Typed(Cell::List([].into()))
            }
            Cell::Text(text) => match parse_list(&text) {
                Some(Cell::Text(inner)) => Self::Text(inner),
                Some(list) => Self::of(list),
                None => Self::Text(text),
            },
            // Splitting or grouping a blank cell gives `['']` or `[nan]`.
            Cell::List(items) if matches!(&items[..], [only] if only.is_null() || only.as_str() == Some("")) => {
                Self::Blank
            }
            typed => Self::Typed(typed),
        }
    }

    /// Calls `f` with each item in order. A null or blank item is empty.
    pub(super) fn for_each_item(&self, syntax: &TagSyntax, f: &mut impl FnMut(&str)) {
        match self {
            Self::Blank => {}
            Self::Text(text) if syntax.positions == Some(text.len()) && is_bits(text) => {
                (0..text.len()).for_each(|at| f(&text[at..=at]));
            }
            Self::Text(text) => split(text, syntax, f),
            Self::Typed(cell) => walk(cell, false, f),
        }
    }
}

/// Whether `text` is like `00101`.
pub(super) fn is_bits(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'0' | b'1'))
}

fn walk(cell: &Cell<'_>, in_object: bool, f: &mut impl FnMut(&str)) {
    match cell {
        Cell::Vector(values) => {
            values.iter().for_each(|&value| f(&Cell::float(value.into()).into_text()));
        }
        Cell::List(items) => {
            for item in items.iter() {
                match item {
                    Cell::List(inner) => walk_inner(inner, in_object, f),
                    Cell::Object(fields) => walk_object(fields, true, f),
                    other => walk(other, in_object, f),
                }
            }
        }
        Cell::Object(fields) => walk_object(fields, false, f),
        scalar => f(scalar.borrowed().into_text().trim()),
    }
}

/// A list in a list is a path, a name with its score or span, or more tags.
fn walk_inner(items: &[Cell<'static>], in_object: bool, f: &mut impl FnMut(&str)) {
    let is_number = |text: &str| fast_float2::parse::<f64, _>(text).is_ok();
    let names: Vec<&str> =
        items.iter().filter_map(Cell::as_str).filter(|text| !is_number(text)).collect();
    match names[..] {
        [name] => f(name.trim()),
        [_, _, ..] if in_object => f(&names.join(PATH_STEP)),
        _ => items.iter().for_each(|item| walk(item, in_object, f)),
    }
}

/// An object has a name, or says yes or no to each of its keys, or wraps lists and objects.
///
/// In a list its name comes first, so that `[{"name": "no"}]` is the tag `no`.
fn walk_object(fields: &[(String, Cell<'static>)], in_list: bool, f: &mut impl FnMut(&str)) {
    let named = |wanted: &str| {
        let field = fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(wanted));
        field.and_then(|(_, value)| value.as_str())
    };
    let answer = |value: &Cell<'_>| match value {
        Cell::Null => Some(false),
        other => crate::spelling::label_value(&other.borrowed().into_text()),
    };
    let is_nested = |value: &&Cell<'_>| matches!(value, Cell::List(_) | Cell::Object(_));
    let values = || fields.iter().map(|(_, value)| value);
    let has_name = NAME_KEYS[..3].iter().any(|key| named(key).is_some());
    if !has_name && values().any(|value| is_nested(&value)) {
        values().filter(is_nested).for_each(|value| walk(value, true, f));
    } else if !(in_list && has_name) && values().all(|value| answer(value).is_some()) {
        fields.iter().filter(|(_, value)| answer(value) == Some(true)).for_each(|(key, _)| f(key));
    } else if let Some(name) = NAME_KEYS.iter().find_map(|key| named(key)) {
        f(name.trim());
    } else {
        let is_word = |text: &&str| fast_float2::parse::<f64, _>(text).is_err();
        match values().filter_map(Cell::as_str).filter(is_word).collect::<Vec<_>>()[..] {
            [only] => f(only.trim()),
            // The check of the names refuses this, and shows it.
            _ => f(&Cell::Object(fields.into()).to_string()),
        }
    }
}

/// Cuts `text` at the separators, but not inside quotes or a whole name. Commas and spaces do not
/// cut inside brackets either.
pub(super) fn split(text: &str, syntax: &TagSyntax, f: &mut impl FnMut(&str)) {
    let separator_at = |rest: &str| syntax.separators.iter().find(|mark| rest.starts_with(*mark));
    let ends_item = |rest: &str| {
        rest.trim().is_empty() || separator_at(rest).or(separator_at(rest.trim_start())).is_some()
    };
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let quoted =
            rest.strip_prefix(['"', '\'']).and_then(|inside| inside.split_once(&rest[..1]));
        let whole = syntax
            .whole_names
            .iter()
            .filter_map(|name| Some((name.as_str(), rest.strip_prefix(name)?)));
        let (item, after) = (quoted.into_iter().chain(whole))
            .find(|(_, after)| ends_item(after))
            .unwrap_or_else(|| rest.split_at(item_end(rest, &syntax.separators)));
        if !item.trim().is_empty() {
            f(item.trim());
        }
        let after = if separator_at(after).is_some() { after } else { after.trim_start() };
        rest = after[separator_at(after).map_or(0, String::len)..].trim_start();
    }
}

fn item_end(text: &str, separators: &[String]) -> usize {
    let mut closed_at = 0;
    for (at, byte) in text.bytes().enumerate() {
        if byte == b'(' && at >= closed_at {
            closed_at = text[at..].find(')').map_or(0, |length| at + length);
        }
        let is_guarded = at < closed_at && matches!(byte, b',' | b' ');
        let starts = |mark: &String| {
            mark.as_bytes().first() == Some(&byte)
                && text.as_bytes()[at..].starts_with(mark.as_bytes())
        };
        if !is_guarded && separators.iter().any(starts) {
            return at;
        }
    }
    text.len()
}

/// Tags as one cell that reads back to them: `a;b`, or `["a","b"]` if their names need it.
pub fn join_tags(tags: &[&str]) -> String {
    let is_plain = |tag: &&str| {
        *tag == tag.trim()
            && !tag.starts_with(['"', '\''])
            && !SEPARATORS.iter().any(|mark| tag.contains(mark))
    };
    let plain = tags.join(";");
    let is_text =
        matches!(TagCell::of(plain.as_str().into()), TagCell::Text(text) if text == plain);
    if tags.is_empty() || is_text && tags.iter().all(is_plain) {
        return plain;
    }
    serde_json::Value::from(tags).to_string()
}
