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
mod support;
mod table_features;
mod text_features;
mod writing;
