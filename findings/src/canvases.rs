//! Where each canvas was, in words.

use std::collections::HashMap;

use browserlab_trace::{Canvas, Home};

use crate::Summary;

impl Summary {
    /// A sentence for each, in order. Those of which the same would be said share one.
    pub fn describe_canvases(&self, canvases: &[Canvas]) -> Vec<String> {
        let sentences = Vec::from_iter(canvases.iter().map(|canvas| self.describe(canvas)));
        let mut counts = HashMap::new();
        sentences.iter().for_each(|sentence| *counts.entry(sentence).or_insert(0) += 1);
        let once = |sentence| match counts.remove(sentence)? {
            1 => Some(String::clone(sentence)),
            count => Some(format!("{count} x {sentence}")),
        };
        sentences.iter().filter_map(once).collect()
    }

    fn describe(
        &self,
        Canvas { name, size: [width, height], context, made_at, home }: &Canvas,
    ) -> String {
        let home = match home {
            Home::Gpu => "on the GPU".into(),
            Home::Software => "in software".into(),
            Home::FellBack { after, by } => {
                format!(
                    "on the GPU until {} ms after the start, when the read at {} moved it to software",
                    after.as_millis(),
                    self.line_of(by)
                )
            }
            Home::Unknown => "never read, and not there to be checked at the end".into(),
        };
        let made_at = if made_at.is_known() {
            format!(", from {}", self.line_of(made_at))
        } else {
            String::new()
        };
        format!("{name} ({context}, {width}x{height}{made_at}): {home}")
    }
}
