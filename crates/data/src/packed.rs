//! Long lists of 32-bit numbers as one hexadecimal string, for `#[serde(with)]`.
//!
//! A model's encoder is parsed before every prediction, and one string parses an order of
//! magnitude faster than a hundred thousand JSON numbers.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serializer};

pub(crate) trait Bits: Copy {
    fn to_bits(self) -> u32;
    fn from_bits(bits: u32) -> Self;
}

impl Bits for u32 {
    fn to_bits(self) -> u32 {
        self
    }

    fn from_bits(bits: u32) -> Self {
        bits
    }
}

impl Bits for f32 {
    fn to_bits(self) -> u32 {
        self.to_bits()
    }

    fn from_bits(bits: u32) -> Self {
        Self::from_bits(bits)
    }
}

pub(crate) fn serialize<T: Bits, S: Serializer>(values: &[T], to: S) -> Result<S::Ok, S::Error> {
    let mut text = String::with_capacity(8 * values.len());
    for value in values {
        let digit =
            |place: u32| b"0123456789abcdef"[(value.to_bits() >> (4 * place)) as usize & 15];
        text.extend((0..8).rev().map(|place| char::from(digit(place))));
    }
    to.serialize_str(&text)
}

pub(crate) fn deserialize<'de, T: Bits, D: Deserializer<'de>>(from: D) -> Result<Vec<T>, D::Error> {
    let text = String::deserialize(from)?;
    let (words, rest) = text.as_bytes().as_chunks::<8>();
    // Without an early exit, this check and the conversion below both vectorise.
    let valid = text.bytes().fold(rest.is_empty(), |valid, byte| valid & byte.is_ascii_hexdigit());
    if !valid {
        return Err(D::Error::custom("a list of numbers is not in hexadecimal"));
    }
    let value = |digit: u8| u32::from((digit & 15) + 9 * (digit >> 6));
    let number = |word: &[u8; 8]| word.iter().fold(0, |bits, &digit| bits << 4 | value(digit));
    Ok(words.iter().map(|word| T::from_bits(number(word))).collect())
}
