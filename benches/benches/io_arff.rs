//! The streaming reader, on one thread.

use criterion::Criterion;
use mlc::data::Format;
use mlc_benches::dense_and_sparse;
use mlc_io_arff::{Reader, Row};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for (kind, data) in dense_and_sparse(5_000) {
        let mut group = criterion.benchmark_group(format!("io_arff/{kind}"));
        let (mut bytes, mut row) = (Vec::new(), Row::default());
        data.write_to(&mut bytes, Format::Arff).unwrap();
        let mut read = || {
            let mut reader = Reader::new(&bytes[..]).unwrap();
            while reader.read_row(&mut row).unwrap() {}
        };
        group.throughput(criterion::Throughput::Bytes(bytes.len() as u64));
        group.bench_function("read", |b| b.iter(&mut read));
    }
    criterion.final_summary();
}
