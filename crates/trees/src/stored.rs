//! A forest as two flat arrays.

use crate::bins::{Binning, MOST_EDGES};
use crate::tree::{Branch, Test, Tree};
use crate::{Error, Forest};

/// A [`Forest`] for storage. Each list in `structure` starts with its length.
///
/// ```text
/// structure = list of columns, list of labels
/// column    = 0 if no tree reads it; else 1 (numbers) or 2 (categories), and its count of edges
/// label     = list of trees
/// tree      = list of branches
/// branch    = column, the bytes [leaf, kind, bin, 0] from the lowest, and 8 words of bits if kind is 2
/// ```
///
/// Kind 0 moves the bins above `bin`, kind 1 the gaps too, and kind 2 the bins whose bit is set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arrays {
    /// The shape of the forest.
    pub structure: Vec<u32>,
    /// Each column's edges, and then each tree's leaf values.
    pub numbers: Vec<f32>,
}

impl Forest {
    /// The forest as flat arrays.
    pub fn to_arrays(&self) -> Arrays {
        let (mut structure, mut numbers) = (vec![self.columns() as u32], Vec::new());
        for binning in &self.binnings {
            structure.push(binning.as_ref().map_or(0, |bins| 1 + u32::from(bins.categorical)));
            if let Some(Binning { edges, .. }) = binning {
                structure.push(edges.len() as u32);
                numbers.extend(edges);
            }
        }
        structure.push(self.labels() as u32);
        for trees in &self.trees {
            structure.push(trees.len() as u32);
            for Tree { branches, values } in trees {
                structure.push(branches.len() as u32);
                branches.iter().for_each(|branch| write_branch(branch, &mut structure));
                numbers.extend(values);
            }
        }
        Arrays { structure, numbers }
    }

    /// Reads what [`Self::to_arrays`] gave.
    ///
    /// # Errors
    /// [`Error::Damaged`] unless the arrays describe a forest that can score any row.
    pub fn from_arrays(arrays: &Arrays) -> Result<Self, Error> {
        require(arrays.numbers.iter().all(|number| number.is_finite()), "are not finite")?;
        let mut reader = Reader { structure: &arrays.structure, numbers: &arrays.numbers };
        let binnings = reader.list(Reader::binning)?;
        let trees = reader.list(|reader| reader.list(|reader| reader.tree(&binnings)))?;
        require(reader.structure.is_empty() && reader.numbers.is_empty(), "are too long")?;
        Ok(Self { binnings, trees })
    }
}

fn write_branch(&Branch { leaf, column, test }: &Branch, structure: &mut Vec<u32>) {
    let head = |kind, bin| [column, u32::from_le_bytes([leaf, kind, bin, 0])];
    match test {
        Test::Above { bin, gaps } => structure.extend(head(u8::from(gaps), bin)),
        Test::Among(set) => structure.extend(head(2, 0).into_iter().chain(set)),
    }
}

fn require(holds: bool, fault: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Damaged(fault)) }
}

/// What is left of the arrays.
struct Reader<'a> {
    structure: &'a [u32],
    numbers: &'a [f32],
}

const CUT_SHORT: Error = Error::Damaged("are cut short");

impl Reader<'_> {
    fn words<const N: usize>(&mut self) -> Result<[u32; N], Error> {
        let (words, rest) = self.structure.split_first_chunk().ok_or(CUT_SHORT)?;
        self.structure = rest;
        Ok(*words)
    }

    fn numbers(&mut self, count: usize) -> Result<Vec<f32>, Error> {
        Ok(self.numbers.split_off(..count).ok_or(CUT_SHORT)?.to_vec())
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let [len] = self.words()?;
        (0..len).map(|_| item(self)).collect()
    }

    fn binning(&mut self) -> Result<Option<Binning>, Error> {
        let [kind] = self.words()?;
        if kind == 0 {
            return Ok(None);
        }
        let [count] = self.words()?;
        let edges = self.numbers(count as usize)?;
        let is_valid = kind <= 2 && edges.len() <= MOST_EDGES && edges.is_sorted();
        require(is_valid, "have a column whose bins make no sense")?;
        Ok(Some(Binning { categorical: kind == 2, edges }))
    }

    fn tree(&mut self, binnings: &[Option<Binning>]) -> Result<Tree, Error> {
        let branches = self.list(Self::branch)?;
        let is_valid = |(index, branch): (usize, &Branch)| {
            let has_bins = matches!(binnings.get(branch.column as usize), Some(Some(_)));
            has_bins && usize::from(branch.leaf) <= index && index < usize::from(u8::MAX)
        };
        require(
            branches.iter().enumerate().all(is_valid),
            "split a leaf or column that they lack",
        )?;
        Ok(Tree { values: self.numbers(branches.len() + 1)?, branches })
    }

    fn branch(&mut self) -> Result<Branch, Error> {
        let [column, head] = self.words()?;
        let [leaf, kind, bin, _] = head.to_le_bytes();
        let test = match kind {
            0 | 1 => Test::Above { bin, gaps: kind == 1 },
            2 => Test::Among(self.words()?),
            _ => return Err(Error::Damaged("have a split of an unknown kind")),
        };
        Ok(Branch { leaf, column, test })
    }
}
