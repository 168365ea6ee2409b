//! Writes the vectors of a CSV file's `text` column as NumPy arrays.
//!
//! `cargo run -p mlc-embed --features download --example embed_csv -- FILE OUT [ENCODER [int8|f32]]`
//! writes `OUT.sentence.npy`, `OUT.mean.npy`, `OUT.layers.npy` and `OUT.max.npy`.

use std::error::Error;
use std::ops::ControlFlow;
use std::time::Instant;

use mlc_embed::{Cache, Embedder, Options, Precision, encoder_for};
use mlc_matrix::Dense;

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [file, out, rest @ ..] = &args[..] else {
        return Err("usage: embed_csv FILE OUT [ENCODER [int8|f32]]".into());
    };
    let mut reader = csv::Reader::from_path(file)?;
    let column =
        reader.headers()?.iter().position(|name| name == "text").ok_or("no `text` column")?;
    let texts: Vec<String> = reader
        .records()
        .map(|row| row.map(|row| row[column].to_owned()))
        .collect::<Result<_, _>>()?;

    let name = rest.first().map_or_else(|| encoder_for(&texts), String::as_str);
    let is_f32 = rest.get(1).is_some_and(|precision| precision == "f32");
    let precision = if is_f32 { Precision::F32 } else { Precision::Int8 };
    let start = Instant::now();
    let options = Options { precision, cache: Cache::standard() };
    let embedder = Embedder::load_with(&name.into(), options, &|_| ControlFlow::Continue(()))?;
    let vectors = embedder.embed(&texts)?;
    println!("{} texts through {name} in {:.2?}", texts.len(), start.elapsed());

    write_npy(&format!("{out}.sentence.npy"), &vectors.sentence())?;
    write_npy(&format!("{out}.mean.npy"), &vectors.mean())?;
    write_npy(&format!("{out}.layers.npy"), &vectors.layers())?;
    Ok(write_npy(&format!("{out}.max.npy"), &vectors.max())?)
}

fn write_npy(path: &str, matrix: &Dense) -> std::io::Result<()> {
    let shape = (matrix.rows(), matrix.cols());
    let fields = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape:?}}}");
    let header = format!("{fields:117}\n");
    let cells = bytemuck::cast_slice(matrix.as_slice());
    std::fs::write(path, [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), cells].concat())
}
