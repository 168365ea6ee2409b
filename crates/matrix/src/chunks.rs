//! Sharing out work in a way that ignores the thread count.

/// The length of equal chunks of at most `most` items, of which `len` items make an even number.
///
/// It ignores the thread count, so that sums keep their order, yet leaves no core of a pair idle.
pub fn chunk_len(len: usize, most: usize) -> usize {
    len.div_ceil(len.div_ceil(most).next_multiple_of(2).max(1)).max(1)
}
