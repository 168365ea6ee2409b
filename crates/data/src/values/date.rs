//! One cell as a date or a time of day, in seconds since 1970.
//!
//! `jiff` reads ISO 8601. No library reads the rest of what people type without being told its
//! format, so that is cut into numbers and a month's name here, and `jiff` checks the result.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use mlc_formats::Cell;

use super::number::Reading;
use crate::schema::DateOrder;

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
const DAY: f64 = 86_400.0;
/// In English, German, French, Spanish, Italian, Portuguese and Dutch. Three letters or more will do.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const FILLERS: &str =
    "de del t z am pm a p m st nd rd th er at of um uhr utc gmt 年 月 日 년 월 일";

/// What a cell is worth with its day first and with its month first. At least one of them works.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DateReading {
    pub(crate) day_first: Option<f64>,
    pub(crate) month_first: Option<f64>,
}

impl DateReading {
    fn certain(date: DateTime) -> Self {
        Self { day_first: Some(seconds(date)), month_first: Some(seconds(date)) }
    }

    pub(crate) fn of_cell(cell: &Cell<'_>) -> Option<Self> {
        match cell {
            Cell::Date(date) => Some(Self::certain(*date)),
            Cell::Text(text) => Self::of(text),
            number => compact_date(number.as_f64()?).map(Self::certain),
        }
    }

    /// Like [`Self::of_cell`], in a column that is known to hold dates. A number there may also be a
    /// spreadsheet's day from 1954 to 2064, or a Unix time in seconds or a smaller unit.
    pub(crate) fn among_dates(cell: &Cell<'_>) -> Option<Self> {
        /// A spreadsheet's number for 1970-01-01.
        const EPOCH_DAY: f64 = 25_569.0;
        Self::of_cell(cell).or_else(|| {
            let number = Reading::of_cell(cell)?.any();
            let mut unix = [1.0, 1e3, 1e6, 1e9].into_iter().map(|per_second| number / per_second);
            let day = (2e4..6e4).contains(&number).then(|| ((number - EPOCH_DAY) * DAY).round());
            let seconds = day.or_else(|| unix.find(|seconds| (1e8..5e9).contains(seconds)))?;
            Some(Self { day_first: Some(seconds), month_first: Some(seconds) })
        })
    }

    /// Reads `2024-01-31T09:30Z`, `20240131`, `31/1/24 9:30 PM`, `Jan 2024`, `09:30` and the like.
    fn of(cell: &str) -> Option<Self> {
        if cell.len() > 64 {
            return None;
        }
        if let Ok(number) = fast_float2::parse(cell) {
            return compact_date(number).map(Self::certain);
        }
        if cell.as_bytes().get(4) == Some(&b'-') {
            let in_utc = |instant: Timestamp| EPOCH.checked_add(instant.as_duration()).ok();
            let zoned = (cell.len() > 16).then(|| cell.parse().ok().and_then(in_utc)).flatten();
            if let Some(date) = zoned.or_else(|| cell.parse().ok()) {
                return Some(Self::certain(date));
            }
        }
        Self::of_parts(&cell.to_lowercase())
    }

    fn of_parts(cell: &str) -> Option<Self> {
        let (mut month, mut unknown_words) = (None, 0);
        let abbreviates = |word: &str, names: &str| {
            word.len() >= 3 && names.split(' ').any(|name| name.starts_with(word))
        };
        for word in cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
            match MONTHS.iter().position(|names| abbreviates(word, names)) {
                Some(index) => month = Some(index as i8 + 1),
                None if abbreviates(word, WEEKDAYS) || FILLERS.split(' ').any(|w| w == word) => {}
                None => unknown_words += 1,
            }
        }
        let Parts { before, time, offset, after } = split_time(cell)?;
        let numbers: Vec<&str> = [before].into_iter().chain(after).flat_map(digit_runs).collect();
        // One unknown word beside a date and its time may be a zone, or a weekday in another language.
        if unknown_words > usize::from(numbers.len() > 1 && (time.is_some() || month.is_some())) {
            return None;
        }
        let mark = cell.trim_start_matches(|c: char| c.is_ascii_digit()).chars().next();
        let is_marked = matches!(mark, Some('-' | '/' | '.' | '年' | '년'));
        let date = |year: &str, month: i8, day: &str| {
            let date = Date::new(full_year(year)?, month, small(day)?).ok()?;
            Some(seconds(date.to_datetime(time.unwrap_or_default())) - offset)
        };
        let certain = |date: Option<f64>| (date, date);
        let (day_first, month_first) = match (month, &numbers[..]) {
            (None, []) => certain(time.map(|time| seconds(EPOCH.date().to_datetime(time)))),
            (Some(month), [year]) if year.len() == 4 => certain(date(year, month, "1")),
            (Some(month), [year, day]) if year.len() == 4 => certain(date(year, month, day)),
            (Some(month), [day, year]) => certain(date(year, month, day)),
            _ if month.is_some() || !is_marked => return None,
            (_, [year, month, day]) if year.len() == 4 => certain(date(year, small(month)?, day)),
            (_, [year, month]) | (_, [month, year]) if year.len() == 4 && mark != Some('.') => {
                certain(date(year, small(month)?, "1"))
            }
            // `1.2.10` is a version; a date with dots pads its month if its year is short.
            (_, [day, month, year]) if mark == Some('.') => {
                certain(date(year, small(month)?, day).filter(|_| year.len() + month.len() > 3))
            }
            (_, [a, b, year]) => (date(year, small(b)?, a), date(year, small(a)?, b)),
            _ => return None,
        };
        day_first.or(month_first).map(|_| Self { day_first, month_first })
    }

    /// The reading in `order`, or else the only one.
    pub(crate) fn value(self, order: DateOrder) -> f64 {
        let chosen = if order == DateOrder::DayFirst { self.day_first } else { self.month_first };
        chosen.or(self.day_first).or(self.month_first).unwrap_or(f64::NAN)
    }
}

fn seconds(date: DateTime) -> f64 {
    date.duration_since(EPOCH).as_secs_f64()
}

fn digit_runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty())
}

fn small(digits: &str) -> Option<i8> {
    digits.parse().ok().filter(|_| digits.len() <= 2)
}

/// Two digits mean 1969 to 2068, as in POSIX.
fn full_year(digits: &str) -> Option<i16> {
    match (digits.len(), digits.parse().ok()?) {
        (2, year @ ..69) => Some(2000 + year),
        (2, year) => Some(1900 + year),
        (4, year @ 1800..2200) => Some(year),
        _ => None,
    }
}

/// A cell, cut around its time of day.
#[derive(Default)]
struct Parts<'a> {
    before: &'a str,
    time: Option<Time>,
    /// Seconds ahead of UTC.
    offset: f64,
    /// On either side of the offset, as git puts the year before it and Twitter after.
    after: [&'a str; 2],
}

fn split_time(cell: &str) -> Option<Parts<'_>> {
    let Some(colon) = cell.find(':') else {
        return Some(Parts { before: cell, ..Parts::default() });
    };
    let before = cell[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
    let is_clock = |c: char| c.is_ascii_digit() || matches!(c, ':' | '.');
    let after = cell[colon..].trim_start_matches(is_clock);
    let mut parts = digit_runs(&cell[before.len()..cell.len() - after.len()]);
    let (hour, minute) = (small(parts.next()?)?, parts.next().filter(|digits| digits.len() == 2)?);
    let hour = match after.trim_start().replace('.', "").get(..2) {
        Some("am") => hour % 12,
        Some("pm") => hour % 12 + 12,
        _ => hour,
    };
    let second = parts.next();
    let time = Some(Time::new(hour, small(minute)?, second.map_or(Some(0), small)?, 0).ok()?);
    let Some(sign) = after.find(['+', '-']) else {
        return Some(Parts { before, time, offset: 0.0, after: [after, ""] });
    };
    let rest = after[sign + 1..].trim_start_matches(is_clock);
    // `9:30-10:30` is a span of time.
    let is_span = second.is_none() && (after.starts_with('-') || after.contains("m-"));
    let offset = utc_offset(&after[sign..after.len() - rest.len()]).filter(|_| !is_span);
    Some(Parts { before, time, offset: offset.unwrap_or(0.0), after: [&after[..sign], rest] })
}

/// The seconds of `+01:00`, `-0500` or `+2`.
fn utc_offset(text: &str) -> Option<f64> {
    let number: i32 = text.replace(':', "").parse().ok()?;
    let (hours, minutes) = if text.len() > 3 { (number / 100, number % 100) } else { (number, 0) };
    (hours.abs() <= 14 && minutes.abs() < 60).then(|| f64::from(hours * 3600 + minutes * 60))
}

/// The date that a number such as 20240131 spells.
pub(crate) fn compact_date(number: f64) -> Option<DateTime> {
    let digits =
        ((19e6..22e6).contains(&number) && number.fract() == 0.0).then_some(number as i32)?;
    let (year, month, day) = (digits / 10_000, digits / 100 % 100, digits % 100);
    Date::new(year as i16, month as i8, day as i8).ok().map(DateTime::from)
}

/// The cell that reads back as `seconds`.
pub(crate) fn date_cell(seconds: f64) -> Cell<'static> {
    let micros = jiff::SignedDuration::from_micros((seconds * 1e6).round() as i64);
    match EPOCH.checked_add(micros) {
        Ok(date) if (0.0..DAY).contains(&seconds) => date.time().to_string().into(),
        Ok(date) if !seconds.is_nan() => Cell::Date(date),
        _ => Cell::Null,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_the_same_however_it_is_written() {
        // 2024-01-31, and half past nine that evening.
        let (day, evening) = (1_706_659_200.0, 1_706_736_600.0);
        for (cells, expected) in [
            (
                "2024-01-31|2024/1/31|20240131|31.01.24|31.1.2024|1/31/24|31-Jan-24|2024年1月31日",
                day,
            ),
            ("31 janv. 2024|31 de enero de 2024|Wednesday, January 31st, 2024", day),
            ("2024-01-31T22:30:00+01:00|2024-01-31 21:30|2024-01-31 21:30:00.000 UTC", evening),
            ("2024-01-31 21:30:00+00|31/Jan/24 9:30 PM|1/31/2024 9:30pm", evening),
            ("Wed Jan 31 21:30:00 EST 2024|Wed, 31 Jan 2024 21:30:00 +0000", evening),
            ("Wed, 31 Jan 2024 16:30:00 -0500|2024-02-01 03:00:00 +05:30", evening),
            ("1/31/2024 11:30 PM GMT+2|Wed Jan 31 22:30:00 2024 +0100", evening),
            ("Wed Jan 31 22:30:00 +0100 2024", evening),
            ("31.01.2024 21:30-22:00|1/31/2024 9:30 PM-10:30 PM", evening),
            ("21:30|9:30 p.m.", evening - day),
            ("Jan 2024|2024-01|01/2024", day - 30.0 * DAY),
        ] {
            for cell in cells.split('|') {
                let value = DateReading::of(cell).map(|date| date.value(DateOrder::Unambiguous));
                assert_eq!(value, Some(expected), "{cell}");
            }
        }
        for cell in ["1.2.10", "2024-02-30", "may", "12", "2024.5", "A-12-2024", "3:1", "10-20"] {
            assert_eq!(DateReading::of(cell), None, "{cell}");
        }
    }
}
