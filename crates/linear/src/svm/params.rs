//! The settings.

/// For each label, minimises `½ Σⱼ wⱼ²/vⱼ + cost · Σᵢ max(0, 1 − yᵢ(xᵢ·w + b))²` over the rows where
/// that label is known, with `y = ±1`. The intercept is drawn towards the mean of `y`.
///
/// The solver is dual coordinate descent (Hsieh et al., 2008). Sixteen labels share each pass over
/// the rows, one to a SIMD lane. It suits sparse rows of about unit length, such as TF-IDF.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SvmParams {
    /// The weight of the loss, often called `C`; positive. Default 0.5.
    pub cost: f32,
    /// Frees the weights of features that go with the label: `vⱼ = 1 + relevance · max(0, ln(p/q))²`,
    /// with `p` and `q` the shares of its positive and negative rows that have the feature. Default 0.
    pub relevance: f32,
    /// The weights that matter least are dropped, up to this share of `Σⱼ wⱼ² · mean(xⱼ²)`. Default 0.
    pub pruning: f32,
    /// It stops once the root mean square of the dual's projected gradient, over the rows that
    /// move, is below this. Default 0.05.
    pub tolerance: f32,
    /// The most passes over the rows. Default 20.
    pub max_passes: usize,
}

impl Default for SvmParams {
    fn default() -> Self {
        Self { cost: 0.5, relevance: 0.0, pruning: 0.0, tolerance: 0.05, max_passes: 20 }
    }
}
