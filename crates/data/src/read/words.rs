//! Telling categories, free text, identifiers and dates apart.

use super::dates::is_date;
use super::roles::Role;
use crate::encode::is_unspaced;
use crate::spelling::{fold, is_plainly_missing};
use crate::strings::Strings;
use crate::table::{Category, Unused, Words};

/// How many cells, spread over the column, are looked at closely.
pub(super) const SAMPLE: usize = 200;
/// From this many rows on, a column's statistics can be trusted over its name.
pub(super) const ENOUGH_ROWS: usize = 20;

/// The words of a column's name in lower case: `customerID` and `customer_id` give the same two.
pub(super) fn name_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for character in name.chars() {
        spaced.extend((after_lower && character.is_uppercase()).then_some(' '));
        spaced.push(character);
        after_lower = character.is_lowercase();
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric() && c != '#');
    words.filter(|word| !word.is_empty()).map(fold).collect()
}

/// Whether a name says that its column identifies something: `id`, `ticket_id`, `Order No.`, `#`.
pub(super) fn is_id_name(name: &str) -> bool {
    let words = name_words(name);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    matches!(
        words[..],
        [.., "id" | "uuid" | "guid" | "#"]
            | ["id" | "unnamed", ..]
            | ["row" | "index" | "idx" | "key" | "no" | "nr" | "rowid"]
            | ["row" | "ticket" | "order" | "case" | "serial", "no" | "nr" | "num" | "number"]
    )
}

fn is_text_name(name: &str) -> bool {
    const NAMES: [&str; 14] = [
        "text",
        "subject",
        "title",
        "body",
        "description",
        "comment",
        "message",
        "summary",
        "note",
        "abstract",
        "content",
        "review",
        "question",
        "sentence",
    ];
    name_words(name).iter().any(|word| NAMES.contains(&word.strip_suffix('s').unwrap_or(word)))
}

/// Roughly how many words a cell has. Two characters of a script without spaces make one.
fn word_count(cell: &str) -> f64 {
    let pieces = cell.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '|'));
    let spaced = pieces.filter(|piece| piece.chars().any(|c| c.is_alphabetic() && !is_unspaced(c)));
    spaced.count() as f64 + cell.chars().filter(|&c| is_unspaced(c)).count() as f64 / 2.0
}

/// What the cells of a column look like.
struct Sample {
    mean_words: f64,
    mostly_dates: bool,
}

impl Sample {
    /// `None` if every cell is blank.
    fn of(cells: &Strings) -> Option<Self> {
        let sample: Vec<&str> = cells.sample(SAMPLE).collect();
        (!sample.is_empty()).then(|| Self {
            mean_words: sample.iter().map(|cell| word_count(cell)).sum::<f64>()
                / sample.len() as f64,
            mostly_dates: 5 * sample.iter().filter(|cell| is_date(cell)).count()
                >= 4 * sample.len(),
        })
    }
}

/// `cells` with `n/a` and its kin made blank, for formats that have no mark for a missing value.
pub(super) fn without_missing(cells: Strings) -> Strings {
    let is_missing = is_plainly_missing;
    if !cells.filled().any(is_missing) {
        return cells;
    }
    // Among codes such as `EU` and `APAC`, `NA` is a region or a country.
    let is_code =
        |cell: &str| (2..=5).contains(&cell.len()) && cell.bytes().all(|b| b.is_ascii_uppercase());
    let others = || cells.iter().filter(|cell| !is_missing(cell));
    let na_is_code =
        others().all(is_code) && others().any(|cell| cell.len() == 2 || cell == "EMEA");
    let is_value = |cell: &str| !is_missing(cell) || na_is_code && cell == "NA";
    cells.iter().map(|cell| if is_value(cell) { cell } else { "" }).collect()
}

/// What a column of words is: what its role says, or else what its cells look like.
pub(super) fn classify(name: &str, role: Role, cells: Strings) -> Words {
    match role {
        Role::Id => Words::Unused(Unused::Identifier, cells),
        Role::Ignore => Words::Unused(Unused::Ignored, cells),
        Role::Category => Words::Category(Category::from_cells(cells.iter())),
        Role::Auto => by_content(name, cells),
        _ => Words::Text(cells),
    }
}

/// Keeps a declared category, unless hardly any of its values repeat.
pub(super) fn reconsider(name: &str, category: Category) -> Words {
    let (distinct, filled) = distinct_and_filled(&category);
    if category.levels.len() <= 2 || 2 * distinct <= filled {
        return Words::Category(category);
    }
    match by_content(name, category.cells().collect()) {
        Words::Category(_) => Words::Category(category),
        other => other,
    }
}

fn distinct_and_filled(category: &Category) -> (usize, usize) {
    let counts = category.counts();
    (counts.iter().filter(|&&count| count > 0).count(), counts.iter().sum())
}

fn by_content(name: &str, cells: Strings) -> Words {
    let Some(Sample { mean_words, mostly_dates }) = Sample::of(&cells) else {
        return Words::Unused(Unused::Empty, cells);
    };
    if mostly_dates {
        return Words::Unused(Unused::Date, cells);
    }
    if mean_words >= 4.0 || mean_words >= 1.5 && is_text_name(name) && !is_id_name(name) {
        return Words::Text(cells);
    }
    let category = Category::from_cells(cells.iter());
    let (distinct, filled) = distinct_and_filled(&category);
    let all_differ = distinct == cells.len() && (distinct > 2 || is_id_name(name));
    let unique = all_differ || distinct >= ENOUGH_ROWS && 10 * distinct >= 9 * filled;
    let varied = all_differ || distinct > 100 || filled >= ENOUGH_ROWS && 2 * distinct > filled;
    if mean_words >= 1.5 && varied && !is_id_name(name) {
        Words::Text(cells)
    } else if unique {
        Words::Unused(Unused::Identifier, cells)
    } else {
        Words::Category(category)
    }
}
