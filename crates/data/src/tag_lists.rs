//! Each row's tags by name, on their way to becoming labels.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::labels::Labels;

/// Rows of tags, which are numbered as they first appear.
#[derive(Default)]
pub(crate) struct TagLists {
    numbers: HashMap<Box<str>, u32>,
    tags: Vec<u32>,
    /// Where each row's tags end, and whether anyone has tagged it.
    rows: Vec<(usize, bool)>,
}

impl TagLists {
    /// Adds a tag to the row that is being built.
    pub(crate) fn push(&mut self, tag: &str) {
        let number = self.number(tag);
        self.tags.push(number);
    }

    fn number(&mut self, tag: &str) -> u32 {
        self.numbers.get(tag).copied().unwrap_or_else(|| {
            let number = self.numbers.len() as u32;
            self.numbers.insert(tag.into(), number);
            number
        })
    }

    pub(crate) fn end_row(&mut self, is_tagged: bool) {
        self.rows.push((self.tags.len(), is_tagged));
    }

    /// These rows and then those of `below`.
    pub(crate) fn above(mut self, below: Self) -> Self {
        let mut renumbered = vec![0; below.numbers.len()];
        for (tag, &number) in &below.numbers {
            renumbered[number as usize] = self.number(tag);
        }
        self.rows.extend(below.rows.iter().map(|&(end, tagged)| (self.tags.len() + end, tagged)));
        self.tags.extend(below.tags.iter().map(|&tag| renumbered[tag as usize]));
        self
    }

    /// The labels and their names. Tags with the same `key` are one label, which has the name of
    /// the commonest. Labels are in the order of their keys, or of their values if all are numbers.
    pub(crate) fn into_labels(self, key: impl Fn(&str) -> String) -> (Vec<String>, Labels) {
        let mut uses = vec![0_usize; self.numbers.len()];
        self.tags.iter().for_each(|&tag| uses[tag as usize] += 1);
        let mut spellings: Vec<_> = (self.numbers.iter())
            .map(|(tag, &number)| (key(tag), Reverse(uses[number as usize]), tag, number))
            .collect();
        spellings.sort_unstable();
        if spellings.iter().all(|(key, ..)| key.parse::<i64>().is_ok()) {
            spellings.sort_by_cached_key(|(key, ..)| key.parse::<i64>().ok());
        }
        let (mut names, mut label_of) = (Vec::new(), vec![0; uses.len()]);
        for same in spellings.chunk_by(|a, b| a.0 == b.0) {
            same.iter().for_each(|&(.., number)| label_of[number as usize] = names.len() as u32);
            let (key, _, commonest, _) = &same[0];
            // Data frames write the tag 3 as `3.0`.
            names.push(if key.parse::<u64>().is_ok() {
                key.clone()
            } else {
                commonest.to_string()
            });
        }
        let (mut labels, mut start) = (Labels::new(names.len()), 0);
        for &(end, is_tagged) in &self.rows {
            let tags = &self.tags[std::mem::replace(&mut start, end)..end];
            match is_tagged {
                true => labels.push_tags(tags.iter().map(|&tag| label_of[tag as usize])),
                false => labels.push_unknown(),
            }
        }
        (names, labels)
    }
}
