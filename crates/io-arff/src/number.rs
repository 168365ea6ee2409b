//! Numbers to and from text, exactly.

use std::fmt::{self, Display};

const TWO_TO_52: f64 = (1_u64 << 52) as f64;
const POWERS_OF_TEN: [u64; 9] =
    [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
/// The powers of ten, positive and negative.
const DIVISORS: [[f64; 16]; 2] = {
    let (mut divisors, mut at) = ([[1.0; 16], [-1.0; 16]], 1);
    while at < 16 {
        divisors[0][at] = 10.0 * divisors[0][at - 1];
        divisors[1][at] = -divisors[0][at];
        at += 1;
    }
    divisors
};

/// The number that `bytes` start with, correctly rounded, and its length. It may be NaN or infinite.
///
/// This is fastest if `bytes` go on past the number.
#[inline(always)]
pub fn leading_number(bytes: &[u8]) -> Option<(f64, usize)> {
    short_decimal(bytes).or_else(|| any_number(bytes))
}

#[inline(never)]
fn any_number(bytes: &[u8]) -> Option<(f64, usize)> {
    fast_float2::parse_partial(bytes).ok()
}

/// A decimal of up to 15 digits and no exponent, which is what data files mostly hold.
///
/// A general parser spends most of its time on mispredicted branches over the sign and the number
/// of digits, so this has none. Both sides of its division are exact, so it rounds correctly.
#[inline(always)]
fn short_decimal(bytes: &[u8]) -> Option<(f64, usize)> {
    let negative = *bytes.first()? == b'-';
    let (mut digits, whole @ 1..8) = leading_digits(bytes, negative.into())? else { return None };
    let (mut end, mut places) = (usize::from(negative) + whole, 0);
    if bytes[end] == b'.' {
        loop {
            let (more, count) = leading_digits(bytes, end + 1 + places)?;
            places += count;
            if whole + places > 15 {
                return None;
            }
            digits = digits * POWERS_OF_TEN[count] + more;
            if count < 8 {
                break;
            }
        }
        end += 1 + places;
    }
    // This conversion goes through the bits because x86's own waits for the number before it.
    let digits = f64::from_bits(TWO_TO_52.to_bits() | digits) - TWO_TO_52;
    let number = digits / DIVISORS[usize::from(negative)][places];
    (!matches!(bytes[end], b'e' | b'E')).then_some((number, end))
}

/// The value and count of the digits that start the eight bytes at `at`, if there are eight.
#[inline]
fn leading_digits(bytes: &[u8], at: usize) -> Option<(u64, usize)> {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let values = u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?) ^ (EACH * u64::from(b'0'));
    let above_nine = (values.wrapping_add(EACH * (0x80 - 10)) | values) & (EACH * 0x80);
    let count = above_nine.trailing_zeros() / 8;
    // With zeros shifted in before them, neighbouring digits merge into pairs, fours and one eight.
    let ones = values.unbounded_shl(64 - 8 * count);
    let pairs = ones.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32, count as usize))
}

/// Displays a number in the fewest digits that read back to it, with an exponent only at the
/// extremes.
#[derive(Clone, Copy, Debug)]
pub struct Shortest(pub f64);

impl Display for Shortest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.abs() {
            0.0 | 1e-7..1e15 => write!(f, "{}", self.0),
            _ => write!(f, "{:e}", self.0),
        }
    }
}
