//! Telling one encoder from another.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::config::Config;
use crate::weights::Weights;
use crate::{Error, Source};

/// What to store beside vectors, or beside a model of them, to get the same encoder again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// The name on the hub, or the absolute path of a folder.
    pub name: String,
    /// The commit on the hub. A folder has none.
    pub revision: Option<String>,
    /// SHA-256 over the settings, the tokenizer and the weights, in hexadecimal.
    pub checksum: String,
    /// What is put before every text: the model's default prompt, or `query: ` for the E5 family.
    pub prefix: String,
}

impl Identity {
    /// Where the encoder was found.
    pub fn source(&self) -> Source {
        match &self.revision {
            Some(_) => Source::Hub { name: self.name.clone(), revision: self.revision.clone() },
            None => Source::Folder(self.name.clone().into()),
        }
    }
}

/// The hash of the settings, the tokenizer and the hash of each mebibyte of the weights.
pub(crate) fn checksum(
    config: &Config,
    tokenizer: &[u8],
    weights: &Weights,
) -> Result<String, Error> {
    const PIECE: u64 = 1 << 20;
    let hash_piece = |buffer: &mut Vec<u8>, piece: u64| {
        buffer.resize(PIECE.min(weights.len() - piece * PIECE) as usize, 0);
        weights.read_at(piece * PIECE, buffer).map(|()| Sha256::digest(buffer))
    };
    let pieces: Vec<_> = (0..weights.len().div_ceil(PIECE))
        .into_par_iter()
        .map_init(Vec::new, hash_piece)
        .collect::<Result<_, _>>()?;
    let mut hash = Sha256::new();
    hash.update(serde_json::to_vec(config).expect("settings are plain values"));
    hash.update(Sha256::digest(tokenizer));
    pieces.iter().for_each(|piece| hash.update(piece));
    Ok(hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

/// The E5 models were trained with a prefix that only their model cards mention.
pub(crate) fn prefix(name: &str, config: &Config) -> String {
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let is_e5 = (words.windows(2)).any(|pair| {
        pair[0].eq_ignore_ascii_case("e5") && ["small", "base", "large"].contains(&pair[1])
    });
    config.prompt.clone().unwrap_or_else(|| if is_e5 { "query: " } else { "" }.to_owned())
}
