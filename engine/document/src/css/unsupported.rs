//! A tally of the CSS that a page uses and this engine does not understand.

use std::collections::BTreeMap;

use super::token::Token;

/// How many different things are told apart, how many are named, and how much of each.
const MAX_KINDS: usize = 1_000;
const MAX_LISTED: usize = 20;
const MAX_CHARACTERS: usize = 60;

/// Properties, values, selectors and at-rules, with how often each was met.
#[derive(Debug, Default)]
pub struct Unsupported(BTreeMap<String, usize>);

impl Unsupported {
    pub(crate) fn note(&mut self, what: &str) {
        // Chromium, too, ignores what is meant for other browsers.
        if ["-moz-", "-ms-", "-o-"].iter().any(|prefix| what.contains(prefix)) {
            return;
        }
        let mut name = String::from_iter(what.chars().take(MAX_CHARACTERS));
        if name.len() < what.len() {
            name.push('…');
        }
        if self.0.len() < MAX_KINDS || self.0.contains_key(&name) {
            *self.0.entry(name).or_default() += 1;
        }
    }

    /// Notes an unknown property, unless its value only switches it off.
    pub(crate) fn property(&mut self, name: &str, value: &[Token]) {
        let word = if let [token] = value { token.as_word() } else { None };
        if !matches!(word, Some("none" | "normal" | "initial" | "inherit" | "unset")) {
            self.note(&name.to_ascii_lowercase());
        }
    }

    pub(crate) fn total(&self) -> usize {
        self.0.values().sum()
    }

    /// One line for the user, commonest first, or `None` if there is nothing to tell.
    pub fn summary(&self) -> Option<String> {
        let mut counts = Vec::from_iter(&self.0);
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        let listed =
            counts.iter().take(MAX_LISTED).map(|(name, count)| format!("`{name}` ({count})"));
        let more = counts.len().saturating_sub(MAX_LISTED);
        let all = Vec::from_iter(listed.chain((more > 0).then(|| format!("and {more} more"))));
        (!all.is_empty())
            .then(|| format!("unsupported or invalid CSS was ignored: {}", all.join(", ")))
    }
}
