//! Rewrites ARFF in sparse form: `cargo run --example arff_to_sparse [FILE]`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter};

use mlc_io_arff::{Error, Reader, Row, Value, Writer};

const SAMPLE: &str = "@relation 'words: -C 1'
@attribute sport {0,1}
@attribute goal numeric
@attribute bank numeric
@data
1,3,0
0,0,2
?,0,0";

fn main() -> Result<(), Error> {
    let input: Box<dyn BufRead> = match std::env::args_os().nth(1) {
        Some(path) => Box::new(BufReader::new(File::open(path)?)),
        None => Box::new(SAMPLE.as_bytes()),
    };
    let mut reader = Reader::new(input)?;
    let header = reader.header().clone();
    let mut writer = Writer::new(BufWriter::new(io::stdout().lock()), &header)?;
    let mut row = Row::default();
    while reader.read_row(&mut row)? {
        let implied = |value: Value<'_>| matches!(value, Value::Number(0.0) | Value::Nominal(0));
        writer.write_sparse(row.values().filter(|&(_, value)| !implied(value)))?;
    }
    writer.finish().map(drop)
}
