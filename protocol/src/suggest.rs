use std::fmt;

/// A name that is not one of those allowed. Its message suggests the nearest that is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnknownName {
    kind: String,
    name: String,
    known: Vec<String>,
}

impl UnknownName {
    /// `name` was given where one of `known` was expected. `kind` says what they are: "setting".
    pub fn new(kind: &str, name: &str, known: impl IntoIterator<Item = impl ToString>) -> Self {
        let known = known.into_iter().map(|known| known.to_string()).collect();
        Self { kind: kind.into(), name: name.into(), known }
    }

    /// The allowed name that is most like the given one, if any is close.
    pub fn nearest(&self) -> Option<&str> {
        let name = self.name.to_lowercase();
        let likeness = |known: &str| {
            let known = known.to_lowercase();
            // Part of a name, such as `convert` for `readback.convert`, is a good guess too.
            let is_part = name.len() >= 3 && known.contains(&name);
            strsim::normalized_damerau_levenshtein(&name, &known) + if is_part { 0.5 } else { 0.0 }
        };
        let scored = self.known.iter().rev().map(|known| (likeness(known), known.as_str()));
        scored
            .filter(|(score, _)| *score >= 0.5)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|best| best.1)
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "unknown {} `{}`", self.kind, self.name)?;
        match self.nearest() {
            Some(nearest) => write!(f, "; did you mean `{nearest}`?"),
            None if self.known.is_empty() => write!(f, "; there are none"),
            None => write!(f, "; choose from {}", self.known.join(", ")),
        }
    }
}

impl std::error::Error for UnknownName {}
