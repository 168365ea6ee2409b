//! What a method is, apart from its settings.

/// What a method is, apart from its settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MethodInfo {
    /// The name for commands and files, such as `ml-knn`.
    pub name: &'static str,
    /// The name for tables, such as `ML-kNN`.
    pub title: &'static str,
    /// One sentence on how it works.
    pub summary: &'static str,
    /// Whose method it is.
    pub origin: Origin,
    /// Whether a row's scores depend on the other rows that are predicted with it.
    pub transductive: bool,
    /// Whether it learns around unknown label cells, instead of reading them as "no".
    pub uses_unknown: bool,
}

/// Whose method it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// As published.
    Paper,
    /// Rebuilt from a partial description, so it may differ from its authors'.
    Reconstruction,
    /// This project's own.
    Ours,
}
