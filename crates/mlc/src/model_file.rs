//! The model file: safetensors, with everything but the arrays as JSON under the metadata key `mlc`.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use mlc_data::{Encoder, EncoderOutline, Shape};
use safetensors::SafeTensors;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::archive::{Reader, Writer};
use crate::learner::ModelShape;
use crate::model::Description;
use crate::{Error, Model};

const FORMAT: u64 = 2;

/// The only key, since safetensors writes several in an order that changes from run to run.
const KEY: &str = "mlc";

/// What every model file has after the eight bytes that give its header's length.
const SIGNATURE: &[u8] = br#"{"__metadata__":{"mlc":"#;

/// What follows the signature in a file of this format, and comes just before the checksum.
const LEAD_IN: &[u8] = br#""{\"format\":2,\"checksum\":\""#;

/// Where the eight hexadecimal digits of the CRC-32 of all other bytes stand.
const CHECKSUM: Range<usize> = {
    let start = 8 + SIGNATURE.len() + LEAD_IN.len();
    start..start + 8
};

#[derive(Serialize, Deserialize)]
struct Header<M> {
    format: u64,
    checksum: String,
    model: M,
    encoder: EncoderOutline,
}

/// What the headers of all formats have.
#[derive(Deserialize)]
struct AnyHeader<M> {
    format: u64,
    model: M,
}

/// Format 1 kept the whole encoder within the description.
#[derive(Deserialize)]
struct EncoderV1 {
    #[serde(deserialize_with = "Encoder::deserialize_version_1")]
    encoder: Encoder,
}

impl Model {
    /// Writes the model to one file, which appears whole or not at all.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let bytes = self.to_bytes()?;
        Ok(mlc_data::write_atomically(path.as_ref(), |file| file.write_all(&bytes))?)
    }

    /// Reads a model that this or an earlier version saved.
    ///
    /// # Errors
    /// If the file is unreadable, not a model, damaged, or of a newer format.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes =
            std::fs::read(path).map_err(|source| Error::Read { path: path.into(), source })?;
        Self::from_bytes(&bytes)
    }

    /// The contents of the model file.
    ///
    /// # Errors
    /// If the names of labels and columns pass the 100 MB that safetensors allows its header.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let ((encoder, arrays), mut archive) = (self.encoder.to_parts(), Writer::default());
        arrays.iter().for_each(|(name, array)| archive.array(&format!("encoder.{name}"), array));
        self.scorer.save(&mut archive);
        let checksum = "0".repeat(CHECKSUM.len());
        let header = Header { format: FORMAT, checksum, model: &self.description, encoder };
        let header = serde_json::to_string(&header).expect("a description is plain data");
        let metadata = HashMap::from([(KEY.into(), header)]);
        let mut bytes = safetensors::serialize(archive.tensors(), Some(metadata))
            .map_err(|cause| Error::solver(format_args!("cannot store the model: {cause}")))?;
        let checksum = checksum_of(&bytes);
        bytes[CHECKSUM].copy_from_slice(checksum.as_bytes());
        Ok(bytes)
    }

    /// Reads the contents of a model file.
    ///
    /// # Errors
    /// If they are not a model, damaged, or of a newer format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (description, encoder, archive) = open(bytes)?;
        let Description { method, label_names, rule, .. } = &description;
        let Shape { blocks, columns, mentions, name_cosines } = encoder.shape();
        let features = blocks.iter().fold(0, |sum: usize, block| sum.saturating_add(block.cols));
        let labels = label_names.len();
        let named = [mentions, name_cosines].iter().all(|width| [0, labels].contains(width));
        let (mentions, name_cosines) = (mentions > 0, name_cosines > 0);
        let shape = ModelShape { blocks, features, columns, mentions, name_cosines, labels };
        if !((1..=u32::MAX as usize).contains(&features) && named && rule.suits(labels)) {
            return Err(Error::damaged("its features, labels and decision rule do not agree"));
        }
        method.validate().map_err(Error::damaged)?;
        let scorer = method.learner().load(&archive, &shape)?;
        Ok(Self { description, encoder, scorer })
    }
}

fn checksum_of(bytes: &[u8]) -> String {
    let mut crc = crc32fast::Hasher::new();
    crc.update(&bytes[..CHECKSUM.start]);
    crc.update(&bytes[CHECKSUM.end..]);
    format!("{:08x}", crc.finalize())
}

fn open(bytes: &[u8]) -> Result<(Description, Encoder, Reader<'_>), Error> {
    let rest = bytes.get(8..).and_then(|header| header.strip_prefix(SIGNATURE));
    let is_current = rest.is_some_and(|rest| rest.starts_with(LEAD_IN));
    if is_current && bytes.get(CHECKSUM).is_none_or(|sum| sum != checksum_of(bytes).as_bytes()) {
        return Err(Error::damaged("its checksum does not match its contents"));
    }
    let (_, metadata) = SafeTensors::read_metadata(bytes)
        .map_err(|cause| if rest.is_some() { Error::damaged(cause) } else { Error::NotAModel })?;
    let header =
        metadata.metadata().as_ref().and_then(|map| map.get(KEY)).ok_or(Error::NotAModel)?;
    let archive = Reader::new(bytes)?;
    if is_current {
        let Header { model, encoder, .. } = parse(header)?;
        let encoder =
            Encoder::from_parts(encoder, |name| archive.array(&format!("encoder.{name}")));
        return Ok((model, encoder.map_err(Error::damaged)?, archive));
    }
    match parse::<AnyHeader<IgnoredAny>>(header)?.format {
        1 => {
            let EncoderV1 { encoder } = parse::<AnyHeader<_>>(header)?.model;
            Ok((parse::<AnyHeader<_>>(header)?.model, encoder, archive))
        }
        found if found > FORMAT => Err(Error::NewerModel { found, known: FORMAT }),
        _ => Err(Error::damaged("it has no checksum")),
    }
}

fn parse<'a, T: Deserialize<'a>>(header: &'a str) -> Result<T, Error> {
    serde_json::from_str(header).map_err(Error::damaged)
}
