//! The real binary, run in scratch folders.

mod compare;
mod docs;
#[cfg(all(unix, feature = "download"))]
mod download;
#[cfg(feature = "embed")]
mod embed;
mod estimates;
mod explore;
mod failures;
mod model;
mod score;
mod scratch;
mod split;
mod streams;
mod tag;
