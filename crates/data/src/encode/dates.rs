//! What is learned from a date: its age, its month and its weekday.

use jiff::Timestamp;
use jiff::tz::Offset;

use super::category::Codes;

const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

/// The one-hot features of one date column.
pub(super) const WIDTH: usize = MONTHS.len() + WEEKDAYS.len();

/// Days since 1970. Once standardised, they are the age at any date one likes.
pub(super) fn days(seconds: &[f64]) -> Vec<f64> {
    seconds.iter().map(|second| second / 86_400.0).collect()
}

pub(super) fn month_and_weekday(seconds: &[f64]) -> [Codes; 2] {
    let parts = |&second: &f64| {
        let time = Timestamp::from_second(second.floor() as i64).ok().filter(|_| !second.is_nan());
        let date = time.map(|time| Offset::UTC.to_datetime(time));
        date.map(|date| (date.month() as u32 - 1, date.weekday().to_monday_zero_offset() as u32))
            .unzip()
    };
    let (months, weekdays) = seconds.iter().map(parts).unzip();
    [Codes { rows: months, width: MONTHS.len() }, Codes { rows: weekdays, width: WEEKDAYS.len() }]
}

pub(super) fn feature_names(column: &str) -> impl Iterator<Item = String> {
    MONTHS.iter().chain(&WEEKDAYS).map(move |part| format!("{column}={part}"))
}
