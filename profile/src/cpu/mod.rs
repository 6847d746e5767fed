//! CPU profiles: which stacks the time went to. Both profilers make the same tree.

mod branches;
mod v8;

use std::fmt;
use std::time::Duration;

pub use branches::Branch;
use serde::{Deserialize, Serialize};

/// How a profile was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// By a look at the stack every millisecond.
    Sampling,
    /// By a look at the clock on every call and return.
    Structural,
}

/// A piece of code that time can go to.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Function {
    /// Empty if it has none. What is not script is in brackets, such as `(idle)`.
    pub name: String,
    /// Empty for what is not script.
    pub file: String,
    /// From 1, or 0 if that is not known.
    pub line: u32,
    /// Likewise.
    pub column: u32,
}

impl Function {
    /// Something that is not script.
    pub fn native(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Its name, or what stands for one.
    pub fn label(&self) -> &str {
        if self.name.is_empty() { "(anonymous)" } else { &self.name }
    }

    /// Such as `app.js:12:5`, as far as that is known.
    pub fn place(&self) -> String {
        let numbers = [self.line, self.column].into_iter().take_while(|&number| number > 0);
        numbers.fold(self.file.clone(), |place, number| format!("{place}:{number}"))
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.label())?;
        if self.file.is_empty() { Ok(()) } else { write!(f, " ({})", self.place()) }
    }
}

/// One function at the top of one stack.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    /// The call below it, which comes earlier in the profile. The first is the root, and its own.
    pub parent: u32,
    /// Its place among the profile's.
    pub function: u32,
    /// How often it was entered. A sampler does not know.
    pub count: u64,
    /// The time for which it was the top.
    pub exclusive: Duration,
}

/// From `time` until the next sample, `call` was running.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sample {
    /// Since the profile began.
    pub time: Duration,
    /// Its place among the profile's.
    pub call: u32,
}

/// What profiling cost the page.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Overhead {
    /// How many probes ran.
    pub probes: u64,
    /// Their number, times what one was measured to take before the page started.
    pub running: Duration,
}

/// Where the main thread's time went.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// How it was made.
    pub method: Method,
    /// Everything that a call refers to.
    pub functions: Vec<Function>,
    /// The tree.
    pub calls: Vec<Call>,
    /// In order of time. There is a limit to them, and the tree goes on without.
    pub samples: Vec<Sample>,
    /// When the last sample ended.
    pub sampled_until: Duration,
    /// From its start to its end.
    pub duration: Duration,
    /// Its start on the clock of the trace.
    pub start: Duration,
    /// What it cost.
    pub overhead: Overhead,
}

/// A stretch of time for which one call was on the stack: one bar of a flame chart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bar {
    /// Its place among the profile's.
    pub call: u32,
    /// Since the profile began.
    pub start: Duration,
    /// Likewise.
    pub end: Duration,
}

impl Profile {
    /// The function that `call` is of.
    pub fn function_of(&self, call: u32) -> &Function {
        &self.functions[self.calls[call as usize].function as usize]
    }

    /// The time in which there was anything to do.
    pub fn busy(&self) -> Duration {
        let is_work =
            |call: &&Call| self.functions[call.function as usize] != Function::native(IDLE);
        self.calls.iter().filter(is_work).map(|call| call.exclusive).sum()
    }

    /// The bars at each depth of the stack, in order of time.
    pub fn flame_chart(&self) -> Vec<Vec<Bar>> {
        let mut depths = vec![0; self.calls.len()];
        (1..depths.len())
            .for_each(|call| depths[call] = depths[self.calls[call].parent as usize] + 1);
        let mut rows = vec![Vec::<Bar>::new(); depths.iter().copied().max().unwrap_or(0)];
        // The last bar of each of these rows is still open.
        let mut open = 0;
        let end = Sample { time: self.sampled_until, call: 0 };
        for &Sample { time, mut call } in self.samples.iter().chain([&end]) {
            let (depth, mut opened) = (depths.get(call as usize).copied().unwrap_or(0), Vec::new());
            let mut shared = depth;
            while shared > open
                || (shared > 0 && rows[shared - 1].last().is_some_and(|bar| bar.call != call))
            {
                opened.push(Bar { call, start: time, end: time });
                (call, shared) = (self.calls[call as usize].parent, shared - 1);
            }
            rows[shared..open]
                .iter_mut()
                .filter_map(|row| row.last_mut())
                .for_each(|bar| bar.end = time);
            rows[shared..]
                .iter_mut()
                .zip(opened.into_iter().rev())
                .for_each(|(row, bar)| row.push(bar));
            open = depth;
        }
        rows
    }
}

/// The name under which waiting is filed, as in V8's profiles.
pub const IDLE: &str = "(idle)";
