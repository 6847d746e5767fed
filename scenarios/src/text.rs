//! Numbers and words as people read them.

use maud::{Markup, PreEscaped};
use serde_json::Value;

use crate::results::Params;
use crate::stats::Estimate;

/// `value` to three significant digits, without an exponent.
pub fn number(value: f64) -> String {
    if value == 0.0 || !value.is_finite() {
        return value.abs().to_string();
    }
    // Rounded first, so that 9.996 becomes 10.0 and not 10.00.
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    let decimals = (2.0 - rounded.abs().log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}

/// `text` with the characters spelled out that a terminal would obey, or that XML forbids.
pub fn printable(text: &str) -> String {
    let spell = |c: char| {
        if (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{fffe}' | '\u{ffff}') {
            c.escape_default().collect()
        } else {
            c.to_string()
        }
    };
    text.chars().map(spell).collect()
}

/// `markup` without such characters, wherever in it a user's text has gone.
pub(crate) fn printable_markup(markup: Markup) -> Markup {
    PreEscaped(printable(&markup.0))
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

pub(crate) fn interval([low, high]: [f64; 2]) -> String {
    format!("{} to {}", number(low), number(high))
}

/// Such as `1.32 (1.25 to 1.40)`.
pub(crate) fn with_interval(estimate: Estimate) -> String {
    format!("{} ({})", number(estimate.value), interval(estimate.ci95))
}

/// A parameter's value as a page receives it.
pub(crate) fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// Such as `side=276`.
pub(crate) fn point(params: &Params) -> String {
    Vec::from_iter(params.iter().map(|(name, value)| format!("{name}={}", plain(value)))).join(" ")
}

/// Such as `a, b and c`.
pub(crate) fn list(items: impl IntoIterator<Item = String>) -> String {
    match &Vec::from_iter(items)[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        few => few.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_three_digits() {
        let shown = [0.0, 0.0012345, -0.5, 9.996, 123.4, 12345.6].map(number);
        assert_eq!(shown, ["0", "0.00123", "-0.500", "10.0", "123", "12346"]);
    }

    #[test]
    fn terminal_escapes_are_spelled_out() {
        assert_eq!(printable("a\u{1b}[2J\n\té"), "a\\u{1b}[2J\n\té");
    }
}
