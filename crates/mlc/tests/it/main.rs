//! The library as its users see it.

mod comparison_methods;
mod contract;
mod damaged_models;
mod default_method;
mod estimates;
mod experts;
mod label_similarity;
mod many_labels;
mod settings;
mod stored_models;
mod suggestions;
mod support;
mod tagging;
