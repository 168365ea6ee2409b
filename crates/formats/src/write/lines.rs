//! Rendering the rows of a text format in parallel.

use std::io::{self, Write};

use rayon::prelude::*;

use crate::table::Table;

/// About this many cells are rendered by one thread at a time.
const JOB_CELLS: usize = 1 << 13;
/// This many jobs' text is held in memory at once.
const JOBS_PER_ROUND: usize = 64;

/// Writes what `render` appends for each row, in order.
pub(super) fn write_rows(
    table: &Table,
    output: &mut dyn Write,
    render: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    let per_job = JOB_CELLS.div_ceil(table.columns.len().max(1));
    let mut buffers = vec![Vec::new(); JOBS_PER_ROUND.min(table.rows.div_ceil(per_job))];
    for round in (0..table.rows).step_by(per_job * JOBS_PER_ROUND) {
        buffers.par_iter_mut().enumerate().for_each(|(job, buffer)| {
            buffer.clear();
            (round + job * per_job..table.rows).take(per_job).for_each(|row| render(row, buffer));
        });
        buffers.iter().try_for_each(|buffer| output.write_all(buffer))?;
    }
    Ok(())
}

/// A number comes out in the shortest form that reads back the same.
pub(super) fn push_json(value: &impl serde::Serialize, line: &mut Vec<u8>) {
    serde_json::to_writer(line, value).expect("cells can be written to memory");
}
