//! Project tasks: reproducing the papers' tables, CI and release checks.

fn main() {}
