//! Says how a file is read and encoded: `cargo run --example describe_dataset [FILE [TAGS_COLUMN]]`.

use mlc_data::{Dataset, Encoder, Error, ReadOptions, SyntheticParams, synthetic};

fn main() -> Result<(), Error> {
    let mut args = std::env::args().skip(1);
    let data = match args.next() {
        Some(path) => {
            Dataset::read(path, &ReadOptions { tags: args.next(), ..Default::default() })?
        }
        None => synthetic(&SyntheticParams::default()),
    };
    let summary = data.summary();
    println!(
        "{} rows, {} features, {} labels",
        summary.rows,
        summary.features,
        summary.labels.len()
    );
    println!(
        "{:.3} labels per row, {} rows untagged",
        summary.labels_per_row, summary.untagged_rows
    );
    data.notes().iter().for_each(|note| println!("note: {note}"));

    let encoder = Encoder::fit(&data)?;
    encoder.describe().iter().for_each(|group| println!("{group}"));
    for block in encoder.encode(&data)?.blocks {
        println!("{:?} block: {} features", block.kind, block.rows.cols());
    }
    Ok(())
}
