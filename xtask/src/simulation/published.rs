//! The figures in Tables 1 to 4 of Ikuta, Tanioka and Yadohisa, "Simultaneous analysis of
//! multi-label classification and dimensionality reduction with clustering labels".

use mlc_experiment::stats::Summary;

use super::design::Pattern;

/// The paper's Hamming loss over 100 runs at rank 3, if it prints one.
pub(super) fn hamming_loss(pattern: Pattern, groups: usize) -> Option<Summary> {
    let key = format!("{},{},{},{groups},", pattern.rows, pattern.informative, pattern.noise);
    let figures = include_str!("published.csv").lines().find_map(|line| line.strip_prefix(&key))?;
    let (mean, sd) = figures.split_once(',')?;
    Some(Summary { mean: mean.parse().ok()?, sd: sd.parse().ok() })
}
