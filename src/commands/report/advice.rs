//! What is said last: what the page could do better.

use browserlab_protocol::Config;
use browserlab_session::{Engine, Recording};

use crate::commands::remark;

const MAX_FINDINGS: usize = 12;

/// `page` is the page with its flags, as `compare` takes them, if it can be run again.
pub(crate) fn advise(recording: &Recording, config: &Config, page: Option<&[String]>) {
    let findings = recording.advice.findings(config);
    if !findings.is_empty() {
        remark("\nFindings");
    }
    for finding in findings.iter().take(MAX_FINDINGS) {
        let place = finding.line.as_ref().map(|line| format!("{line}: ")).unwrap_or_default();
        remark(format_args!("  {place}{}", finding.text));
        page.and_then(|page| finding.proof(page)).into_iter().for_each(|command| {
            remark(format_args!("    To measure what a setting would cure: {command}"))
        });
    }
    if let others @ 1.. = findings.len().saturating_sub(MAX_FINDINGS) {
        remark(format_args!("  And {others} smaller ones."));
    }
    if let Engine::Chromium { lacks, .. } = &recording.engine {
        remark(
            "\nIn Chromium, dropped contexts, buffer churn and repaints are not looked for, and nor is the work of workers.",
        );
        for evidence in lacks {
            let (category, needed_for) = (evidence.category(), evidence.needed_for());
            remark(format_args!(
                "The trace has no events of the category `{category}`, so it cannot show {needed_for}."
            ));
        }
    }
}
