//! One factorisation, and any number of targets solved on it.

use std::sync::OnceLock;

use mlc_matrix::Dense;
use mlc_matrix::linalg::Cholesky;

use super::landmarks::Landmarks;
use super::{Distances, Kernel, KernelModel, Points, for_each_band};
use crate::{Error, check_positive, check_size};

/// Minimises `Σᵢ ‖f(xᵢ) − yᵢ‖² + ridge · ‖f‖²` in the kernel's function space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KernelRidgeParams {
    /// The similarity; its `γ` is positive.
    pub kernel: Kernel,
    /// Positive. In `f32`, values from 0.01 up keep duplicate rows harmless.
    pub ridge: f32,
}

impl KernelRidgeParams {
    /// Checks that every setting is in range.
    pub fn validate(&self) -> Result<(), Error> {
        check_positive("gamma", self.kernel.gamma())?;
        check_positive("ridge", self.ridge)
    }

    /// Factorises the exact problem, in `n²` floats and `n³/3` operations. The intercept `b` adds
    /// `b²` to `‖f‖²`, which many rows outweigh.
    ///
    /// # Errors
    /// If a setting is out of range, or rounding leaves the kernel matrix indefinite.
    pub fn factorise<'a>(&self, points: &'a Points) -> Result<KernelRidge<'a>, Error> {
        self.validate()?;
        let (n, distances) = (points.rows(), Distances::to(points));
        let mut matrix = Dense::zeros(n, n);
        for_each_band(&mut matrix, |rows, cells, _| {
            distances.from(points, rows.clone(), cells);
            for (row, cells) in rows.zip(cells.chunks_exact_mut(n)) {
                self.kernel.apply(&mut cells[row..]);
                // A constant in the kernel is an intercept.
                cells[row..].iter_mut().for_each(|cell| *cell += 1.0);
                cells[row] += self.ridge;
            }
        });
        let factor = Cholesky::new(matrix).map_err(|_| Error::NotFinite)?;
        Ok(KernelRidge::new(self.kernel, points, System::Exact(factor)))
    }

    /// Factorises the problem with `f` built on `m` of the rows (Nyström's method), in `m²` floats and
    /// `n·m²` operations. The rows are streamed.
    ///
    /// # Errors
    /// If a setting is out of range, or a value is not finite.
    ///
    /// # Panics
    /// If a landmark is not a row of `points`.
    pub fn factorise_on<'a>(
        &self,
        points: &'a Points,
        landmarks: &[usize],
    ) -> Result<KernelRidge<'a>, Error> {
        self.validate()?;
        let system = Landmarks::new(self, points, points.select_rows(landmarks))?;
        Ok(KernelRidge::new(self.kernel, points, System::Landmarks(system)))
    }
}

/// A factorised kernel ridge problem.
#[derive(Debug)]
pub struct KernelRidge<'a> {
    kernel: Kernel,
    points: &'a Points,
    system: System,
    /// What turns each row's residual into its leave-one-out residual. It costs as much as the factor.
    inflation: OnceLock<Vec<f32>>,
}

#[derive(Debug)]
enum System {
    Exact(Cholesky),
    Landmarks(Landmarks),
}

impl<'a> KernelRidge<'a> {
    fn new(kernel: Kernel, points: &'a Points, system: System) -> Self {
        Self { kernel, points, system, inflation: OnceLock::new() }
    }

    /// The model for `rows × outputs` targets.
    ///
    /// # Errors
    /// [`Error::Shape`] unless the targets have a row for each point.
    pub fn fit(&self, targets: &Dense) -> Result<KernelModel, Error> {
        check_size("rows of targets", targets.rows(), self.points.rows())?;
        Ok(match &self.system {
            System::Landmarks(landmarks) => landmarks.fit(self.points, targets),
            System::Exact(factor) => {
                let (coefficients, rows) = (factor.solve(targets), targets.rows() as f64);
                let means = coefficients.column_means().into_iter();
                let intercepts = means.map(|mean| (mean * rows) as f32).collect();
                KernelModel {
                    kernel: self.kernel,
                    centres: self.points.clone(),
                    coefficients,
                    intercepts,
                }
            }
        })
    }

    /// [`Self::fit`], and for each row the prediction of the model fitted on all the others.
    ///
    /// # Errors
    /// Those of [`Self::fit`].
    pub fn leave_one_out(&self, targets: &Dense) -> Result<(KernelModel, Dense), Error> {
        let model = self.fit(targets)?;
        let mut cells = match &self.system {
            // These are the residuals over `ridge`, and the inverse's diagonal is `1 − leverage` over it.
            System::Exact(_) => model.coefficients.clone(),
            System::Landmarks(_) => targets.zip_map(&model.predict(self.points), |y, f| y - f),
        };
        // Not `get_or_init`: a thread that waits in rayon may pick up a job that comes here again.
        let inflation = self.inflation.get().unwrap_or_else(|| {
            let slack = match &self.system {
                System::Exact(factor) => factor.inverse_diagonal(),
                System::Landmarks(landmarks) => landmarks.one_minus_leverages(self.points),
            };
            self.inflation.get_or_init(|| slack.iter().map(|slack| slack.recip() as f32).collect())
        });
        for ((cells, targets), scale) in
            cells.iter_rows_mut().zip(targets.iter_rows()).zip(inflation)
        {
            cells.iter_mut().zip(targets).for_each(|(cell, target)| *cell = target - *cell * scale);
        }
        Ok((model, cells))
    }
}
