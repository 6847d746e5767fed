//! The collector, against plain reachability.

mod behaviour;
mod random;
