//! One tree, as the list of splits that made it.
//!
//! Split `i` moves some rows of an earlier leaf to the new leaf `i + 1`. Replaying the list is a
//! pass over bytes for each split, with no branch, so it takes 64 rows to an instruction.

use mlc_matrix::simd;

/// Which bins move to the new leaf.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Test {
    /// Those above `bin`, and the gap's if `gaps`.
    Above { bin: u8, gaps: bool },
    /// Those whose bit is set.
    Among([u32; 8]),
}

impl Test {
    pub(crate) fn among(bins: impl IntoIterator<Item = u8>) -> Self {
        let mut set = [0; 8];
        bins.into_iter().for_each(|bin| set[usize::from(bin / 32)] |= 1 << (bin % 32));
        Self::Among(set)
    }

    #[inline(always)]
    pub(crate) fn moves(&self, bin: u8) -> bool {
        match *self {
            Self::Above { bin: cut, gaps } => (bin > cut) | (gaps & (bin == 0)),
            Self::Among(set) => set[usize::from(bin / 32)] >> (bin % 32) & 1 == 1,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Branch {
    pub(crate) leaf: u8,
    pub(crate) column: u32,
    pub(crate) test: Test,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tree {
    pub(crate) branches: Vec<Branch>,
    /// What each leaf adds to the log odds; one more than there are branches.
    pub(crate) values: Vec<f32>,
}

impl Tree {
    /// Finds each row's leaf, given each column's bins for those rows.
    pub(crate) fn route<'a>(&self, column: impl Fn(usize) -> &'a [u8], leaves: &mut [u8]) {
        leaves.fill(0);
        for (branch, new) in self.branches.iter().zip(1..=u8::MAX) {
            let (bins, old) = (column(branch.column as usize), branch.leaf);
            // Naming the variant again gives each kind of test a loop of its own.
            match branch.test {
                Test::Above { bin: cut, gaps } => relabel(leaves, bins, (old, new), move |bin| {
                    Test::Above { bin: cut, gaps }.moves(bin)
                }),
                Test::Among(set) => {
                    relabel(leaves, bins, (old, new), move |bin| Test::Among(set).moves(bin));
                }
            }
        }
    }

    /// The value of one row's leaf, given its bin in each column.
    pub(crate) fn value(&self, bin: impl Fn(usize) -> u8) -> f32 {
        let mut leaf = 0;
        for (branch, new) in self.branches.iter().zip(1..=u8::MAX) {
            if branch.leaf == leaf && branch.test.moves(bin(branch.column as usize)) {
                leaf = new;
            }
        }
        self.values[usize::from(leaf)]
    }

    /// Adds the value of each row's leaf to its margin.
    pub(crate) fn add(&self, leaves: &[u8], margins: &mut [f32]) {
        let mut values = [0.0; 256];
        values[..self.values.len()].copy_from_slice(&self.values);
        for (margin, &leaf) in margins.iter_mut().zip(leaves) {
            *margin += values[usize::from(leaf)];
        }
    }
}

#[inline(always)]
fn relabel(leaves: &mut [u8], bins: &[u8], (old, new): (u8, u8), moves: impl Fn(u8) -> bool) {
    simd::vectorised(
        #[inline(always)]
        move || {
            for (leaf, &bin) in leaves.iter_mut().zip(bins) {
                *leaf = if (*leaf == old) & moves(bin) { new } else { *leaf };
            }
        },
    );
}
