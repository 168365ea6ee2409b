//! LCFM's objective, and its minimisation.

use mlc_data::Labels;
use mlc_linear::{LinearModel, Variable, accelerated_proximal_gradient, largest_eigenvalue};
use mlc_matrix::linalg::{self, Write};
use mlc_matrix::{Dense, Rows, simd};
use rayon::prelude::*;

use super::{Correlations, LcfmParams};
use crate::Error;
use crate::learner::sparse_positives;

/// The target of a cell that is left out of the loss.
const UNKNOWN: f32 = -1.0;

/// A function of the weights with one more row below them: the margins at the mean of the rows.
///
/// Those stand in for the intercepts, as centred columns allow far longer steps.
pub(super) struct Objective<'a> {
    rows: &'a Rows,
    columns: Rows,
    means: Vec<f32>,
    /// Each column's sum of squares about its mean.
    spreads: Vec<f32>,
    targets: Dense,
    /// `M`, where the L2 terms together are `½ tr(W M Wᵀ)`.
    coupling: Dense,
    lasso: f32,
}

impl<'a> Objective<'a> {
    pub(super) fn new(
        params: &LcfmParams,
        cost: f32,
        rows: &'a Rows,
        labels: &Labels,
        Correlations { global, local }: &Correlations,
    ) -> Self {
        let suggested =
            sparse_positives(labels).times(&global.zip_map(local, |c, s| (c + s) / 2.0));
        let targets = labels.to_dense().zip_map(&suggested, |cell, suggested| match cell {
            Some(true) => 1.0,
            Some(false) => params.fill * suggested.clamp(0.0, 1.0),
            None => UNKNOWN,
        });
        let size = labels.cols();
        let unexplained = Dense::from_fn(size, size, |p, q| f32::from(p == q) - global[(p, q)]);
        let mut coupling = linalg::gram(unexplained.view())
            .zip_map(local, |gram, tie| (params.global * gram - params.local * tie) / cost);
        for (label, ties) in local.iter_rows().enumerate() {
            let degree: f32 = ties.iter().sum();
            coupling[(label, label)] += (params.ridge + params.local * degree) / cost;
        }
        let (means, variances) = rows.column_moments();
        Self {
            rows,
            columns: rows.transposed(),
            means: means.iter().map(|&mean| mean as f32).collect(),
            spreads: variances
                .iter()
                .map(|variance| (variance * rows.rows() as f64) as f32)
                .collect(),
            targets,
            coupling,
            lasso: params.lasso / cost.sqrt(),
        }
    }

    pub(super) fn minimize(
        &self,
        start: &LinearModel,
        iterations: usize,
        progress: &dyn Fn(f64),
        cancel: &dyn Fn() -> bool,
    ) -> Result<LinearModel, Error> {
        let mut lasso = vec![self.lasso; self.means.len()];
        lasso.push(0.0);
        let mut variables = [Variable { values: self.to_point(start), steps: self.steps(), lasso }];
        let (mut scratch, mut done) = (self.targets.clone(), 0.0);
        accelerated_proximal_gradient(&mut variables, iterations, |_, at, out| {
            // The steps that remain cost next to nothing without a gradient.
            if cancel() {
                return out.as_mut_slice().fill(0.0);
            }
            self.gradient(&at[0].values, &mut scratch, out);
            done += 1.0;
            progress(done / iterations as f64);
        })
        .map_err(Error::solver)?;
        Ok(self.to_model(&variables[0].values))
    }

    fn to_point(&self, model: &LinearModel) -> Dense {
        let mut at_mean = model.intercepts.clone();
        self.add_mean_margins(&mut at_mean, 1.0, &model.weights);
        let features = self.means.len();
        Dense::from_fn(features + 1, at_mean.len(), |row, label| {
            if row < features { model.weights[(row, label)] } else { at_mean[label] }
        })
    }

    fn to_model(&self, point: &Dense) -> LinearModel {
        let weights = Dense::from_view(point.view().subrows(0, self.means.len()));
        LinearModel { weights, intercepts: self.intercepts(point) }
    }

    fn intercepts(&self, point: &Dense) -> Vec<f32> {
        let mut intercepts = point.row(self.means.len()).to_vec();
        self.add_mean_margins(&mut intercepts, -1.0, point);
        intercepts
    }

    /// `sums += sign · meansᵀ weights`.
    fn add_mean_margins(&self, sums: &mut [f32], sign: f32, weights: &Dense) {
        for (&mean, weights) in self.means.iter().zip(weights.iter_rows()) {
            simd::axpy(sums, sign * mean, weights);
        }
    }

    /// The gradient of all but the lasso term. `errors` is scratch space, shaped like the labels.
    fn gradient(&self, point: &Dense, errors: &mut Dense, out: &mut Dense) {
        let (features, labels) = (self.means.len(), point.cols());
        let intercepts = self.intercepts(point);
        self.rows.times_into(point.row_range(0..features), labels, errors.as_mut_slice());
        let chunk = 32 * labels;
        let chunks = errors.as_mut_slice().par_chunks_mut(chunk);
        chunks.zip(self.targets.as_slice().par_chunks(chunk)).for_each(|(errors, targets)| {
            errors.chunks_mut(labels).for_each(|margins| simd::axpy(margins, 1.0, &intercepts));
            simd::sigmoid(errors);
            simd::update(
                errors,
                targets,
                |p, target| if target == UNKNOWN { 0.0 } else { p - target },
            );
        });

        let (of_weights, totals) = out.as_mut_slice().split_at_mut(features * labels);
        totals.fill(0.0);
        errors.iter_rows().for_each(|errors| simd::axpy(totals, 1.0, errors));
        self.columns.times_into(errors.as_slice(), labels, of_weights);
        for (slopes, &mean) in of_weights.chunks_mut(labels).zip(&self.means) {
            simd::axpy(slopes, -mean, totals);
        }
        let (slopes, weights) = (out.view_mut().subrows_mut(0, features), point.view());
        linalg::matmul(slopes, Write::Add, weights.subrows(0, features), self.coupling.view());
    }

    /// A safe step for each row of the point. The cross-entropy's curvature is at most ¼.
    fn steps(&self) -> Vec<f32> {
        let (rows, features) = (self.rows.rows() as f32, self.means.len());
        let penalty = largest_eigenvalue(self.coupling.rows(), |v| {
            linalg::product(self.coupling.view(), v.view())
        });
        let scales: Vec<f32> =
            self.spreads.iter().map(|s| (s / 4.0 + penalty).powf(-0.5)).collect();
        let scaled = |v: &Dense| Dense::from_fn(features, 1, |col, _| v[(col, 0)] * scales[col]);
        let curvature = largest_eigenvalue(features, |v| {
            let v = scaled(v);
            let offset = simd::dot(&self.means, v.as_slice());
            let centred = self.rows.times(&v).map(|margin| margin - offset);
            scaled(&self.columns.times(&centred).zip_map(&v, |loss, v| loss / 4.0 + penalty * v))
        });
        scales.iter().map(|scale| scale * scale / curvature).chain([4.0 / rows]).collect()
    }
}

#[cfg(test)]
mod tests {
    use mlc_linear::LogisticParams;

    use super::*;

    const COST: f32 = 2.0;

    struct Case {
        params: LcfmParams,
        rows: Rows,
        labels: Labels,
        first: LinearModel,
        correlations: Correlations,
    }

    impl Case {
        fn new() -> Self {
            let x = Dense::from_fn(40, 5, |i, j| (i as f32 * (j as f32 + 1.3)).sin() + 0.5);
            let labels = Dense::from_fn(40, 4, |i, j| {
                ((i + j) % 7 != 0).then_some(x[(i, j)] + x[(i, 4)] > 1.2)
            });
            let rows = Rows::from(x);
            let first = LogisticParams::default().fit(&rows, &labels).unwrap().model;
            let correlations = Correlations::of(&first.weights, 2).unwrap();
            Self {
                params: LcfmParams::default(),
                rows,
                labels: Labels::from_dense(&labels),
                first,
                correlations,
            }
        }

        fn objective(&self) -> Objective<'_> {
            Objective::new(&self.params, COST, &self.rows, &self.labels, &self.correlations)
        }

        /// The smooth part and the lasso term, written out from their definitions.
        fn value(&self, model: &LinearModel) -> (f64, f64) {
            let (params, Correlations { global, local }) = (&self.params, &self.correlations);
            let (margins, mut smooth, mut lasso) = (model.margins(&self.rows), 0.0, 0.0);
            for (cells, margins) in self.labels.to_dense().iter_rows().zip(margins.iter_rows()) {
                for q in (0..4).filter(|&q| cells[q].is_some()) {
                    let present = (0..4).filter(|&p| cells[p] == Some(true));
                    let suggested: f32 =
                        present.map(|p| (global[(p, q)] + local[(p, q)]) / 2.).sum();
                    let filled = params.fill * suggested.clamp(0.0, 1.0);
                    let target = f64::from(if cells[q] == Some(true) { 1.0 } else { filled });
                    smooth += f64::from(margins[q]).exp().ln_1p() - target * f64::from(margins[q]);
                }
            }
            for (w, q) in model.weights.iter_rows().flat_map(|w| (0..4).map(move |q| (w, q))) {
                let explained: f32 = (0..4).map(|p| w[p] * global[(p, q)]).sum();
                let ties: f32 = (0..q).map(|p| local[(p, q)] * (w[p] - w[q]).powi(2)).sum();
                let squares = params.ridge * w[q].powi(2)
                    + params.global * (w[q] - explained).powi(2)
                    + params.local * ties;
                smooth += f64::from(squares / (2.0 * COST));
                lasso += f64::from(params.lasso * w[q].abs() / COST.sqrt());
            }
            (smooth, lasso)
        }
    }

    #[test]
    fn the_gradient_matches_finite_differences() {
        let case = Case::new();
        assert!(case.correlations.local.as_slice().iter().any(|&tie| tie > 0.1));
        let objective = case.objective();
        let point = objective.to_point(&case.first).map(|value| 0.5 * value + 0.1);
        let mut gradient = point.clone();
        objective.gradient(&point, &mut Dense::zeros(40, 4), &mut gradient);
        for (cell, &slope) in gradient.as_slice().iter().enumerate() {
            let [below, above] = [-0.01, 0.01].map(|shift| {
                let mut moved = point.clone();
                moved.as_mut_slice()[cell] += shift;
                case.value(&objective.to_model(&moved)).0
            });
            let expected = (above - below) / 0.02;
            assert!((f64::from(slope) - expected).abs() < 1e-3, "{cell}: {slope} for {expected}");
        }
    }

    #[test]
    fn the_objective_falls_and_settles() {
        let case = Case::new();
        let values = [0, 1, 3, 10, 60, 1000].map(|iterations| {
            let model =
                case.objective().minimize(&case.first, iterations, &|_| {}, &|| false).unwrap();
            let (smooth, lasso) = case.value(&model);
            smooth + lasso
        });
        assert!(values[..5].is_sorted_by(|earlier, later| earlier > later), "{values:?}");
        assert!((values[4] - values[5]).abs() < 1e-4 * values[5], "{values:?}");
    }
}
