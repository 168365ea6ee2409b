//! An encoder's settings, from the JSON files of transformers and sentence-transformers.

use std::collections::HashMap;
use std::path::Path;
use std::{fs, io};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Error;

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";
pub(crate) const REQUIRED_FILES: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];

pub(crate) const MODULES: &str = "modules.json";
const POOLING: &str = "1_Pooling/config.json";
const PROMPTS: &str = "config_sentence_transformers.json";
const SENTENCE: &str = "sentence_bert_config.json";
const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
/// The optional files that [`Config::read`] looks at.
#[cfg(feature = "download")]
pub(crate) const SETTINGS_FILES: [&str; 5] =
    [POOLING, PROMPTS, SENTENCE, TOKENIZER_CONFIG, MODULES];

/// Attention works on this many columns of a head at once.
pub(crate) const MIN_HEAD_WIDTH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) enum Activation {
    Gelu,
    TanhGelu,
    Relu,
}

/// How sentence-transformers makes one vector of the last layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) enum SentencePooling {
    Mean,
    Max,
    First,
}

/// All that decides the vectors, besides the tokenizer and the weights.
///
/// Its JSON is part of the checksum that models record, so its fields must stay as they are.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Config {
    pub(crate) is_distilbert: bool,
    pub(crate) width: usize,
    pub(crate) inner_width: usize,
    pub(crate) layers: usize,
    pub(crate) heads: usize,
    pub(crate) activation: Activation,
    pub(crate) epsilon: f32,
    /// RoBERTa numbers positions from after its padding token.
    pub(crate) first_position: usize,
    /// The most tokens in a window, special ones included.
    pub(crate) window: usize,
    pub(crate) lower_case: bool,
    pub(crate) pooling: SentencePooling,
    pub(crate) normalise: bool,
    pub(crate) prompt: Option<String>,
}

#[derive(Deserialize)]
struct Architecture {
    model_type: String,
}

#[derive(Deserialize)]
struct Network {
    #[serde(alias = "dim")]
    hidden_size: usize,
    #[serde(alias = "hidden_dim")]
    intermediate_size: usize,
    #[serde(alias = "n_layers")]
    num_hidden_layers: usize,
    #[serde(alias = "n_heads")]
    num_attention_heads: usize,
    #[serde(alias = "activation")]
    hidden_act: String,
    max_position_embeddings: usize,
    layer_norm_eps: Option<f32>,
    pad_token_id: Option<u16>,
    position_embedding_type: Option<String>,
}

#[derive(Deserialize)]
struct Module {
    r#type: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Sentence {
    max_seq_length: Option<usize>,
    do_lower_case: bool,
}

#[derive(Default, Deserialize)]
struct TokenizerConfig {
    /// 1e30 stands for no limit.
    model_max_length: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Prompts {
    prompts: HashMap<String, Option<String>>,
    default_prompt_name: Option<String>,
}

impl Config {
    /// Refuses what cannot be run, calling the encoder `name`.
    pub(crate) fn read(name: &str, folder: &Path) -> Result<Self, Error> {
        let files = Files { name, folder };
        let Architecture { model_type } = files.required(CONFIG)?;
        let is_roberta = match model_type.as_str() {
            "bert" | "distilbert" => false,
            "roberta" | "xlm-roberta" | "camembert" => true,
            other => {
                let supported = "bert, distilbert, roberta, xlm-roberta or camembert";
                return Err(files.unsupported("architecture", other, supported));
            }
        };
        let network: Network = files.required(CONFIG)?;
        files.check(&network)?;
        let first_position =
            if is_roberta { usize::from(network.pad_token_id.unwrap_or(1)) + 1 } else { 0 };
        let positions = network.max_position_embeddings.saturating_sub(first_position);
        let sentence: Sentence = files.optional(SENTENCE)?.unwrap_or_default();
        let tokenizer: TokenizerConfig = files.optional(TOKENIZER_CONFIG)?.unwrap_or_default();
        let window = sentence.max_seq_length.or(tokenizer.model_max_length.map(|n| n as usize));
        let mut prompts: Prompts = files.optional(PROMPTS)?.unwrap_or_default();
        Ok(Self {
            is_distilbert: model_type == "distilbert",
            width: network.hidden_size,
            inner_width: network.intermediate_size,
            layers: network.num_hidden_layers,
            heads: network.num_attention_heads,
            activation: files.activation(&network.hidden_act)?,
            epsilon: network.layer_norm_eps.unwrap_or(1e-12),
            first_position,
            window: window.map_or(positions, |window| window.min(positions)),
            lower_case: sentence.do_lower_case,
            pooling: files.pooling()?,
            normalise: files.normalises()?,
            prompt: prompts.default_prompt_name.and_then(|name| prompts.prompts.remove(&name)?),
        })
    }
}

/// An architecture that cannot be run is the more useful thing to hear of, so it comes first.
pub(crate) fn require_files(name: &str, folder: &Path) -> Result<(), Error> {
    let Some(file) = REQUIRED_FILES.into_iter().find(|file| !folder.join(file).exists()) else {
        return Ok(());
    };
    Config::read(name, folder)?;
    Err(Error::MissingFile { encoder: name.to_owned(), file })
}

struct Files<'a> {
    name: &'a str,
    folder: &'a Path,
}

impl Files<'_> {
    fn optional<T: DeserializeOwned>(&self, file: &str) -> Result<Option<T>, Error> {
        let path = self.folder.join(file);
        match fs::read(&path) {
            Ok(json) => serde_json::from_slice(&json).map_err(|cause| Error::file(&path, cause)),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Error::file(&path, cause)),
        }
    }

    fn required<T: DeserializeOwned>(&self, file: &'static str) -> Result<T, Error> {
        self.optional(file)?.ok_or(Error::MissingFile { encoder: self.name.to_owned(), file })
    }

    fn unsupported(&self, part: &'static str, found: &str, supported: &'static str) -> Error {
        Error::Unsupported { encoder: self.name.to_owned(), part, found: found.into(), supported }
    }

    fn check(&self, network: &Network) -> Result<(), Error> {
        let (width, heads) = (network.hidden_size, network.num_attention_heads);
        if heads == 0 || width % heads != 0 || width / heads < MIN_HEAD_WIDTH {
            let found = format!("{width}/{heads}");
            return Err(self.unsupported("head width", &found, "a whole number from 8"));
        }
        if network.intermediate_size == 0 || !(1..=1000).contains(&network.num_hidden_layers) {
            let path = self.folder.join(CONFIG);
            return Err(Error::file(&path, "the number or size of the layers is out of range"));
        }
        match network.position_embedding_type.as_deref() {
            None | Some("absolute") => Ok(()),
            Some(other) => Err(self.unsupported("position embedding", other, "absolute")),
        }
    }

    fn activation(&self, name: &str) -> Result<Activation, Error> {
        match name {
            "gelu" => Ok(Activation::Gelu),
            "gelu_new" | "gelu_pytorch_tanh" => Ok(Activation::TanhGelu),
            "relu" => Ok(Activation::Relu),
            other => Err(self.unsupported("activation", other, "gelu, gelu_new or relu")),
        }
    }

    /// Newer files name the mode, and older ones have a flag for each.
    fn pooling(&self) -> Result<SentencePooling, Error> {
        let settings: Map<String, Value> = self.optional(POOLING)?.unwrap_or_default();
        let modes: Vec<&str> = match settings.get("pooling_mode") {
            Some(Value::String(mode)) => vec![mode],
            Some(Value::Array(modes)) => modes.iter().filter_map(Value::as_str).collect(),
            _ => (settings.iter().filter(|(_, value)| **value == true))
                .filter_map(|(key, _)| key.strip_prefix("pooling_mode_"))
                .collect(),
        };
        match modes[..] {
            [] | ["mean" | "mean_tokens"] => Ok(SentencePooling::Mean),
            ["max" | "max_tokens"] => Ok(SentencePooling::Max),
            ["cls" | "cls_token"] => Ok(SentencePooling::First),
            _ => Err(self.unsupported("pooling", &modes.join(" and "), "mean, max or cls")),
        }
    }

    fn normalises(&self) -> Result<bool, Error> {
        let mut normalises = false;
        for module in self.optional::<Vec<Module>>(MODULES)?.unwrap_or_default() {
            match module.r#type.rsplit('.').next().unwrap_or_default() {
                "Transformer" | "Pooling" => {}
                "Normalize" => normalises = true,
                other => {
                    let supported = "Transformer, Pooling or Normalize";
                    return Err(self.unsupported("module", other, supported));
                }
            }
        }
        Ok(normalises)
    }
}
