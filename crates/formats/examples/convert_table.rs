//! Writes a table in another format, with a column that numbers its rows.
//!
//! `cargo run -p mlc-formats --features parquet,workbook --example convert_table -- in.csv out.xlsx`

use mlc_formats::{Column, Error, ReadOptions, Values};

fn main() -> Result<(), Error> {
    let [_, input, output] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err(Error::Invalid("give the file to read and the file to write".to_owned()));
    };
    let table = mlc_formats::read(input, &ReadOptions::default())?;
    let numbers = Column::new("row", Values::Int((1..=table.rows() as i64).collect()));
    let losses = table.write_with(&[numbers], output)?;
    println!("{} rows of {}", table.rows(), table.names().collect::<Vec<_>>().join(", "));
    table.notes().iter().chain(&losses).for_each(|note| println!("note: {note}"));
    Ok(())
}
