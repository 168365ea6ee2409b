//! Tables from and to Arrow record batches.

#[cfg(feature = "parquet")]
pub(crate) mod export;
pub(crate) mod import;
