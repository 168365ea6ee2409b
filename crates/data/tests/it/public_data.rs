//! The public data sets in `MLC_DATA_DIR` have their published shapes.

use std::path::PathBuf;

use mlc_data::Dataset;

use crate::support::options;

#[test]
#[ignore = "needs the public data sets in MLC_DATA_DIR"]
fn public_data_sets_have_their_published_shapes() {
    let folder = PathBuf::from(std::env::var_os("MLC_DATA_DIR").expect("MLC_DATA_DIR is not set"));
    for (file, flags, shape) in [
        ("emotions.arff", "", [593, 72, 6]),
        ("scene-train.arff", "", [1211, 294, 6]),
        ("Corel5k-sparse.arff", "", [5000, 499, 374]),
        ("enron.arff", "", [1702, 1001, 53]),
        ("education.mat", "", [5000, 550, 33]),
        ("genbase.arff", "", [662, 1185, 27]),
        ("medical.arff", "", [978, 1449, 45]),
        ("flags.arff", "", [194, 19, 7]),
        ("bibtex.arff", "", [7395, 1836, 159]),
        ("delicious.arff", "", [16105, 500, 983]),
        ("Music.arff", "", [592, 71, 6]),
        ("Imdb.arff.bz2", "", [120_919, 1001, 28]),
        ("goemotions/train.tsv", "--no-header --tags 2", [43_410, 1, 28]),
    ] {
        let path = folder.join(file);
        if !path.exists() {
            eprintln!("skipped: {file} is not in MLC_DATA_DIR");
            continue;
        }
        let summary = Dataset::read(path, &options(flags)).unwrap().summary();
        assert_eq!([summary.rows, summary.features, summary.labels.len()], shape, "{file}");
    }
}
