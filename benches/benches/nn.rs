//! One loss and gradient of uCeFL's network.

use criterion::Criterion;
use mlc_benches::{dense_and_sparse, encoded};
use mlc_nn::{Input, Network, Objective};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for (kind, data) in dense_and_sparse(2_000) {
        let mut group = criterion.benchmark_group(format!("nn/{kind}"));
        let (rows, labels) =
            (encoded(&data).unwrap(), data.labels().map(|cell| cell == Some(true)));
        let network = Network::new(&[rows.cols(), 300, 120, labels.cols()], 0).unwrap();
        let mut objective = Objective::new(&network, Input::new(&rows), &labels, 2e-4).unwrap();
        let mut gradient = network.parameters().to_vec();
        let mut evaluate = || objective.evaluate(network.parameters(), &mut gradient);
        group.bench_function("gradient", |b| b.iter(&mut evaluate));
    }
    criterion.final_summary();
}
