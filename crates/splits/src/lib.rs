//! Seeded random and stratified splits, folds and label hiding for multi-label data.
