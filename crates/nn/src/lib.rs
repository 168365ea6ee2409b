#![doc = include_str!("../README.md")]

mod error;
mod input;
mod layers;
mod network;
mod objective;

pub use error::Error;
pub use input::Input;
pub use network::Network;
pub use objective::Objective;
