//! Recognising dates and times. They are only set aside, so their order of parts does not matter.

use super::words::name_words;

const MONTHS: [&str; 20] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
    "januar",
    "februar",
    "märz",
    "mai",
    "juni",
    "juli",
    "oktober",
    "dezember",
];
const DAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const FILLERS: [&str; 20] = [
    "de", "t", "z", "am", "pm", "st", "nd", "rd", "th", "at", "of", "utc", "gmt", "cet", "cest",
    "est", "pst", "年", "月", "日",
];

/// Whether a cell is a date or a time of day, such as `2024-01-31T09:30Z`, `31/1/24` or `Jan 2024`.
pub(super) fn is_date(cell: &str) -> bool {
    if cell.len() > 48 {
        return false;
    }
    let cell = cell.to_lowercase();
    let abbreviates = |word: &str, names: &[&str]| {
        word.len() >= 3 && names.iter().any(|name| name.starts_with(word))
    };
    let words = || cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let known =
        |word| abbreviates(word, &MONTHS) || abbreviates(word, &DAYS) || FILLERS.contains(&word);
    let numbers: Vec<&str> =
        cell.split(|c: char| !c.is_ascii_digit()).filter(|n| !n.is_empty()).collect();

    let up_to =
        |number: &str, most: u8| number.len() <= 2 && number.parse().is_ok_and(|n: u8| n <= most);
    let is_day = |number: &str| up_to(number, 31) && !number.trim_start_matches('0').is_empty();
    let is_year = |number: &str| number.len() == 4 && ("1800".."2200").contains(&number);
    // One unknown word beside a year may be a time zone, or a month in another language.
    let unknown = words().filter(|&word| !known(word)).count();
    if numbers.is_empty()
        || unknown > usize::from(numbers.len() > 1 && numbers.iter().any(|number| is_year(number)))
    {
        return false;
    }
    let separator = cell.trim_start_matches(|c: char| c.is_ascii_digit()).chars().next();
    match (separator, &numbers[..]) {
        _ if words().any(|word| abbreviates(word, &MONTHS)) => true,
        (Some(':'), [hour, minute, ..]) => up_to(hour, 24) && minute.len() == 2,
        (Some('-' | '/' | '.' | '年'), [year, month, ..]) if is_year(year) => {
            up_to(month, 12) && (numbers.len() > 2 || separator != Some('.'))
        }
        // `1.2.10` is a version; a date with dots and a short year pads its month.
        (Some(mark @ ('-' | '/' | '.')), [day, month, year, ..]) => {
            let short_year = year.len() == 2 && (mark != '.' || month.len() == 2);
            is_day(day) && is_day(month) && (is_year(year) || short_year)
        }
        (_, [day, year, ..]) if unknown == 1 && cell.starts_with(day) => {
            is_day(day) && is_year(year)
        }
        (Some('-' | '/'), [month, year]) => up_to(month, 12) && is_year(year),
        _ => false,
    }
}

/// Whether a numeric column holds dates: `20240131`, or, if its name agrees, Unix times or a
/// spreadsheet's day numbers.
pub(super) fn are_dates(name: &str, mut values: impl Iterator<Item = f64> + Clone) -> bool {
    let compact = |value: f64| {
        let (month, day) = (value as u64 / 100 % 100, value as u64 % 100);
        (19e6..22e6).contains(&value)
            && value.fract() == 0.0
            && (1..=12).contains(&month)
            && (1..=31).contains(&day)
    };
    let unix = |value: f64| (3e8..4e9).contains(&value) || (3e11..4e12).contains(&value);
    let named = |hints: &[&str]| name_words(name).iter().any(|word| hints.contains(&word.as_str()));
    let day_hints = [
        "date",
        "datum",
        "datetime",
        "timestamp",
        "created",
        "opened",
        "updated",
        "closed",
        "at",
        "on",
    ];
    values.clone().all(compact)
        || values.clone().all(unix) && (named(&day_hints) || named(&["time", "ts", "epoch", "utc"]))
        || values.all(|value| (2e4..6e4).contains(&value)) && named(&day_hints)
}
