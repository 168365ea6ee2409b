//! Clustered reduction (Ikuta et al.), and its one-group case (Ji and Ye, 2009).

use mlc_clustered_reduction::{
    self as reduction, DMatrix, Group, Loss, Reduction, ReductionParams, Solver, Stop,
};
use mlc_data::Features;
use mlc_linear::LinearModel;
use mlc_matrix::Dense;
use serde::{Deserialize, Serialize};

use crate::archive::{Reader, Writer};
use crate::cost::{Cost, Size};
use crate::decision::Rule;
use crate::learner::projection::Projection;
use crate::learner::{Entry, Fitted, Learner, ModelShape, Scorer, Task};
use crate::prediction::Scored;
use crate::{Error, Folds, MethodInfo, Origin};

pub(super) const CLUSTERED_REDUCTION: Entry<ClusteredReductionParams> = Entry {
    info: MethodInfo {
        name: "clustered-reduction",
        title: "Clustered reduction",
        summary: "Groups the labels, and learns linear classifiers on a few directions per group.",
        origin: Origin::Paper,
        transductive: false,
        uses_unknown: true,
    },
    defaults: ClusteredReductionParams::default,
};

pub(super) const JI_YE: Entry<JiYeParams> = Entry {
    info: MethodInfo {
        name: "ji-ye",
        title: "Ji & Ye",
        summary: "Linear classifiers on a few directions that all labels share.",
        ..CLUSTERED_REDUCTION.info
    },
    defaults: JiYeParams::default,
};

/// The first three are also Ji and Ye's.
const HELP: [(&str, &str); 8] = [
    ("rank", "directions that a group of labels shares; auto cross-validates"),
    ("ridge", "penalty on the squared weights; auto cross-validates"),
    ("loss", "least-squares, hinge or squared-hinge"),
    ("groups", "groups of labels; auto cross-validates"),
    ("solver", "exact, or the paper's penalty method"),
    ("starts", "starting partitions that the exact solver tries"),
    ("max_iterations", "the most sweeps over the directions, weights and groups"),
    ("tolerance", "stop when a sweep gains less than this share"),
];

/// How many of a group's labels, and of its features, a note names.
const LABELS_NAMED: usize = 12;
const FEATURES_NAMED: usize = 5;

/// Settings of clustered reduction. Each is explained in [`ReductionParams`].
///
/// Scores are on a scale where "no" is −1 and "yes" is +1, and a row gets the labels above 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusteredReductionParams {
    /// Groups of labels. By default, cross-validated.
    pub groups: Option<usize>,
    /// Directions in each group. By default, cross-validated.
    pub rank: Option<usize>,
    /// The penalty `μ`. By default, cross-validated.
    pub ridge: Option<f64>,
    /// Default least squares.
    #[serde(with = "LossName")]
    pub loss: Loss,
    /// Default exact.
    #[serde(with = "SolverName")]
    pub solver: Solver,
    /// Starting partitions. Default 20.
    pub starts: usize,
    /// The most sweeps. Default 50.
    pub max_iterations: usize,
    /// The least relative gain of a sweep. Default 10⁻⁶.
    pub tolerance: f64,
}

/// Settings of Ji and Ye's method, which is clustered reduction with one group.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JiYeParams {
    /// Directions that the labels share. By default, cross-validated.
    pub rank: Option<usize>,
    /// The penalty `μ`. By default, cross-validated.
    pub ridge: Option<f64>,
    /// Default least squares.
    #[serde(with = "LossName")]
    pub loss: Loss,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Loss", rename_all = "kebab-case")]
enum LossName {
    LeastSquares,
    Hinge,
    SquaredHinge,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Solver", rename_all = "kebab-case")]
enum SolverName {
    Exact,
    Penalty,
}

impl Default for ClusteredReductionParams {
    fn default() -> Self {
        let ReductionParams {
            groups,
            rank,
            ridge,
            loss,
            solver,
            starts,
            max_iterations,
            tolerance,
            ..
        } = ReductionParams::default();
        Self { groups, rank, ridge, loss, solver, starts, max_iterations, tolerance }
    }
}

impl ClusteredReductionParams {
    fn seeded(&self, seed: u64) -> ReductionParams {
        let Self { groups, rank, ridge, loss, solver, starts, max_iterations, tolerance } = *self;
        ReductionParams {
            groups,
            rank,
            ridge,
            loss,
            solver,
            starts,
            max_iterations,
            tolerance,
            seed,
            row_groups: None,
        }
    }
}

impl JiYeParams {
    fn one_group(&self) -> ClusteredReductionParams {
        let Self { rank, ridge, loss } = *self;
        ClusteredReductionParams { groups: Some(1), rank, ridge, loss, ..Default::default() }
    }
}

impl Learner for ClusteredReductionParams {
    fn help(&self) -> &'static [(&'static str, &'static str)] {
        &HELP
    }

    fn validate(&self) -> Result<(), Error> {
        self.seeded(0).validate().map_err(translate)
    }

    fn cost(&self, size: &Size) -> Cost {
        let size = &Projection::size(size);
        let Size { rows, features, stored, labels, .. } = *size;
        let side = rows.min(features);
        let gram = stored * (stored / rows.max(features)).max(1.0);
        let mut operations =
            4.0 * gram + 20.0 * side.powi(3) + 200.0 * side * side.min(labels) * labels;
        if self.loss != Loss::LeastSquares {
            // A few thousand gradients, each a pass over the features and one over the label cells.
            let rank = self.rank.map_or(side.min(labels).min(100.0), |rank| rank as f64);
            operations += 3000.0 * (20.0 * stored * rank + rows * labels * (100.0 + 8.0 * rank));
        }
        let bytes = 100.0 * side * (side + labels) + 20.0 * features * labels + 2.0 * rows * labels;
        Cost { bytes, operations }
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        Projection::fit(task, |task| self.fit_narrow(task))
    }

    fn load(&self, archive: &Reader<'_>, shape: &ModelShape) -> Result<Box<dyn Scorer>, Error> {
        Projection::load(archive, shape, |shape| Self::load_narrow(archive, shape))
    }
}

impl ClusteredReductionParams {
    fn fit_narrow(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let labels = DMatrix::from_row_slice(
            task.labels.rows(),
            task.labels.cols(),
            task.labels.to_dense().as_slice(),
        );
        let params =
            ReductionParams { row_groups: row_groups(task.folds), ..self.seeded(task.seed) };
        let model =
            params.fit_with(&*task.features.joined(), &labels, task.cancel).map_err(translate)?;
        let fitted = Fitted::new(Coefficients::of(&model), Rule::threshold(f32::MIN_POSITIVE));
        Ok(Fitted { notes: notes(&model, task), ..fitted })
    }

    fn load_narrow(archive: &Reader<'_>, shape: &ModelShape) -> Result<Box<dyn Scorer>, Error> {
        Ok(Box::new(Coefficients(LinearModel {
            weights: archive.dense("weights", shape.features, shape.labels)?,
            intercepts: archive.vector("intercepts", shape.labels)?,
        })))
    }
}

impl Learner for JiYeParams {
    fn help(&self) -> &'static [(&'static str, &'static str)] {
        &HELP[..3]
    }

    fn validate(&self) -> Result<(), Error> {
        self.one_group().validate()
    }

    fn cost(&self, size: &Size) -> Cost {
        self.one_group().cost(size)
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        self.one_group().fit(task)
    }

    fn load(&self, archive: &Reader<'_>, shape: &ModelShape) -> Result<Box<dyn Scorer>, Error> {
        self.one_group().load(archive, shape)
    }
}

/// The groups of rows, or five periods if they are in time order; `None` if there are fewer.
fn row_groups(folds: &Folds) -> Option<Vec<u32>> {
    let groups = folds.groups_or_periods(4);
    groups.contains(&4).then_some(groups)
}

fn translate(error: reduction::Error) -> Error {
    let setting =
        |name: &str, got: String, want: String| Error::Setting { name: name.into(), got, want };
    match error {
        reduction::Error::Param { name, got, want } => setting(name, got.to_string(), want.into()),
        reduction::Error::Impossible { name, got, limit, of } => {
            setting(name, got.to_string(), format!("at most the number of {of}, {limit}"))
        }
        reduction::Error::PenaltyNeedsLeastSquares => {
            setting("solver", "penalty".into(), "exact for a hinge loss".into())
        }
        other => Error::solver(other),
    }
}

/// The groups' directions and weights multiplied out, so that scoring is one product.
struct Coefficients(LinearModel);

impl Coefficients {
    fn of(model: &Reduction) -> Self {
        let coefficients = model.coefficients();
        let (features, labels) = coefficients.shape();
        let intercept =
            |label| model.biases()[label] - coefficients.column(label).dot(model.means());
        Self(LinearModel {
            weights: Dense::from_fn(features, labels, |row, col| coefficients[(row, col)] as f32),
            intercepts: (0..labels).map(|label| intercept(label) as f32).collect(),
        })
    }
}

impl Scorer for Coefficients {
    fn score(&self, features: &Features) -> Result<Scored, Error> {
        Ok(self.0.margins(&features.joined()).into())
    }

    fn save(&self, archive: &mut Writer) {
        archive.dense("weights", &self.0.weights);
        archive.vector("intercepts", &self.0.intercepts);
    }
}

fn notes(model: &Reduction, task: &Task<'_>) -> Vec<String> {
    let (groups, rank, ridge) = (model.groups().len(), model.rank(), model.ridge());
    let ridge = if ridge < 0.1 { format!("{ridge:.2e}") } else { format!("{ridge:.2}") };
    let mut notes = vec![format!("Label groups: {groups}. Rank: {rank}. Ridge: {ridge}.")];
    let feature_names = (task.feature_names)();
    for (number, group) in (1..).zip(model.groups()) {
        let labels = list(&group.labels, task.label_names, LABELS_NAMED);
        let features = list(&leading_features(group), &feature_names, FEATURES_NAMED);
        notes.push(format!("Group {number}: {labels}. Features that matter most: {features}."));
    }
    if model.stop() == Stop::MaxIterations {
        notes.push("The objective was still falling at the last sweep allowed.".to_owned());
    }
    notes
}

fn leading_features(Group { importance, .. }: &Group) -> Vec<usize> {
    let mut features: Vec<usize> = (0..importance.len()).filter(|&j| importance[j] > 0.0).collect();
    features.sort_by(|&a, &b| importance[b].total_cmp(&importance[a]));
    features.truncate(FEATURES_NAMED);
    features
}

fn list(indices: &[usize], names: &[String], most: usize) -> String {
    let named: Vec<&str> = indices.iter().take(most).map(|&index| names[index].as_str()).collect();
    match indices.len() - named.len() {
        0 if named.is_empty() => "none".to_owned(),
        0 => named.join(", "),
        others => format!("{} and {others} more", named.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use mlc_data::{Dataset, SyntheticParams, synthetic};

    use crate::{Method, Model};

    use super::*;

    #[test]
    fn training_names_the_groups_and_their_features() {
        let features = Dense::from_fn(200, 6, |i, j| ((i * (j + 1)) as f32 * 1.7).sin());
        let labels =
            mlc_data::Labels::from_fn(200, 4, |i, label| Some(features[(i, 5 - label % 2)] > 0.0));
        let data = Dataset::from_rows(features.into(), labels).unwrap();
        let model = Model::fit(&data, &"clustered-reduction".parse().unwrap()).unwrap();
        let (labels, features) = (data.label_names(), model.encoder().feature_names());
        assert!(model.notes()[0].starts_with("Label groups: 2. Rank: 1."));
        let second = format!(
            "Group 2: {}, {}. Features that matter most: {},",
            labels[1], labels[3], features[4]
        );
        assert!(model.notes()[2].starts_with(&second), "{:?}", model.notes());
    }

    #[test]
    fn sparse_rows_score_as_in_the_library() {
        let data =
            synthetic(&SyntheticParams { features: 400, sparse: true, ..Default::default() });
        let model = Model::fit(&data, &Method::JiYe(JiYeParams::default())).unwrap();
        let features = model.encoder().encode(&data).unwrap();
        let labels = DMatrix::from_row_slice(data.rows(), 6, data.labels().to_dense().as_slice());
        let params = ReductionParams { groups: Some(1), ..Default::default() };
        let rows = &*features.joined();
        let expected = params.fit(rows, &labels).unwrap().scores(rows).unwrap();
        let scores = model.predict(&data).unwrap().scores.map(f64::from);
        assert!(
            (DMatrix::from_row_slice(data.rows(), 6, scores.as_slice()) - expected).amax() < 1e-4
        );
    }
}
