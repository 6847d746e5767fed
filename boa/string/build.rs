//! Writes boa's source, with our edits, for `src/lib.rs` to include.

use browserlab_boa_edits::{Crate, build};

fn main() -> std::process::ExitCode {
    build(Crate::STRING)
}
