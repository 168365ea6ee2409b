//! From a text to windows of tokens that the network can take.

use tokenizers::{EncodeOptions, Token, Tokenizer};

use crate::config::Config;

/// Cuts a text into as few windows as fit, of nearly equal length.
pub(crate) struct Splitter {
    tokenizer: Tokenizer,
    prefix: String,
    lower_case: bool,
    /// The special tokens around each window.
    opening: Vec<u32>,
    closing: Vec<u32>,
    prefix_tokens: usize,
    /// How many tokens of the text itself fit in a window.
    room: usize,
}

impl Splitter {
    pub(crate) fn new(json: &[u8], config: &Config, prefix: &str) -> tokenizers::Result<Self> {
        let tokenizer = tokenizers::from_bytes(json)?;
        let template = tokenizer.get_post_processor().single();
        let ids = |run: &[(Token, u8)]| run.iter().map(|(token, _)| token.id()).collect::<Vec<_>>();
        let (opening, closing) = (ids(&template.prefix), ids(&template.suffix));
        if opening.is_empty() || closing.is_empty() {
            return Err("it puts no special tokens around a text".into());
        }
        let prefix_tokens = tokenize(&tokenizer, prefix.trim_end())?.len();
        let room = config.window.saturating_sub(opening.len() + prefix_tokens + closing.len());
        if room == 0 {
            return Err(format!("a window of {} tokens leaves none for text", config.window).into());
        }
        let (prefix, lower_case) = (prefix.to_owned(), config.lower_case);
        Ok(Self { tokenizer, prefix, lower_case, opening, closing, prefix_tokens, room })
    }

    /// At least one window, each with the special tokens and the prefix.
    pub(crate) fn split(&self, text: &str) -> tokenizers::Result<Vec<Vec<u32>>> {
        let text = format!("{}{}", self.prefix, text.trim());
        let text = if self.lower_case { text.to_lowercase() } else { text };
        let tokens = tokenize(&self.tokenizer, &text)?;
        let (prefix, own) = tokens.split_at(self.prefix_tokens.min(tokens.len()));
        let count = own.len().div_ceil(self.room).max(1);
        let part = |at: usize| &own[at * own.len() / count..(at + 1) * own.len() / count];
        Ok((0..count).map(|at| [&self.opening, prefix, part(at), &self.closing].concat()).collect())
    }
}

fn tokenize(tokenizer: &Tokenizer, text: &str) -> tokenizers::Result<Vec<u32>> {
    let options = EncodeOptions::no_specials().without_padding().without_truncation();
    let mut tokens = Vec::new();
    tokenizer.encode_into(text, &options, &mut tokens)?;
    Ok(tokens.into_iter().map(Token::id).collect())
}
