//! MODEL: what an optimising compiler would do with the calls that a page really makes.
//!
//! boa only interprets. The rules here follow V8's Crankshaft, as section 4.2 of Croonen's thesis
//! has it, in a much simpler form: only the arguments of calls count as feedback.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A function is hot after this many calls.
pub const HOT_CALLS: u32 = 1000;
/// An argument that has had more types than this is compiled for any.
const MAX_TYPES: usize = 4;
/// V8's `max_opt_count` and `max_inlined_source_size`.
const MAX_OPTIMISATIONS: usize = 10;
const MAX_INLINED_SOURCE: u32 = 600;

/// What compiled code assumes of a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Type {
    /// A number that fits in 32 bits.
    Integer,
    /// Any number.
    Double,
    /// A string.
    String,
    /// Any function.
    Function,
    /// An object of the hidden class with this number.
    Object(u64),
    /// A boolean, null, undefined, a symbol or a BigInt.
    Other,
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Integer => "an integer",
            Self::Double => "a fraction",
            Self::String => "a string",
            Self::Function => "a function",
            Self::Object(_) => "an object of a new hidden class",
            Self::Other => "another kind of primitive",
        })
    }
}

/// A change of tier.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    /// It was compiled for the types seen so far.
    Optimised,
    /// That code was thrown away.
    Deoptimised {
        /// Counted from 1.
        argument: usize,
        /// What that was.
        got: Type,
    },
    /// It has been deoptimised too often to try again.
    GivenUp,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Optimised => f.write_str("optimised"),
            Self::Deoptimised { argument, got } => {
                write!(f, "deoptimised: argument {argument} was {got}")
            }
            Self::GivenUp => f.write_str("never optimised again"),
        }
    }
}

/// The modelled life of one function.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tiering {
    /// How often it was called. This is counted, not modelled.
    pub calls: u64,
    /// Each with the number of the call at which it came.
    pub steps: Vec<(u64, Step)>,
    /// The calls that optimised callers would have had inlined. A sampler cannot see those.
    pub inlined_calls: u64,
    warmth: u32,
    seen: Vec<Vec<Type>>,
}

impl Tiering {
    /// Whether it now runs as optimised code.
    pub fn is_optimised(&self) -> bool {
        matches!(self.steps.last(), Some((_, Step::Optimised)))
    }

    /// Follows one call of a function whose source has `length` bytes.
    pub fn call(
        &mut self,
        arguments: impl Iterator<Item = Type>,
        length: u32,
        is_caller_optimised: bool,
    ) {
        self.calls += 1;
        for (index, got) in arguments.enumerate() {
            if self.learn(index, got) && self.is_optimised() {
                self.steps.push((self.calls, Step::Deoptimised { argument: index + 1, got }));
                self.warmth = 0;
                if self.steps.len() >= 2 * MAX_OPTIMISATIONS {
                    self.steps.push((self.calls, Step::GivenUp));
                }
            }
        }
        let is_given_up = matches!(self.steps.last(), Some((_, Step::GivenUp)));
        self.warmth = self.warmth.saturating_add(1);
        if self.warmth == HOT_CALLS && !is_given_up {
            self.steps.push((self.calls, Step::Optimised));
        }
        self.inlined_calls +=
            u64::from(is_caller_optimised && length <= MAX_INLINED_SOURCE && !is_given_up);
    }

    /// Returns whether code for the types seen so far could not take `got`.
    fn learn(&mut self, index: usize, got: Type) -> bool {
        if self.seen.len() <= index {
            self.seen.resize(index + 1, Vec::new());
        }
        let seen = &mut self.seen[index];
        let is_new = seen.len() <= MAX_TYPES
            && !seen.contains(&got)
            && !(got == Type::Integer && seen.contains(&Type::Double));
        seen.extend(is_new.then_some(got));
        is_new
    }
}
