#![doc = include_str!("../README.md")]

mod archive;
mod blank_rows;
mod cell_model;
mod cost;
mod decision;
mod error;
mod estimate;
mod evaluation;
mod folds;
mod held_out;
mod learner;
mod method;
pub mod methods;
mod model;
mod model_file;
mod prediction;
mod similarity;
mod suggest;
mod training;
mod truth;

pub use decision::{DecisionRule, Missing, Target};
pub use error::Error;
pub use estimate::Estimate;
pub use evaluation::{Evaluation, ModelEvaluator};
pub use folds::{Folds, hide_labels};
pub use held_out::HeldOut;
pub use method::{MethodInfo, Origin, Setting};
pub use methods::Method;
pub use model::{Model, TrainingSummary};
pub use prediction::{Prediction, ScoredLabel};
pub use similarity::{Similarity, label_similarity};
pub use suggest::{Suggestion, suggest};
pub use training::{FitOptions, Trained, train};
pub use truth::truth_row;

pub use mlc_clustered_reduction as clustered_reduction;
pub use mlc_data as data;
pub use mlc_eval_metrics as metrics;
pub use mlc_label_tree as label_tree;
pub use mlc_lbfgs as lbfgs;
pub use mlc_linear as linear;
pub use mlc_matrix as matrix;
pub use mlc_nn as nn;
pub use mlc_spd_geometry as spd_geometry;
pub use mlc_splits as splits;
pub use mlc_trees as trees;
