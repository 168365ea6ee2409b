//! The model file: safetensors, with everything but the arrays as JSON under the metadata key `mlc`.

use std::collections::HashMap;
use std::path::Path;

use mlc_data::Shape;
use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};

use crate::archive::{Reader, Writer};
use crate::learner::ModelShape;
use crate::model::Description;
use crate::{Error, Model};

const FORMAT: u64 = 1;

/// The only key, since safetensors writes several in an order that changes from run to run.
const KEY: &str = "mlc";

/// What every model file has after the eight bytes that give its header's length.
const SIGNATURE: &[u8] = br#"{"__metadata__":{"mlc":"#;

#[derive(Serialize, Deserialize)]
struct Header<M> {
    format: u64,
    model: M,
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
    /// If the names of labels and features pass the 100 MB that safetensors allows its header.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let header = Header { format: FORMAT, model: &self.description };
        let header = serde_json::to_string(&header).expect("a description is plain data");
        let mut archive = Writer::default();
        self.scorer.save(&mut archive);
        safetensors::serialize(archive.tensors(), Some(HashMap::from([(KEY.into(), header)])))
            .map_err(|cause| Error::solver(format_args!("cannot store the model: {cause}")))
    }

    /// Reads the contents of a model file.
    ///
    /// # Errors
    /// If they are not a model, damaged, or of a newer format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let description = read_description(bytes)?;
        let Description { method, encoder, label_names, rule, .. } = &description;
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
        let scorer = method.learner().load(&Reader::new(bytes)?, &shape)?;
        Ok(Self { description, scorer })
    }
}

fn read_description(bytes: &[u8]) -> Result<Description, Error> {
    let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(|cause| {
        let ours = bytes.get(8..).is_some_and(|header| header.starts_with(SIGNATURE));
        if ours { Error::damaged(cause) } else { Error::NotAModel }
    })?;
    let header =
        metadata.metadata().as_ref().and_then(|map| map.get(KEY)).ok_or(Error::NotAModel)?;
    match serde_json::from_str(header) {
        Ok(Header { format: FORMAT, model }) => Ok(model),
        outcome => match serde_json::from_str::<Header<serde::de::IgnoredAny>>(header) {
            Ok(Header { format: found, .. }) if found > FORMAT => {
                Err(Error::NewerModel { found, known: FORMAT })
            }
            _ => Err(outcome.map_or_else(Error::damaged, |_| Error::damaged("it has format 0"))),
        },
    }
}
