//! Reading, writing and encoding, through the public interface.

mod cases;
mod columns;
mod damage;
mod embedding;
mod encoding;
mod formats;
mod layouts;
mod prediction;
mod public_data;
mod schema;
mod support;
mod table_features;
mod tags;
mod text_features;
mod writing;
