//! Resumable comparisons of multi-label methods, with significance tests, tables and plots.
