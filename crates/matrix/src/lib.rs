//! Dense or sparse feature rows, with SIMD products, factorisations and neighbour search.
