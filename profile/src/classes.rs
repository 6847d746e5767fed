//! Hidden classes, and the inline caches that depend on them. Both are boa's own, read as they are.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::cpu::Function;
use crate::tiers::Tiering;

/// One node of the transition tree.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Class {
    /// How many transitions lead to it. Its parent is the last class before it with one fewer.
    pub depth: usize,
    /// The last of them, such as `+ x`.
    pub transition: String,
    /// How many live objects have it.
    pub objects: u64,
}

/// What a property access has learnt.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cache {
    /// Where the property is in each of these classes. One that is not in the tree is `None`:
    /// it belongs to one object alone, or has been collected.
    Knows(Vec<Option<usize>>),
    /// It has met more than four, and looks the property up every time.
    Megamorphic,
}

impl Cache {
    /// The usual word for its state.
    pub fn state(&self) -> &'static str {
        match self {
            Self::Knows(classes) if classes.len() == 1 => "monomorphic",
            Self::Knows(_) => "polymorphic",
            Self::Megamorphic => "megamorphic",
        }
    }
}

/// A place in the code that has read or written a property by name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    /// The function that it is in, with the line of the access.
    pub place: Function,
    /// The name.
    pub property: String,
    /// Whether it writes.
    pub is_store: bool,
    /// What it has learnt.
    pub cache: Cache,
}

impl Site {
    /// Such as `get .x`.
    pub fn access(&self) -> String {
        format!("{} .{}", if self.is_store { "set" } else { "get" }, self.property)
    }

    /// Its state, and the numbers of the classes that it knows.
    pub fn describe(&self) -> String {
        let Cache::Knows(classes) = &self.cache else { return self.cache.state().into() };
        let names = classes.iter().map(|class| {
            class
                .map_or("a class that is unshared or collected".into(), |class| format!("#{class}"))
        });
        format!("{} on {}", self.cache.state(), Vec::from_iter(names).join(", "))
    }
}

/// All that is known of a page's hidden classes at one time.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct HiddenClasses {
    /// The tree, each class before its children. A class's number is its place here.
    pub classes: Vec<Class>,
    /// The worst come first.
    pub sites: Vec<Site>,
    /// The functions that the model would optimise or inline. `None` without the structural profiler.
    pub tiers: Option<Vec<(Function, Tiering)>>,
}

impl Tiering {
    /// Its life in words.
    pub fn describe(&self) -> String {
        let steps = self.steps.iter().map(|(call, step)| format!("at call {call}, {step}"));
        let inlined =
            (self.inlined_calls > 0).then(|| format!("{} calls inlined", self.inlined_calls));
        Vec::from_iter(steps.chain(inlined)).join("; ")
    }
}

impl fmt::Display for HiddenClasses {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        /// An object that is used as a dictionary makes a very deep branch.
        const MAX_INDENT: usize = 40;
        writeln!(f, "hidden classes (boa's own)")?;
        for (number, Class { depth, transition, objects }) in self.classes.iter().enumerate() {
            let count = if *objects > 0 { format!(" ({objects} alive)") } else { String::new() };
            writeln!(f, "  {}#{number} {transition}{count}", "  ".repeat(*depth.min(&MAX_INDENT)))?;
        }
        writeln!(f, "inline caches (boa's own)")?;
        for site in &self.sites {
            writeln!(f, "  {} in {}: {}", site.access(), site.place, site.describe())?;
        }
        let Some(tiers) = &self.tiers else { return Ok(()) };
        writeln!(f, "tiers (modelled from real calls: boa has no compiler)")?;
        tiers.iter().try_for_each(|(function, tiering)| {
            let on_its_line = Function { column: 0, ..function.clone() };
            writeln!(f, "  {on_its_line}, {} calls: {}", tiering.calls, tiering.describe())
        })
    }
}
