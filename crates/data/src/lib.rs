//! Multi-label data sets: file formats, yes/no/unknown labels and feature encoding.
