//! Joint label grouping and dimensionality reduction for multi-label classification.
