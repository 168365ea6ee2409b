//! The iteration: aim, search, accept, and decide whether to stop.

use std::ops::ControlFlow;

use crate::block::Blocks;
use crate::curvature::Curvature;
use crate::kernels::Lane;
use crate::line_search::{Trial, search};
use crate::{Error, Lbfgs, Progress, Report, Stop};

type Objective<'a, T> = &'a mut dyn FnMut(&[T], &mut [T]) -> f64;
type Callback<'a, T> = &'a mut dyn FnMut(Progress<'_, T>) -> ControlFlow<()>;

impl Lbfgs {
    /// Checks the settings, as [`minimize`](Self::minimize) does first.
    ///
    /// # Errors
    /// [`Error::Param`] names the first setting that is out of range.
    pub fn validate(&self) -> Result<(), Error> {
        if !(1..=1000).contains(&self.memory) {
            let got = self.memory as f64;
            return Err(Error::Param { name: "memory", got, want: "from 1 to 1000" });
        }
        for (name, got) in [
            ("gradient_tolerance", self.gradient_tolerance),
            ("value_tolerance", self.value_tolerance),
        ] {
            if !(got.is_finite() && got >= 0.0) {
                return Err(Error::Param { name, got, want: "finite and not negative" });
            }
        }
        Ok(())
    }

    /// Moves `x` from its starting point to a local minimum.
    ///
    /// `objective(x, gradient)` returns the value at `x` and overwrites all of `gradient`. Its last
    /// call may be at a trial point that was refused; `x` ends at the last point accepted.
    ///
    /// # Errors
    /// [`Error::Param`] for a bad setting, and [`Error::NotFiniteAtStart`]. `x` is then unchanged.
    pub fn minimize<T: Real>(
        &self,
        x: &mut [T],
        objective: impl FnMut(&[T], &mut [T]) -> f64,
    ) -> Result<Report, Error> {
        self.minimize_with(x, objective, |_| ControlFlow::Continue(()))
    }

    /// Like [`minimize`](Self::minimize), and calls `callback` after each step. It may end the run.
    ///
    /// # Errors
    /// Those of [`minimize`](Self::minimize).
    pub fn minimize_with<T: Real>(
        &self,
        x: &mut [T],
        mut objective: impl FnMut(&[T], &mut [T]) -> f64,
        mut callback: impl FnMut(Progress<'_, T>) -> ControlFlow<()>,
    ) -> Result<Report, Error> {
        self.validate()?;
        T::solve(self, x, &mut objective, &mut callback)
    }
}

/// The precision of the variables: `f32` or `f64`. Values and long sums are always `f64`.
pub trait Real: Copy {
    /// Not generic, so the solver is compiled in this crate and not again in each caller.
    #[doc(hidden)]
    fn solve(
        settings: &Lbfgs,
        x: &mut [Self],
        objective: Objective<'_, Self>,
        callback: Callback<'_, Self>,
    ) -> Result<Report, Error>;
}

macro_rules! real {
    ($($float:ty),*) => {$(
        impl Real for $float {
            fn solve(
                settings: &Lbfgs,
                x: &mut [Self],
                objective: Objective<'_, Self>,
                callback: Callback<'_, Self>,
            ) -> Result<Report, Error> {
                Ok(Solver::start(settings, x, objective)?.run(settings, callback))
            }
        }
    )*};
}
real!(f32, f64);

struct Solver<'a, T> {
    objective: Objective<'a, T>,
    x: &'a mut [T],
    /// The gradient at the point evaluated last.
    gradient: Vec<T>,
    blocks: Blocks<T>,
    curvature: Curvature,
    report: Report,
}

impl<'a, T: Lane> Solver<'a, T> {
    fn start(settings: &Lbfgs, x: &'a mut [T], objective: Objective<'a, T>) -> Result<Self, Error> {
        let memory = settings.memory.min(settings.max_iterations).max(1);
        let mut gradient = vec![T::from_f64(0.0); x.len()];
        let mut blocks = Blocks::new(x.len(), memory);
        let value = objective(x, &mut gradient);
        let gradient_norm = blocks.accept((x, &gradient), 0, &mut []).sqrt();
        if !(value.is_finite() && gradient_norm.is_finite()) {
            return Err(Error::NotFiniteAtStart { value, gradient_norm });
        }
        let stop = Stop::MaxIterations;
        let report = Report { value, gradient_norm, iterations: 0, evaluations: 1, stop };
        Ok(Self { objective, x, gradient, blocks, curvature: Curvature::new(memory), report })
    }

    fn run(mut self, settings: &Lbfgs, callback: Callback<'_, T>) -> Report {
        let mut stalled = false;
        let stop = loop {
            if self.report.gradient_norm <= settings.gradient_tolerance {
                break Stop::SmallGradient;
            } else if stalled {
                break Stop::SmallDecrease;
            } else if self.report.iterations == settings.max_iterations {
                break Stop::MaxIterations;
            }

            let before = self.report.value;
            if let Err(stop) = self.step() {
                self.blocks.restore(self.x);
                break stop;
            }
            let Report { value, gradient_norm, iterations: iteration, .. } = self.report;
            if callback(Progress { iteration, x: self.x, value, gradient_norm }).is_break() {
                break Stop::Callback;
            }
            stalled = before - value <= settings.value_tolerance * before.abs();
        };
        Report { stop, ..self.report }
    }

    fn step(&mut self) -> Result<(), Stop> {
        let mut found = self.search();
        if found.is_err() && !self.curvature.is_empty() {
            self.curvature.forget();
            found = self.search();
        }
        self.report.value = found?.value;
        self.report.iterations += 1;
        let point = (&mut *self.x, &self.gradient[..]);
        self.report.gradient_norm =
            self.curvature.record(|slot, dots| self.blocks.accept(point, slot, dots)).sqrt();
        Ok(())
    }

    fn search(&mut self) -> Result<Trial, Stop> {
        let direction = self.curvature.direction(self.report.gradient_norm);
        let slope = self.blocks.aim(self.x, &self.gradient, direction);
        if !(slope.is_finite() && slope < 0.0) {
            return Err(Stop::NoDescent);
        }
        let start = Trial { step: 0.0, value: self.report.value, slope };
        search(start, self.evaluate(1.0), |step| {
            self.blocks.place(self.x, &self.gradient, step);
            self.evaluate(step)
        })
    }

    /// Evaluates `x`, which stands at `step`. A NaN anywhere in the gradient shows in the slope.
    fn evaluate(&mut self, step: f64) -> Trial {
        self.report.evaluations += 1;
        let value = (self.objective)(self.x, &mut self.gradient);
        Trial { step, value, slope: self.blocks.slope(self.x, &self.gradient) }
    }
}
