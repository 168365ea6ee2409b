//! Set and ranking metrics for multi-label classification, with unknown truth cells.
