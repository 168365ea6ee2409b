//! The real binary, run in scratch folders.

mod compare;
mod docs;
mod estimates;
mod explore;
mod failures;
mod model;
mod score;
mod scratch;
mod split;
mod streams;
