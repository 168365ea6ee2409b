//! Logistic, proximal-gradient and kernel ridge solvers for many labels at once.
