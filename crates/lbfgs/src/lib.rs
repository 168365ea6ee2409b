//! L-BFGS with a strong Wolfe line search, in f32 and f64.
