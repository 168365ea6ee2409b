//! What can go wrong.

/// Why a model could not be fitted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error("`{name}` is {got}, but must be {want}")]
    Param {
        /// The setting.
        name: &'static str,
        /// Its value.
        got: f64,
        /// The values that it may take.
        want: &'static str,
    },
    /// Two inputs disagree on a size.
    #[error("there are {got} {what}, but there must be {want}")]
    Shape {
        /// What was counted.
        what: &'static str,
        /// The count given.
        got: usize,
        /// The count that the other inputs call for.
        want: usize,
    },
    /// The arithmetic overflowed, or the input held an infinity or a NaN.
    #[error("the solver met a value that is not finite; check the features and scale large ones")]
    NotFinite,
    /// The caller asked to stop.
    #[error("the fit was cancelled")]
    Cancelled,
}

/// Says whether the caller wants to stop. Long fits ask several times a second.
pub type Cancel<'a> = Option<&'a (dyn Fn() -> bool + Sync)>;

pub(crate) fn check_cancel(cancel: Cancel<'_>) -> Result<(), Error> {
    if cancel.is_some_and(|wanted| wanted()) { Err(Error::Cancelled) } else { Ok(()) }
}

pub(crate) fn check_size(what: &'static str, got: usize, want: usize) -> Result<(), Error> {
    if got == want { Ok(()) } else { Err(Error::Shape { what, got, want }) }
}

pub(crate) fn check_positive(name: &'static str, value: f32) -> Result<(), Error> {
    let valid = value.is_normal() && value > 0.0;
    if valid {
        Ok(())
    } else {
        Err(Error::Param { name, got: value.into(), want: "finite and positive" })
    }
}
