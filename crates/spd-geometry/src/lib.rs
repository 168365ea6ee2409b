//! Covariance matrices under the log-Euclidean metric.
