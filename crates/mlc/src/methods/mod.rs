//! The methods and their settings. A new method is one file here, and one line in the list.

use serde::{Deserialize, Serialize};

use crate::MethodInfo;
use crate::learner::Learner;

mod clustered_reduction;
mod kcefl;
mod ucefl;

pub use clustered_reduction::{ClusteredReductionParams, JiYeParams};
pub use kcefl::KceflParams;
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
    Ucefl(UceflParams) = ucefl::UCEFL,
    Cefl(UceflParams) = ucefl::CEFL,
    CeflCs(UceflParams) = ucefl::CEFL_CS,
    ClusteredReduction(ClusteredReductionParams) = clustered_reduction::CLUSTERED_REDUCTION,
    JiYe(JiYeParams) = clustered_reduction::JI_YE,
}
