//! The analyses, against their definitions.

mod cpu;
mod heap;
mod tiers;
