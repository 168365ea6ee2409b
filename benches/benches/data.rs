//! Reading, writing and encoding, in memory.

use criterion::Criterion;
use mlc::data::{Dataset, Format, LabelColumns, ReadOptions};
use mlc_benches::{dense_and_sparse, encoded};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for (kind, data) in dense_and_sparse(5_000) {
        let mut group = criterion.benchmark_group(format!("data/{kind}"));
        let formats = [
            ("arff", Format::Arff),
            ("csv", Format::Csv),
            ("jsonl", Format::Jsonl),
            ("svm", Format::Libsvm),
        ];
        for (extension, format) in formats {
            let write = || {
                let mut bytes = Vec::new();
                data.write_to(&mut bytes, format).unwrap();
                bytes
            };
            let named = matches!(format, Format::Csv | Format::Jsonl);
            let labels = named.then(|| LabelColumns::Named(data.label_names().to_vec()));
            let (bytes, options) = (write(), ReadOptions { labels, ..ReadOptions::default() });
            let read = || Dataset::parse(&bytes, format!("rows.{extension}"), &options).unwrap();
            group.bench_function(format!("write {extension}"), |b| b.iter(write));
            group.bench_function(format!("read {extension}"), |b| b.iter(read));
        }
        group.bench_function("encode", |b| b.iter(|| encoded(&data).unwrap()));
    }
    criterion.final_summary();
}
