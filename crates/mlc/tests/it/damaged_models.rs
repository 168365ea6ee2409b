//! A damaged model file is an error, or if its checksum is forged at worst another model: never a panic.

use std::assert_matches;
use std::collections::HashMap;

use mlc::data::Dataset;
use mlc::{Error, Model, Prediction};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde_json::{Value, json};

use crate::support::{dense_and_sparse, for_each_method, mixed, shrunk};

/// Runs `check(model file, rows to predict)` for every method, on dense and on mixed columns.
fn for_each_file(check: impl Fn(&[u8], &Dataset)) {
    let [(dense, _), _] = dense_and_sparse(12, 3);
    let cases = [dense, mixed()];
    for_each_method(|method| {
        for data in &cases {
            check(&Model::fit(data, &shrunk(method)).unwrap().to_bytes().unwrap(), data);
        }
    });
}

fn open_and_predict(bytes: &[u8], data: &Dataset) -> Result<Prediction, Error> {
    let model = Model::from_bytes(bytes)?;
    let prediction = model.predict(data)?;
    let shape = (data.rows(), model.label_names().len());
    assert_eq!((prediction.scores.rows(), prediction.scores.cols()), shape);
    assert_eq!((prediction.labels.rows(), prediction.labels.cols()), shape);
    Ok(prediction)
}

/// A model file taken apart, so that it can be put together well-formed but wrong.
#[derive(Clone)]
struct Parts {
    description: Value,
    arrays: Vec<Array>,
}

#[derive(Clone)]
struct Array {
    name: String,
    dtype: Dtype,
    shape: Vec<usize>,
    bytes: Vec<u8>,
}

impl Parts {
    fn of(bytes: &[u8]) -> Self {
        let (_, header) = SafeTensors::read_metadata(bytes).unwrap();
        let description = header.metadata().as_ref().unwrap()["mlc"].parse().unwrap();
        let array = |(name, view): (String, TensorView<'_>)| Array {
            name,
            dtype: view.dtype(),
            shape: view.shape().into(),
            bytes: view.data().into(),
        };
        let tensors = SafeTensors::deserialize(bytes).unwrap().tensors();
        Self { description, arrays: tensors.into_iter().map(array).collect() }
    }

    /// The file, after `change`.
    fn with(&self, change: impl FnOnce(&mut Self)) -> Vec<u8> {
        let mut parts = self.clone();
        change(&mut parts);
        let views = parts.arrays.iter().map(|Array { name, dtype, shape, bytes }| {
            (name, TensorView::new(*dtype, shape.clone(), bytes).unwrap())
        });
        let header = HashMap::from([("mlc".to_owned(), parts.description.to_string())]);
        sealed(safetensors::serialize(views, Some(header)).unwrap())
    }
}

/// The file with the checksum that docs/models.md describes, if it has a place for one.
fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    if bytes[..61].ends_with(br#"\"checksum\":\""#) {
        let checksum = crc32fast::hash(&[&bytes[..61], &bytes[69..]].concat());
        bytes[61..69].copy_from_slice(format!("{checksum:08x}").as_bytes());
    }
    bytes
}

impl Array {
    /// Changes one size, and cuts the values or pads them with zeros to suit.
    fn resize(&mut self, axis: usize, size: usize) {
        self.shape[axis] = size;
        self.bytes.resize(self.shape.iter().product::<usize>() * self.dtype.bitsize() / 8, 0);
    }
}

/// The JSON pointer of everything inside `value`.
fn pointers(value: &Value, prefix: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), value)).collect(),
        Value::Array(items) => (0..3).map(|index| index.to_string()).zip(items).collect(),
        _ => Vec::new(),
    };
    let below = |(key, child): (String, &Value)| {
        let pointer = format!("{prefix}/{key}");
        [pointers(child, &pointer), vec![pointer]].concat()
    };
    children.into_iter().flat_map(below).collect()
}

fn wrong_values(value: &Value) -> Vec<Value> {
    match value {
        Value::Number(_) => {
            vec![json!(0), json!(1), json!(-1e38), json!(u32::MAX), json!(u64::MAX)]
        }
        Value::Bool(value) => vec![json!(!value)],
        Value::Null => vec![json!(0), json!(u64::MAX)],
        Value::String(_) => vec![json!("")],
        Value::Array(items) => {
            vec![json!([]), json!(items.get(1..)), json!([&items[..], items].concat())]
        }
        Value::Object(_) => vec![Value::Null],
    }
}

#[test]
fn a_truncated_file_is_refused() {
    for_each_file(|bytes, _| {
        for len in (0..bytes.len()).step_by(37).chain([bytes.len() - 1]) {
            let error = Model::from_bytes(&bytes[..len]).unwrap_err();
            let is_apt = matches!(error, Error::DamagedModel(_)) || len < 37;
            assert!(is_apt, "cut to {len} bytes: {error}");
        }
    });
}

#[test]
fn every_flipped_bit_is_noticed() {
    let bytes = Model::fit(&mixed(), &"br".parse().unwrap()).unwrap().to_bytes().unwrap();
    assert_eq!(sealed(bytes.clone()), bytes);
    for bit in 0..8 * bytes.len() {
        let mut changed = bytes.clone();
        changed[bit / 8] ^= 1 << (bit % 8);
        assert!(Model::from_bytes(&changed).is_err(), "bit {bit}");
    }
}

#[test]
fn changed_bytes_cause_no_panic() {
    for_each_file(|bytes, data| {
        let (mut rng, mut refused) = (ChaCha8Rng::seed_from_u64(0), 0);
        for _ in 0..300 {
            let mut changed = bytes.to_vec();
            let byte = &mut changed[rng.random_range(0..bytes.len())];
            *byte =
                if byte.is_ascii_digit() { rng.random_range(b'0'..=b'9') } else { rng.random() };
            refused += usize::from(open_and_predict(&sealed(changed), data).is_err());
        }
        assert!(refused > 0);
    });
}

#[test]
fn an_array_of_the_wrong_shape_is_refused() {
    for_each_file(|bytes, data| {
        let (parts, expected) = (Parts::of(bytes), open_and_predict(bytes, data).unwrap());
        for (index, Array { name, shape, .. }) in parts.arrays.iter().enumerate() {
            // Rows that nothing refers to may be added freely, and do no harm.
            let is_caught = |change: &dyn Fn(&mut Array)| {
                let file = parts.with(|parts| change(&mut parts.arrays[index]));
                open_and_predict(&file, data).ok().is_none_or(|found| found == expected)
            };
            assert!(is_caught(&|array| array.name.push('_')), "`{name}` may be missing");
            assert!(is_caught(&|array| array.shape.push(1)), "`{name}` may have another axis");
            // A table's length may be the model's own choice, but some other array fixes its width.
            let is_fixed = |&axis: &usize| {
                let sizes = [0, shape[axis].saturating_sub(1), shape[axis] + 1];
                sizes.map(|size| is_caught(&|array| array.resize(axis, size))) == [true; 3]
            };
            assert!((0..shape.len()).filter(is_fixed).count() > 0, "`{name}` may have any shape");
        }
    });
}

#[test]
fn an_array_of_wild_values_is_refused() {
    for_each_file(|bytes, data| {
        let parts = Parts::of(bytes);
        for (index, array) in parts.arrays.iter().enumerate() {
            // These bytes are a NaN or the largest index, then a huge number, then zero.
            let [wild, ..] = [0xff, 0x7e, 0].map(|byte| {
                open_and_predict(&parts.with(|parts| parts.arrays[index].bytes.fill(byte)), data)
            });
            assert!(wild.is_err() || array.bytes.is_empty(), "`{}` was accepted", array.name);
        }
    });
}

#[test]
fn a_wrong_description_causes_no_panic() {
    for_each_file(|bytes, data| {
        let (parts, mut refused) = (Parts::of(bytes), 0);
        for pointer in pointers(&parts.description, "") {
            for value in wrong_values(parts.description.pointer(&pointer).unwrap()) {
                let file = parts.with(|p| *p.description.pointer_mut(&pointer).unwrap() = value);
                refused += usize::from(open_and_predict(&file, data).is_err());
            }
        }
        assert!(refused > 0);
    });
}

#[test]
fn other_files_and_newer_formats_are_told_apart() {
    assert_matches!(Model::from_bytes(b"id,text,tags\n1,hello,a\n"), Err(Error::NotAModel));
    for_each_file(|bytes, _| {
        let newer =
            Parts::of(bytes).with(|parts| parts.description = json!({"format": 3, "model": 0}));
        assert_matches!(Model::from_bytes(&newer), Err(Error::NewerModel { found: 3, known: 2 }));
    });
}
