//! The real binary, run in scratch folders.

mod compare;
mod docs;
mod explore;
mod failures;
mod model;
mod score;
mod scratch;
mod split;
