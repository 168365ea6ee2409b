//! One cell as a number: with either decimal mark, thousands separators, a sign in any of its
//! places, and a currency or a unit.

use std::borrow::Cow;

use mlc_formats::Cell;
use mlc_io_arff::leading_number;
use unicode_normalization::UnicodeNormalization;

use crate::schema::Decimal;

const CURRENCIES: [&str; 13] =
    ["US$", "R$", "$", "€", "£", "¥", "₹", "₩", "USD", "EUR", "GBP", "CHF", "JPY"];
const UNITS: [&str; 33] = [
    "%", "°C", "°F", "°", "mg", "kg", "g", "lbs", "lb", "oz", "mm", "cm", "km", "m", "mi", "ft",
    "ml", "ms", "sec", "s", "min", "hrs", "h", "hours", "days", "years", "kB", "KB", "MB", "GB",
    "kWh", "kW", "Hz",
];

/// ` in kg` for a message, or nothing if there is no unit.
pub(crate) fn in_unit(unit: &str) -> String {
    if unit.is_empty() { String::new() } else { format!(" in {unit}") }
}

fn is_currency(unit: &str) -> bool {
    CURRENCIES.contains(&unit)
}

pub(crate) fn known_unit(unit: &str) -> Option<&'static str> {
    CURRENCIES.iter().chain(&UNITS).copied().find(|&known| known == unit)
}

/// The first `length` bytes of `text`, if they are a number as programs write it. Digits that may be
/// a code, as in `007`, are not. The bytes after them only speed the reading.
#[inline(always)]
pub(crate) fn plain(text: &[u8], length: usize) -> Option<f64> {
    let (number, used) = leading_number(text)?;
    let padded = (text[0] == b'0') & text.get(1).is_some_and(u8::is_ascii_digit);
    (used == length && !padded && number.abs() < 1e15).then_some(number)
}

/// Whether a plain number such as `1.234` could also be a whole number with a thousands point.
#[inline]
pub(crate) fn could_be_grouped(cell: &[u8]) -> bool {
    match cell.strip_prefix(b"-").or(cell.strip_prefix(b"+")).unwrap_or(cell) {
        [whole @ .., b'.', _, b'0'..=b'9', b'0'..=b'9'] => {
            matches!(whole, [b'1'..=b'9', ..])
                && whole.len() <= 3
                && cell[cell.len() - 3].is_ascii_digit()
        }
        _ => false,
    }
}

/// What a cell is worth under each decimal mark. At least one of them works.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reading {
    pub(crate) point: Option<f64>,
    pub(crate) comma: Option<f64>,
    /// Empty if there is none.
    pub(crate) unit: &'static str,
}

impl Reading {
    pub(crate) fn of(cell: &str) -> Option<Self> {
        if cell.len() > 400 || !cell.chars().take(8).any(char::is_numeric) {
            return None;
        }
        let cell: Cow<'_, str> = if cell.is_ascii() {
            cell.into()
        } else {
            // Compatibility form would also turn `10²` into `102`.
            let is_digit = |c: char| c.is_ascii_digit() || ('０'..='９').contains(&c);
            if cell.chars().any(|c| c.is_numeric() && !is_digit(c)) {
                return None;
            }
            cell.nfkc()
                .map(|c| if matches!(c, '−' | '–') { '-' } else { c })
                .collect::<String>()
                .into()
        };
        let (outer_sign, rest) = split_sign(&cell);
        let (unit, rest) = split_unit(rest);
        let (sign, digits) =
            if outer_sign.is_some() { (outer_sign, rest) } else { split_sign(rest) };
        let value = |mark| unsigned(digits, mark).map(|value| value * sign.unwrap_or(1.0));
        let reading = Self { point: value('.'), comma: value(','), unit };
        reading.point.or(reading.comma).map(|_| reading)
    }

    /// A number that came as one has no locale.
    pub(crate) fn of_cell(cell: &Cell<'_>) -> Option<Self> {
        match cell.as_f64() {
            Some(x) => x.is_finite().then_some(Self { point: Some(x), comma: Some(x), unit: "" }),
            None => Self::of(cell.as_str()?),
        }
    }

    /// The value under `mark`, or else the only one.
    pub(crate) fn value(self, mark: Decimal) -> f64 {
        self.comma.filter(|_| mark == Decimal::Comma).unwrap_or(self.any())
    }

    /// Whether the cell belongs in a column of `unit`. An amount may leave out its currency.
    pub(crate) fn has_unit(self, unit: &str) -> bool {
        let bare_amount =
            is_currency(self.unit) && unit.is_empty() || self.unit.is_empty() && is_currency(unit);
        self.unit == unit || bare_amount || self.any() == 0.0
    }

    pub(crate) fn any(self) -> f64 {
        self.point.or(self.comma).unwrap_or(f64::NAN)
    }
}

/// Accountants write -5 as `(5)`, and some ledgers as `5-`.
fn split_sign(cell: &str) -> (Option<f64>, &str) {
    let negative = (cell.strip_prefix('-').or(cell.strip_suffix('-')))
        .or_else(|| cell.strip_circumfix('(', ')'));
    match (negative, cell.strip_prefix('+')) {
        (Some(rest), _) => (Some(-1.0), rest.trim()),
        (None, Some(rest)) => (Some(1.0), rest),
        (None, None) => (None, cell),
    }
}

fn split_unit(cell: &str) -> (&'static str, &str) {
    let is_digit = |c: char| c.is_ascii_digit();
    if cell.starts_with(is_digit) && cell.ends_with(is_digit) {
        return ("", cell);
    }
    let before =
        CURRENCIES.iter().find_map(|&unit| Some((unit, cell.strip_prefix(unit)?.trim_start())));
    let after = || {
        let mut splits = CURRENCIES
            .iter()
            .chain(&UNITS)
            .filter_map(|&unit| Some((unit, cell.strip_suffix(unit)?.trim_end())));
        splits.find(|(_, rest)| rest.ends_with(is_digit))
    };
    before.or_else(after).unwrap_or(("", cell))
}

fn unsigned(digits: &str, mark: char) -> Option<f64> {
    let other = if mark == '.' { ',' } else { '.' };
    let is_separator = |c: char| c == other || matches!(c, ' ' | '\'' | '’');
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    if !digits.starts_with(|c: char| c.is_ascii_digit() || c == mark)
        || fraction.contains(is_separator)
    {
        return None;
    }
    let grouped = whole.contains(is_separator);
    if grouped {
        let groups: Vec<&str> = whole.split(is_separator).collect();
        let [first, middle @ .., last] = &groups[..] else { return None };
        // In India the groups before the last have two digits: 12,34,567.
        let all_have = |length| middle.iter().all(|group| group.len() == length);
        let sized = (1..=3).contains(&first.len())
            && last.len() == 3
            && (all_have(3) || mark == '.' && all_have(2) && whole.contains(','));
        if !sized
            || first.starts_with('0')
            || !groups.concat().bytes().all(|byte| byte.is_ascii_digit())
        {
            return None;
        }
    }
    let number = if grouped || digits.contains(',') {
        fast_float2::parse(format!(
            "{}{}",
            whole.replace(is_separator, ""),
            digits[whole.len()..].replacen(mark, ".", 1)
        ))
    } else {
        fast_float2::parse(digits)
    };
    number.ok().filter(|number: &f64| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_read_under_each_decimal_mark() {
        for (cell, point, comma, unit) in [
            ("12", Some(12.0), Some(12.0), ""),
            ("1.234", Some(1.234), Some(1234.0), ""),
            ("0.234", Some(0.234), None, ""),
            ("1,234.5", Some(1234.5), None, ""),
            ("1.234,5", None, Some(1234.5), ""),
            ("1\u{a0}234,5 €", None, Some(1234.5), "€"),
            ("1'234'567", Some(1234567.0), Some(1234567.0), ""),
            ("12,34,567", Some(1234567.0), None, ""),
            ("1,5E-3", None, Some(0.0015), ""),
            ("($12.50)", Some(-12.5), None, "$"),
            ("$-3", Some(-3.0), Some(-3.0), "$"),
            ("−４", Some(-4.0), Some(-4.0), ""),
            ("7.5-", Some(-7.5), None, ""),
            ("15 ms", Some(15.0), Some(15.0), "ms"),
        ] {
            assert_eq!(Reading::of(cell), Some(Reading { point, comma, unit }), "{cell}");
        }
        for cell in
            ["", "inf", "1e999", "about 5", "1,2,3", "31.01.2024", "--5", "5-6", "10²", "12 34"]
        {
            assert_eq!(Reading::of(cell), None, "{cell}");
        }
    }

    #[test]
    fn the_quick_check_for_grouping_agrees_with_the_full_reading() {
        for cell in
            ["1.234", "-999.000", "0.234", "1234.567", "1.23", "1.2345", "1.e10", "12", ".123"]
        {
            let reading = Reading::of(cell).unwrap();
            let ambiguous = reading.comma.is_some() && reading.comma != reading.point;
            assert_eq!(could_be_grouped(cell.as_bytes()), ambiguous, "{cell}");
        }
    }
}
