//! What a label's name says about a row: whether the text has its words, or means something like it.

use mlc_data::Features;
use mlc_matrix::{Dense, simd};

use super::targets::Targets;
use crate::Error;
use crate::archive::{Reader, Writer};
use crate::learner::ModelShape;

/// The clues that each source gives.
const CLUES: usize = 3;

/// Mentions of a name at which its own record counts as much as that of all names.
const HALF_TRUSTED_AT: f32 = 3.0;

/// What the training rows show of the names.
pub(super) struct Names {
    /// For each label, the log odds that a text with all words of its name has the label.
    reliabilities: Option<Vec<f32>>,
    /// For each label, the mean of the texts' cosines with its name, and 1 over their deviation.
    cosine_moments: Option<Dense>,
}

impl Names {
    pub(super) fn fit(features: &Features, targets: &Targets, rows: &[usize]) -> Self {
        let reliabilities = features.mentions.as_ref().map(|mentions| {
            let (mut right, mut all) = (vec![0.0; mentions.cols()], vec![0.0; mentions.cols()]);
            for &row in rows {
                for (label, _) in mentions.entries(row).filter(|&(_, share)| share >= 1.0) {
                    let Some(is_true) = targets.cells[(row, label as usize)] else { continue };
                    right[label as usize] += f32::from(is_true);
                    all[label as usize] += 1.0;
                }
            }
            let rate = (simd::sum(&right) + 0.5) / (simd::sum(&all) + 1.0);
            let (yes, no) = (HALF_TRUSTED_AT * rate, HALF_TRUSTED_AT * (1.0 - rate));
            let log_odds = |(right, all): (&f32, &f32)| ((right + yes) / (all - right + no)).ln();
            right.iter().zip(&all).map(log_odds).collect()
        });
        let cosine_moments = features.name_cosines.as_ref().map(|cosines| {
            let (means, variances) =
                mlc_matrix::Rows::from(cosines.select_rows(rows)).column_moments();
            Dense::from_fn(2, means.len(), |row, label| match row {
                0 => means[label] as f32,
                _ => (variances[label] + 1e-4).sqrt().recip() as f32,
            })
        });
        Self { reliabilities, cosine_moments }
    }

    pub(super) fn clues(&self) -> usize {
        CLUES
            * (usize::from(self.reliabilities.is_some())
                + usize::from(self.cosine_moments.is_some()))
    }

    /// Writes one row's clues, each a value for every label.
    ///
    /// From words: the share of the name that is in the text, whether all of it is, and if so its
    /// reliability. From cosines: the cosine, that standardised, and that less the row's best.
    pub(super) fn write<'a>(
        &self,
        features: &Features,
        row: usize,
        mut out: impl Iterator<Item = &'a mut [f32]>,
    ) {
        let mut next = || std::array::from_fn::<_, CLUES, _>(|_| out.next().unwrap_or_default());
        if let (Some(reliabilities), Some(mentions)) = (&self.reliabilities, &features.mentions) {
            let mut clues = next();
            clues.iter_mut().for_each(|clue| clue.fill(0.0));
            let [shares, whole, reliability] = clues;
            for (label, share) in
                mentions.entries(row).map(|(label, share)| (label as usize, share))
            {
                shares[label] = share;
                if share >= 1.0 {
                    (whole[label], reliability[label]) = (1.0, reliabilities[label]);
                }
            }
        }
        if let (Some(moments), Some(cosines)) = (&self.cosine_moments, &features.name_cosines) {
            let ([raw, standardised, behind], cosines) = (next(), cosines.row(row));
            raw.copy_from_slice(cosines);
            standardised.copy_from_slice(cosines);
            simd::axpy(standardised, -1.0, moments.row(0));
            simd::update(standardised, moments.row(1), |gap, scale| (gap * scale).clamp(-6.0, 6.0));
            let best = simd::max(cosines);
            simd::update(behind, cosines, |_, cosine| cosine - best);
        }
    }

    /// Adds to each label's chance of being sampled, the more the likelier its name makes it.
    pub(super) fn raise_chances(features: &Features, row: usize, chances: &mut [f32]) {
        for (label, share) in features.mentions.iter().flat_map(|mentions| mentions.entries(row)) {
            chances[label as usize] += share * share;
        }
        if let Some(cosines) = features.name_cosines.as_ref().map(|cosines| cosines.row(row)) {
            let best = simd::max(cosines);
            simd::update(chances, cosines, |chance, c| chance + (1.0 - 8.0 * (best - c)).max(0.0));
        }
    }

    pub(super) fn save(&self, archive: &mut Writer) {
        self.reliabilities.iter().for_each(|values| archive.vector("names.reliabilities", values));
        self.cosine_moments.iter().for_each(|moments| archive.dense("names.cosines", moments));
    }

    pub(super) fn load(archive: &Reader<'_>, shape: &ModelShape) -> Result<Self, Error> {
        let reliabilities = || archive.vector("names.reliabilities", shape.labels);
        let cosine_moments = || archive.dense("names.cosines", 2, shape.labels);
        Ok(Self {
            reliabilities: shape.mentions.then(reliabilities).transpose()?,
            cosine_moments: shape.name_cosines.then(cosine_moments).transpose()?,
        })
    }
}
