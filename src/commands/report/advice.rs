//! What is said last: what the page could do better.

use browserlab_protocol::Config;
use browserlab_session::Recording;

use crate::commands::remark;

const MAX_FINDINGS: usize = 12;

/// `page` is the page with its flags, as `compare` takes them, if it can be run again.
pub(crate) fn advise(recording: &Recording, config: &Config, page: Option<&[String]>) {
    let findings = recording.summary.findings(config);
    if !findings.is_empty() {
        remark("\nFindings");
    }
    for finding in findings.iter().take(MAX_FINDINGS) {
        remark(format_args!("  {finding}"));
        page.and_then(|page| finding.proof(page)).into_iter().for_each(|command| {
            remark(format_args!("    To measure what a setting would cure: {command}"))
        });
    }
    if let others @ 1.. = findings.len().saturating_sub(MAX_FINDINGS) {
        remark(format_args!("  And {others} smaller ones."));
    }
    for lack in recording.engine.lacks() {
        remark(lack.lack_in_words());
    }
}
