//! The tokens of one line: words, quoted text, numbers and punctuation.

use std::borrow::Cow;

use crate::{Problem, leading_number};

/// A cursor on a line. It only ever stops at ASCII bytes, so slicing there is safe.
#[derive(Clone)]
pub(crate) struct Scanner<'a> {
    line: &'a str,
    at: usize,
}

#[inline]
pub(crate) fn ends_word(byte: u8) -> bool {
    matches!(byte, b',' | b'{' | b'}' | b'%' | ..=b' ')
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(line: &'a str) -> Self {
        Self { line, at: 0 }
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.line.as_bytes()[self.at..]
    }

    /// The next byte after any spaces, or `None` at a comment or the end of the line.
    #[inline]
    pub(crate) fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.line.as_bytes().get(self.at)? {
                b'%' => return None,
                ..=b' ' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    /// Steps over `byte` if it comes next.
    #[inline]
    pub(crate) fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    /// Steps over the next `length` bytes if they are a whole word.
    #[inline]
    fn take_word(&mut self, length: usize) -> bool {
        let whole = self.rest().get(length).is_none_or(|&byte| ends_word(byte));
        if whole {
            self.at += length;
        }
        whole
    }

    /// Steps over the bare `word` if it comes next.
    #[inline]
    pub(crate) fn eat_word(&mut self, word: &str) -> bool {
        // Words are a few bytes long, so a call to `memcmp` would cost more than this loop.
        let rest = self.rest();
        rest.len() >= word.len()
            && word.bytes().zip(rest).all(|(a, &b)| a == b)
            && self.take_word(word.len())
    }

    /// A bare finite number, if one comes next.
    #[inline(always)]
    pub(crate) fn number(&mut self) -> Option<f64> {
        let (number, length) = leading_number(self.rest())?;
        (number.is_finite() && self.take_word(length)).then_some(number)
    }

    /// A bare 0 or 1, if one comes next.
    #[inline]
    pub(crate) fn bit(&mut self) -> Option<usize> {
        let bit = self.rest().first()?.wrapping_sub(b'0');
        (bit < 2 && self.take_word(1)).then_some(bit.into())
    }

    /// A bare index, if one comes next.
    #[inline]
    pub(crate) fn index(&mut self) -> Option<usize> {
        let (mut index, mut length) = (0_usize, 0);
        for digit in self.rest().iter().take_while(|byte| byte.is_ascii_digit()) {
            index = index.checked_mul(10)?.checked_add(usize::from(digit - b'0'))?;
            length += 1;
        }
        (length > 0 && self.take_word(length)).then_some(index)
    }

    /// Quoted text with its escapes resolved, or else one bare word.
    pub(crate) fn token(&mut self) -> Result<Cow<'a, str>, Problem> {
        self.quoted_or_until(ends_word)
    }

    /// Like [`Self::token`], but bare text may hold spaces, as some writers leave them.
    pub(crate) fn phrase(&mut self) -> Result<Cow<'a, str>, Problem> {
        self.quoted_or_until(|byte| byte != b' ' && ends_word(byte))
    }

    fn quoted_or_until(&mut self, ends: impl Fn(u8) -> bool) -> Result<Cow<'a, str>, Problem> {
        if let Some(quote @ (b'\'' | b'"')) = self.peek() {
            return self.quoted(quote);
        }
        let start = self.at;
        self.at += self.rest().iter().take_while(|&&byte| !ends(byte)).count();
        Ok(self.line[start..self.at].trim_ascii_end().into())
    }

    fn quoted(&mut self, quote: u8) -> Result<Cow<'a, str>, Problem> {
        let mut rest = &self.line[self.at + 1..];
        let mut text = Cow::Borrowed("");
        loop {
            let stop =
                memchr::memchr2(quote, b'\\', rest.as_bytes()).ok_or(Problem::UnclosedQuote)?;
            text += &rest[..stop];
            let mut after = rest[stop + 1..].chars();
            if rest.as_bytes()[stop] == quote {
                self.at = self.line.len() - after.as_str().len();
                return Ok(text);
            }
            match after.next().ok_or(Problem::UnclosedQuote)? {
                'n' => text += "\n",
                'r' => text += "\r",
                't' => text += "\t",
                escaped @ ('\\' | '\'' | '"' | '%') => text.to_mut().push(escaped),
                other => text.to_mut().extend(['\\', other]),
            }
            rest = after.as_str();
        }
    }

    /// The error for a line that does not go on with `expected`.
    pub(crate) fn unexpected(&self, expected: &'static str) -> Problem {
        Problem::Expected { expected, found: self.line[self.at..].trim().to_owned() }
    }

    /// Whether `byte` was the last thing read, spaces aside.
    pub(crate) fn follows(&self, byte: u8) -> bool {
        self.line.as_bytes()[..self.at].trim_ascii_end().last() == Some(&byte)
    }

    /// Whether a comma outside quotes comes before the list in braces ends.
    pub(crate) fn list_has_commas(&self) -> bool {
        let mut ahead = self.clone();
        while !matches!(ahead.peek(), None | Some(b',' | b'{' | b'}')) && ahead.token().is_ok() {}
        ahead.peek() == Some(b',')
    }

    /// Like [`Self::peek`], after any run of `byte`, such as the commas that a spreadsheet pads with.
    pub(crate) fn peek_past(&mut self, byte: u8) -> Option<u8> {
        while self.eat(byte) {}
        self.peek()
    }
}
