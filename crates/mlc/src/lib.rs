//! Multi-label classification when the training labels are incomplete.
