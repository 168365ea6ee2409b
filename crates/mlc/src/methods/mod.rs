//! The methods and their settings. A new method is one file here, and one line in the list.

use serde::{Deserialize, Serialize};

use crate::MethodInfo;
use crate::learner::Learner;

mod br;
mod chains;
mod clustered_reduction;
mod dbr;
mod feedback;
mod kcefl;
mod label_tree;
mod lcfm;
mod llsf_dl;
mod logistic;
mod ml_knn;
mod powerset;
mod rakel;
mod set_vote;
mod tram;
mod trees;
mod ucefl;

pub use br::BrParams;
pub use chains::ChainsParams;
pub use clustered_reduction::{ClusteredReductionParams, JiYeParams};
pub use dbr::DbrParams;
pub use kcefl::KceflParams;
pub use label_tree::LabelTreeParams;
pub use lcfm::LcfmParams;
pub use llsf_dl::LlsfDlParams;
pub use logistic::LogisticSettings;
pub use ml_knn::MlKnnParams;
pub use mlc_clustered_reduction::{Loss, Solver};
pub use powerset::PowersetParams;
pub use rakel::RakelParams;
pub use tram::TramParams;
pub use trees::TreesParams;
pub use ucefl::UceflParams;

macro_rules! methods {
    ($($variant:ident($params:ty) = $entry:path,)+) => {
        /// A method with its settings.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "name", content = "settings", rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum Method {
            $(#[doc = concat!("See [`", stringify!($params), "`].")] $variant($params),)+
        }

        impl Method {
            /// Every method with its default settings, the default method first.
            pub fn all() -> Vec<Self> {
                vec![$(Self::$variant(($entry.defaults)()),)+]
            }

            /// What the method is.
            pub fn info(&self) -> MethodInfo {
                match self {
                    $(Self::$variant(_) => $entry.info,)+
                }
            }

            pub(crate) fn learner(&self) -> &dyn Learner {
                match self {
                    $(Self::$variant(params) => params,)+
                }
            }
        }
    };
}

methods! {
    Kcefl(KceflParams) = kcefl::KCEFL,
    Trees(TreesParams) = trees::TREES,
    LabelTree(LabelTreeParams) = label_tree::LABEL_TREE,
    Ucefl(UceflParams) = ucefl::UCEFL,
    Cefl(UceflParams) = ucefl::CEFL,
    CeflCs(UceflParams) = ucefl::CEFL_CS,
    ClusteredReduction(ClusteredReductionParams) = clustered_reduction::CLUSTERED_REDUCTION,
    JiYe(JiYeParams) = clustered_reduction::JI_YE,
    MlKnn(MlKnnParams) = ml_knn::ML_KNN,
    Tram(TramParams) = tram::TRAM,
    LlsfDl(LlsfDlParams) = llsf_dl::LLSF_DL,
    Lcfm(LcfmParams) = lcfm::LCFM,
    Br(BrParams) = br::BR,
    Chains(ChainsParams) = chains::CHAINS,
    Dbr(DbrParams) = dbr::DBR,
    Powerset(PowersetParams) = powerset::POWERSET,
    Rakel(RakelParams) = rakel::RAKEL,
}
