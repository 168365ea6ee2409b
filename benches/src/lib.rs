//! Benchmarks of every crate, alone and beside peers.
