//! The classifiers of one node's children, indexed by feature.

use foldhash::HashMap;
use mlc_matrix::simd;

pub(crate) const MOST_CHILDREN: usize = 64;

/// From this many weights, a feature is added to all children at once.
const DENSE_FROM: usize = 8;

/// A weight, with the child that it is for in place of its last eight bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Weight(pub(crate) u32);

impl Weight {
    pub(crate) fn new(child: usize, value: f32) -> Self {
        Self(value.to_bits() & !0xFF | child as u32)
    }

    #[inline]
    pub(crate) fn child(self) -> usize {
        usize::from(self.0 as u8)
    }

    #[inline]
    pub(crate) fn value(self) -> f32 {
        f32::from_bits(self.0 & !0xFF)
    }
}

/// Where a feature's weights are. Most have one, which then costs no second fetch from memory.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    One(Weight),
    Few { start: u32, len: u8 },
    Dense { start: u32 },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Node {
    /// One for each child.
    pub(crate) intercepts: Vec<f32>,
    places: HashMap<u32, Place>,
    few: Vec<Weight>,
    /// A weight for each child, padded to whole vectors.
    dense: Vec<[f32; 16]>,
}

impl Node {
    /// A node with no weights yet, and room for those of `features` features.
    pub(crate) fn new(intercepts: Vec<f32>, features: usize) -> Self {
        let places = HashMap::with_capacity_and_hasher(features, Default::default());
        Self { intercepts, places, few: Vec::new(), dense: Vec::new() }
    }

    fn vectors(&self) -> usize {
        self.intercepts.len().div_ceil(16)
    }

    /// Takes a feature's weights, by rising child.
    pub(crate) fn push(&mut self, feature: u32, weights: &[Weight]) {
        let place = match *weights {
            [weight] => Place::One(weight),
            _ if weights.len() < DENSE_FROM => {
                let start = self.few.len() as u32;
                self.few.extend(weights);
                Place::Few { start, len: weights.len() as u8 }
            }
            _ => {
                let start = self.dense.len();
                self.dense.resize(start + self.vectors(), [0.0; 16]);
                let all = self.dense[start..].as_flattened_mut();
                weights.iter().for_each(|weight| all[weight.child()] = weight.value());
                Place::Dense { start: start as u32 }
            }
        };
        self.places.insert(feature, place);
    }

    /// The features that were pushed, rising.
    pub(crate) fn features(&self) -> Vec<u32> {
        let mut features: Vec<u32> = self.places.keys().copied().collect();
        features.sort_unstable();
        features
    }

    /// Calls `f` with each weight of one of the [`Self::features`].
    pub(crate) fn for_each_weight(&self, feature: u32, mut f: impl FnMut(Weight)) {
        match self.places[&feature] {
            Place::One(weight) => f(weight),
            Place::Few { start, len } => self.few(start, len).iter().copied().for_each(f),
            Place::Dense { start } => {
                let all = self.dense(start).as_flattened().iter().enumerate();
                all.filter(|&(_, &value)| value != 0.0).for_each(|(i, &v)| f(Weight::new(i, v)));
            }
        }
    }

    #[inline(always)]
    fn few(&self, start: u32, len: u8) -> &[Weight] {
        &self.few[start as usize..][..usize::from(len)]
    }

    #[inline(always)]
    fn dense(&self, start: u32) -> &[[f32; 16]] {
        &self.dense[start as usize..][..self.vectors()]
    }

    /// Each child's `w·x`, for the row with these features and values.
    pub(crate) fn margins<'a>(
        &self,
        (features, values): (&[u32], &[f32]),
        room: &'a mut [f32; MOST_CHILDREN],
    ) -> &'a [f32] {
        room[..self.intercepts.len()].copy_from_slice(&self.intercepts);
        simd::vectorised(
            #[inline(always)]
            || {
                // Vector sums stay apart, as a vector load stalls after a store of one number.
                let mut sums = [[0.0; 16]; MOST_CHILDREN / 16];
                for (feature, &value) in features.iter().zip(values) {
                    let mut add = |w: &Weight| room[w.child() % MOST_CHILDREN] += value * w.value();
                    match self.places.get(feature) {
                        None => {}
                        Some(Place::One(weight)) => add(weight),
                        Some(&Place::Few { start, len }) => {
                            self.few(start, len).iter().for_each(add);
                        }
                        Some(&Place::Dense { start }) => {
                            for (sums, weights) in sums.iter_mut().zip(self.dense(start)) {
                                *sums = std::array::from_fn(|i| sums[i] + value * weights[i]);
                            }
                        }
                    }
                }
                room.iter_mut().zip(sums.as_flattened()).for_each(|(margin, sum)| *margin += sum);
            },
        );
        &room[..self.intercepts.len()]
    }
}
