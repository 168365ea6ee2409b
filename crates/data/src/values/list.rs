//! A list as any program prints it.
//!
//! ```text
//! value = string | group | call | bare
//! group = "[" items "]" | "(" items ")" | "{" items "}"
//! call  = name group             array([..], dtype=object), np.str_('a'), c("a", "b"), set()
//! items = (key (":" | "="))? value, with commas or only space between them
//! ```
//!
//! A group with keys is an object. A call stands for its arguments, without the named ones.

use mlc_formats::Cell;

use crate::spelling::is_plainly_missing;

const DEEPEST: usize = 32;
/// Calls that are lists even with bare arguments or none. Any other `name(word)` is a tag.
const LIST_CALLS: &str = "array arraybuffer c character frozenset list listbuffer seq set tensor \
                          tuple vector wrappedarray";

/// The list or object that `text` prints, or `None` if it is not one throughout.
///
/// One bare item in brackets comes back as text, which may have separators of its own: `[a b]`.
pub(crate) fn parse_list(text: &str) -> Option<Cell<'static>> {
    if !text.ends_with([']', ')', '}', '>']) {
        return None;
    }
    if let Some(inside) = text.strip_prefix('<') {
        let tags = inside.strip_suffix('>')?.split("><");
        return tags
            .map(|tag| (!tag.contains(['<', '>'])).then(|| owned(tag)))
            .collect::<Option<_>>()
            .map(Cell::List);
    }
    let (mut parser, mut groups) = (Parser { rest: text, depth: 0 }, Vec::new());
    while !parser.rest.is_empty() {
        groups.push(parser.group_or_call()?);
        parser.skip_space();
    }
    if groups.len() == 1 { groups.pop() } else { Some(Cell::List(groups.into())) }
}

fn owned(text: &str) -> Cell<'static> {
    text.to_owned().into()
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl Parser<'_> {
    fn skip_space(&mut self) {
        self.rest = self.rest.trim_start();
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_space();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// The name that `rest` starts with, which may be empty, and what follows it.
    fn name(&self) -> (&str, &str) {
        let after =
            self.rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_.".contains(c));
        (&self.rest[..self.rest.len() - after.len()], after)
    }

    /// The length of the name before the bracket, if a group or a call starts here.
    fn opening(&self) -> Option<usize> {
        let (name, after) = self.name();
        let inside = after.strip_prefix(['[', '(', '{'])?;
        let is_call = name.is_empty()
            || inside.starts_with(['\'', '"', '[', '{'])
            || LIST_CALLS.split(' ').any(|known| name.eq_ignore_ascii_case(known))
            || self.depth > 0 && (name.contains('.') || inside.contains('='));
        is_call.then_some(name.len())
    }

    fn group_or_call(&mut self) -> Option<Cell<'static>> {
        let name = self.opening().filter(|_| self.depth < DEEPEST)?;
        let (is_call, is_empty) = (name > 0, self.rest.starts_with("character(0)"));
        let close = match self.rest.as_bytes()[name] {
            b'[' => "]",
            b'(' => ")",
            _ => "}",
        };
        self.rest = &self.rest[name + 1..];
        self.depth += 1;
        let (mut items, mut fields, mut lone_bare) = (Vec::new(), Vec::new(), None);
        while !self.eat(close) {
            let keyword = if is_call { self.keyword() } else { None };
            let (value, is_bare) = self.value(close)?;
            match keyword {
                Some(key) => fields.push((key, value)),
                None if !is_bare && (self.eat(":") || self.eat("=>")) => {
                    fields.push((value.to_string(), self.value(close)?.0));
                }
                None => {
                    lone_bare = (is_bare && items.is_empty()).then(|| value.clone());
                    items.push(value);
                }
            }
            self.eat(",");
        }
        self.depth -= 1;
        Some(match (&items[..], lone_bare) {
            _ if is_empty => Cell::List([].into()),
            ([], _) if !fields.is_empty() => Cell::Object(fields.into()),
            ([_], Some(Cell::Text(text))) => spaced_numbers(&text).unwrap_or(Cell::Text(text)),
            ([only], _) if is_call && (self.depth > 0 || only.as_str().is_none()) => only.clone(),
            _ => Cell::List(items.into()),
        })
    }

    /// Takes the `name=` of a named argument.
    fn keyword(&mut self) -> Option<String> {
        let (name, after) = self.name();
        let (name, rest) = (name.to_owned(), after.trim_start().strip_prefix('=')?.len());
        self.rest = &self.rest[self.rest.len() - rest..];
        Some(name)
    }

    /// A value, and whether it was bare.
    fn value(&mut self, close: &str) -> Option<(Cell<'static>, bool)> {
        self.skip_space();
        let start = self.rest;
        // Python marks bytes and old Unicode strings with a letter.
        self.rest = start
            .strip_prefix(['u', 'b'])
            .filter(|rest| rest.starts_with(['\'', '"']))
            .unwrap_or(start);
        if self.rest.starts_with(['\'', '"']) {
            return Some((self.string()?.into(), false));
        }
        if self.opening().is_some() {
            return Some((self.group_or_call()?, false));
        }
        let mut depth = 0_usize;
        let end = start.find(|c: char| {
            let ends = depth == 0 && (c == ',' || close.starts_with(c));
            depth += usize::from("[({".contains(c));
            depth = depth.saturating_sub(usize::from("])}".contains(c)));
            ends
        })?;
        self.rest = &start[end..];
        Some((bare(start[..end].trim_end()), true))
    }

    /// A quote inside is doubled, as in SQL, or follows a backslash.
    fn string(&mut self) -> Option<String> {
        let mut chars = self.rest.chars();
        let (quote, mut text) = (chars.next()?, String::new());
        loop {
            match chars.next()? {
                '\\' => text.push(escaped(&mut chars)?),
                c if c != quote => text.push(c),
                _ if !text.is_empty() && chars.as_str().starts_with(quote) => {
                    text.extend(chars.next());
                }
                _ => break,
            }
        }
        self.rest = chars.as_str();
        Some(text)
    }
}

/// The character that follows a backslash stands for.
fn escaped(chars: &mut std::str::Chars<'_>) -> Option<char> {
    fn hex(chars: &mut std::str::Chars<'_>, digits: usize) -> Option<u32> {
        (0..digits).try_fold(0, |code, _| Some(16 * code + chars.next()?.to_digit(16)?))
    }
    match chars.next()? {
        'n' => Some('\n'),
        't' => Some('\t'),
        'r' => Some('\r'),
        'x' => char::from_u32(hex(chars, 2)?),
        'U' => char::from_u32(hex(chars, 8)?),
        'u' => {
            let first = hex(chars, 4)?;
            char::from_u32(first).or_else(|| {
                // JSON writes a character past U+FFFF as a surrogate pair.
                let second = chars.nth(1).and_then(|_| hex(chars, 4))?;
                char::decode_utf16([first as u16, second as u16]).next()?.ok()
            })
        }
        other => Some(other),
    }
}

fn bare(word: &str) -> Cell<'static> {
    match word {
        "None" | "nil" => Cell::Null,
        _ if is_plainly_missing(word) => Cell::Null,
        "True" | "true" | "TRUE" => Cell::Bool(true),
        "False" | "false" | "FALSE" => Cell::Bool(false),
        _ => owned(word),
    }
}

/// NumPy prints `[ 3 14]` and `[ True False]`.
fn spaced_numbers(text: &str) -> Option<Cell<'static>> {
    let item = |word: &str| match bare(word) {
        Cell::Text(word) if fast_float2::parse::<f64, _>(&*word).is_err() => None,
        item => Some(item),
    };
    text.split_whitespace().map(item).collect::<Option<_>>().map(Cell::List)
}

/// Appends the numbers of a cell that is a list of them, typed or printed. NaN is a missing one.
pub(crate) fn push_vector(cell: &Cell<'_>, numbers: &mut Vec<f32>) -> Option<()> {
    let mut push =
        |number: Option<f32>| number.filter(|x| !x.is_infinite()).map(|x| numbers.push(x));
    match cell {
        Cell::Vector(values) => values.iter().try_for_each(|&value| push(Some(value))),
        Cell::List(items) => items.iter().try_for_each(|item| {
            push(item.as_f64().map(|x| x as f32).or(item.is_null().then_some(f32::NAN)))
        }),
        Cell::Text(text) => {
            let inside = text.strip_circumfix(['[', '{', '('], [']', '}', ')'])?;
            let words = inside.split([',', ' ', '\n', '\r']).filter(|word| !word.is_empty());
            words.into_iter().try_for_each(|word| {
                push(
                    fast_float2::parse(word)
                        .ok()
                        .or_else(|| bare(word).is_null().then_some(f32::NAN)),
                )
            })
        }
        _ => None,
    }
}
