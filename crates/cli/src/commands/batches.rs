//! Reading a file for a model in batches, and what the batches have to say.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use mlc::Model;
use mlc::data::{Dataset, Note, ReadOptions};

use crate::console::Console;
use crate::exit::spelled;

/// The batches of a file. Their notes are shown at the end, each kind once.
pub(crate) struct Batches<'a> {
    batches: Box<dyn Iterator<Item = Result<Dataset, mlc::data::Error>> + 'a>,
    rows: usize,
    notes: Vec<Seen>,
}

/// A note, the rows of the batch that first had it, and what later batches had.
struct Seen {
    note: Note,
    rows: Range<usize>,
    /// Whether a later batch had the same note with other figures.
    varies: bool,
}

impl<'a> Batches<'a> {
    pub(crate) fn open(model: &'a Model, path: &Path, options: &ReadOptions) -> Result<Self> {
        let batches = Box::new(model.read_batches(path, options)?);
        Ok(Self { batches, rows: 0, notes: Vec::new() })
    }

    pub(crate) fn show_notes(self, console: Console) {
        for Seen { note, rows, varies } in self.notes {
            console.notes([spelled(&note)]);
            if varies {
                let (first, last) = (rows.start + 1, rows.end);
                console.say(format_args!(
                    "      that is for rows {first} to {last}; later rows have the like"
                ));
            }
        }
    }

    fn remember(&mut self, note: &Note, rows: Range<usize>) {
        // Notes of one kind differ only in their figures and plurals.
        let kind = |note: &Note| note.text.replace(|c: char| c.is_ascii_digit() || c == 's', "");
        let has_figures = note.text.contains(|c: char| c.is_ascii_digit());
        match self.notes.iter_mut().find(|seen| kind(&seen.note) == kind(note)) {
            Some(seen) => seen.varies |= has_figures && seen.rows != rows,
            None => self.notes.push(Seen { note: note.clone(), rows, varies: false }),
        }
    }
}

impl Iterator for Batches<'_> {
    type Item = Result<Dataset>;

    fn next(&mut self) -> Option<Self::Item> {
        let batch = self.batches.next()?;
        if let Ok(batch) = &batch {
            let rows = self.rows..self.rows + batch.rows();
            self.rows = rows.end;
            batch.notes().iter().for_each(|note| self.remember(note, rows.clone()));
        }
        Some(batch.map_err(Into::into))
    }
}
