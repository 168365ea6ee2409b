//! From data to a model: check, choose the settings left open, solve.

use mlc_matrix::Dense;
use nalgebra::DMatrix;

use crate::error::{Cancel, check_cancel};
use crate::features::{Centred, dot};
use crate::margin::{Biased, Margin};
use crate::moments::Moments;
use crate::partition::{Search, sketch};
use crate::penalty::Penalty;
use crate::ridge::Ridge;
use crate::row_space::RowSpace;
use crate::solution::{GroupFit, Solution, members};
use crate::targets::Targets;
use crate::tuning::Folds;
use crate::{Error, Features, Loss, Reduction, ReductionParams, Solver, Stop};

/// The side of the largest Gram matrix. Tuning holds about a dozen, which is 20 GB at this size.
const MAX_GRAM: usize = 15_000;

impl ReductionParams {
    /// Fits `n × d` features to `n × K` labels, whose cells are `bool`, or `Option<bool>` with
    /// `None` for unknown.
    ///
    /// Features are centred but not scaled. With `m = min(n, d)`, it costs `O(n d m + m³ + m² K)`,
    /// and less for sparse rows.
    ///
    /// # Errors
    /// A bad setting, shapes that do not fit, a value that is not finite, or `m` above 15,000.
    pub fn fit<'a, L: Copy + Into<Option<bool>>>(
        &self,
        features: impl Into<Features<'a>>,
        labels: &DMatrix<L>,
    ) -> Result<Reduction, Error> {
        self.fit_with(features, labels, &|| false)
    }

    /// Like [`fit`](Self::fit), and asks `cancel` between factorisations whether to stop.
    ///
    /// # Errors
    /// Those of [`fit`](Self::fit), and [`Error::Cancelled`].
    pub fn fit_with<'a, L: Copy + Into<Option<bool>>>(
        &self,
        features: impl Into<Features<'a>>,
        labels: &DMatrix<L>,
        cancel: &(dyn Fn() -> bool + Sync),
    ) -> Result<Reduction, Error> {
        fit(self, features.into(), cells(labels), None, cancel)
    }

    /// Like [`fit`](Self::fit) when the groups are known: label `l` is in group `assignment[l]`,
    /// and the `groups` setting is not read.
    ///
    /// # Errors
    /// Those of [`fit`](Self::fit), and [`Error::EmptyGroup`].
    pub fn fit_groups<'a, L: Copy + Into<Option<bool>>>(
        &self,
        features: impl Into<Features<'a>>,
        labels: &DMatrix<L>,
        assignment: &[usize],
    ) -> Result<Reduction, Error> {
        if assignment.len() != labels.ncols() {
            return Err(Error::Shape {
                what: "group numbers",
                got: assignment.len(),
                want: labels.ncols(),
            });
        }
        let last = assignment.iter().copied().max().unwrap_or(0);
        if let Some(group) = (0..last).find(|group| !assignment.contains(group)) {
            return Err(Error::EmptyGroup(group));
        }
        let params = Self { groups: Some(last + 1), ..self.clone() };
        fit(&params, features.into(), cells(labels), Some(assignment), &|| false)
    }

    fn check_against(
        &self,
        (rows, cols): (usize, usize),
        cells: &Dense<Option<bool>>,
    ) -> Result<(), Error> {
        if cells.rows() != rows {
            return Err(Error::Shape { what: "rows of labels", got: cells.rows(), want: rows });
        }
        if let Some(got) = self.row_groups.as_ref().map(Vec::len).filter(|&got| got != rows) {
            return Err(Error::Shape { what: "row groups", got, want: rows });
        }
        for (count, what) in [(rows, "rows"), (cols, "features"), (cells.cols(), "labels")] {
            if count == 0 {
                return Err(Error::Empty(what));
            }
        }
        for (name, asked, limit, of) in
            [("groups", self.groups, cells.cols(), "labels"), ("rank", self.rank, cols, "features")]
        {
            if let Some(got) = asked.filter(|&got| got > limit) {
                return Err(Error::Impossible { name, got, limit, of });
            }
        }
        if rows.min(cols) > MAX_GRAM {
            return Err(Error::TooLarge { rows, cols, limit: MAX_GRAM });
        }
        Ok(())
    }
}

fn cells<L: Copy + Into<Option<bool>>>(labels: &DMatrix<L>) -> Dense<Option<bool>> {
    Dense::from_fn(labels.nrows(), labels.ncols(), |row, label| labels[(row, label)].into())
}

fn fit(
    params: &ReductionParams,
    features: Features<'_>,
    cells: Dense<Option<bool>>,
    fixed: Option<&[usize]>,
    cancel: Cancel<'_>,
) -> Result<Reduction, Error> {
    params.validate()?;
    params.check_against(features.shape(), &cells)?;
    let features = &Centred::new(features, features.checked_means()?);
    let targets = Targets::new(cells);
    let (solution, mut ridge) = least_squares(params, features, &targets, fixed, cancel)?;
    let mut fit = Biased { solution, biases: targets.means };
    if params.loss != Loss::LeastSquares {
        let margin = Margin {
            features,
            cells: &targets.cells,
            params,
            ridge,
            may_regroup: fixed.is_none(),
            cancel,
        };
        ridge = params.ridge.unwrap_or_else(|| margin.choose_ridge(&fit));
        fit = Margin { ridge, ..margin }.solve(fit)?;
    }
    Ok(Reduction::new(features, fit, ridge))
}

/// The solution on orthonormal bases over the features, and its `μ`.
fn least_squares(
    params: &ReductionParams,
    features: &Centred<'_>,
    targets: &Targets,
    fixed: Option<&[usize]>,
    cancel: Cancel<'_>,
) -> Result<(Solution, f64), Error> {
    let wide = features.cols() > features.rows();
    let row_space = wide.then(|| RowSpace::of(features)).transpose()?;
    let coordinates = row_space.as_ref().map(|space| Centred::already(&space.coordinates));
    let working = coordinates.as_ref().unwrap_or(features);

    let (moments, ridge, shape) = match (params.ridge, params.groups.zip(params.rank)) {
        (Some(ridge), Some(shape)) => {
            let rows: Vec<usize> = (0..working.rows()).collect();
            (Moments::of(working, targets, &rows), ridge, shape)
        }
        (ridge, shape) => {
            let folds = Folds::new(working, targets, params, cancel);
            let ridge = ridge.unwrap_or_else(|| folds.choose_ridge());
            let sizes = (features.cols(), targets.labels());
            let shape =
                shape.map_or_else(|| folds.choose_shape(params, fixed, ridge, sizes), Ok)?;
            (folds.all, ridge, shape)
        }
    };

    check_cancel(cancel)?;
    let (scatter, total) = (moments.centred(), targets.squared_norm);
    let mut solution = match params.solver {
        Solver::Exact => exact(params, &Ridge::new(scatter, ridge)?, total, shape, fixed, cancel)?,
        Solver::Penalty => {
            Penalty { scatter: &scatter, total, ridge, cancel }.solve(params, shape, fixed)?
        }
    };
    let finish = |mut group: GroupFit| {
        if let Some(space) = &row_space {
            group.basis = space.lift(features, &group.basis);
        }
        group.orthonormal(shape.1)
    };
    solution.groups = solution.groups.into_iter().map(finish).collect();
    Ok((solution, ridge))
}

fn exact(
    params: &ReductionParams,
    ridge: &Ridge,
    total: f64,
    shape @ (groups, rank): (usize, usize),
    fixed: Option<&[usize]>,
    cancel: Cancel<'_>,
) -> Result<Solution, Error> {
    let (assignment, mut gains, stop) = if let Some(assignment) = fixed {
        (assignment.to_vec(), Vec::new(), Stop::Converged)
    } else if groups == 1 {
        (vec![0; ridge.points.rows()], Vec::new(), Stop::Converged)
    } else {
        let mut search = Search::new(&ridge.points, shape, params, cancel);
        let descent = match sketch(&ridge.points, groups * rank)? {
            Some(sketch) => {
                let rough = Search::new(&sketch, shape, params, cancel).best_of(params.starts)?;
                search.descend(rough.assignment, params.max_iterations)?
            }
            None => search.best_of(params.starts)?,
        };
        (descent.assignment, descent.gains, descent.stop)
    };

    let groups = members(&assignment, groups).into_iter().map(|labels| ridge.fit(labels, rank));
    let groups = groups.collect::<Result<Vec<_>, _>>()?;
    if gains.is_empty() {
        gains.push(groups.iter().map(|group| group.weights.as_slice()).map(|w| dot(w, w)).sum());
    }
    Ok(Solution { groups, objectives: gains.iter().map(|gain| total - gain).collect(), stop })
}
