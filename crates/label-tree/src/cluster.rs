//! Ordering the labels so that similar ones share nodes, by balanced 2-means.

use mlc_matrix::Sparse;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::shape::Shape;

/// The features that describe a label. More cost time, and change few clusters.
const PROFILE_FEATURES: usize = 64;

const MOST_ITERATIONS: usize = 6;

/// For each label, the largest features of the sum of its rows, scaled to length 1.
pub(crate) fn profiles(features: &Sparse, rows_of_labels: &Sparse) -> Sparse {
    let labels: Vec<usize> = (0..rows_of_labels.rows()).collect();
    let part = |sums: &mut Vec<f32>, labels: &[usize]| {
        let (mut part, mut entries) = (Sparse::new(features.cols()), Vec::new());
        for &label in labels {
            for &row in rows_of_labels.row(label).0 {
                for (feature, value) in features.entries(row as usize) {
                    if sums[feature as usize] == 0.0 {
                        entries.push((feature, 0.0));
                    }
                    sums[feature as usize] += value;
                }
            }
            for (feature, sum) in &mut entries {
                *sum = std::mem::take(&mut sums[*feature as usize]);
            }
            if entries.len() > PROFILE_FEATURES {
                entries.select_nth_unstable_by(PROFILE_FEATURES, |a, b| {
                    b.1.abs().total_cmp(&a.1.abs())
                });
                entries.truncate(PROFILE_FEATURES);
            }
            entries.sort_unstable_by_key(|&(feature, _)| feature);
            let length = entries.iter().map(|(_, sum)| sum * sum).sum::<f32>().sqrt().max(1e-20);
            part.push_row(entries.drain(..).map(|(feature, sum)| (feature, sum / length)));
        }
        part
    };
    let parts = labels.par_chunks(256).map_init(|| vec![0.0; features.cols()], part).collect();
    Sparse::stacked(features.cols(), parts)
}

/// The rows of `profiles`, in an order in which each part of `shape` holds similar ones.
pub(crate) fn order(profiles: &Sparse, shape: &Shape, seed: u64) -> Vec<u32> {
    let mut order: Vec<u32> = (0..profiles.rows() as u32).collect();
    for depth in 0..shape.halvings() {
        let mut rest = &mut order[..];
        let parts: Vec<_> = (0..1 << depth)
            .filter_map(|index| rest.split_off_mut(..shape.part(depth, index).len()))
            .collect();
        let parts = parts.into_par_iter().enumerate();
        parts.for_each_init(
            || vec![0.0; profiles.cols()],
            |direction, (index, labels)| {
                let mut rng = ChaCha8Rng::seed_from_u64(seed);
                rng.set_stream((1 << depth) + index as u64);
                labels.shuffle(&mut rng);
                halve(profiles, labels, shape.part(depth + 1, 2 * index).len(), direction);
            },
        );
    }
    order
}

/// Moves `first` similar labels to the front. `direction` is all zero, before and after.
///
/// With sides of equal size, a step of 2-means is to rank the labels along the difference of the
/// sides' sums. Only a label that changes sides changes that difference.
fn halve(profiles: &Sparse, labels: &mut [u32], first: usize, direction: &mut [f32]) {
    let add = |direction: &mut [f32], label: u32, times: f32| {
        let entries = profiles.entries(label as usize);
        entries.for_each(|(feature, value)| direction[feature as usize] += times * value);
    };
    // Each label's place along the direction, and the side that it is counted for.
    let mut ranked: Vec<(f32, u32, f32)> = labels.iter().map(|&label| (0.0, label, 0.0)).collect();
    for _ in 0..MOST_ITERATIONS {
        let mut moved = 0;
        for (place, (_, label, side)) in ranked.iter_mut().enumerate() {
            let new_side = if place < first { -1.0 } else { 1.0 };
            if new_side != *side {
                add(direction, *label, new_side - *side);
                (*side, moved) = (new_side, moved + 1);
            }
        }
        if moved <= labels.len() / 100 {
            break;
        }
        for (along, label, _) in &mut ranked {
            let entries = profiles.entries(*label as usize);
            *along = entries.map(|(feature, value)| direction[feature as usize] * value).sum();
        }
        ranked.select_nth_unstable_by(first, |a, b| a.0.total_cmp(&b.0));
    }
    for (slot, (_, label, _)) in labels.iter_mut().zip(ranked) {
        *slot = label;
        profiles
            .row(label as usize)
            .0
            .iter()
            .for_each(|&feature| direction[feature as usize] = 0.0);
    }
}
