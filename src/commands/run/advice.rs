//! What `run` says last: what the page could do better.

use browserlab_protocol::Config;
use browserlab_session::Advice;

use crate::commands::remark;

const MAX_FINDINGS: usize = 12;

/// `page` is the page with its flags, as `compare` takes them.
pub(super) fn advise(advice: &Advice, config: &Config, page: &[String]) {
    let findings = advice.findings(config);
    if !findings.is_empty() {
        remark("\nFindings");
    }
    for finding in findings.iter().take(MAX_FINDINGS) {
        let place = finding.line.as_ref().map(|line| format!("{line}: ")).unwrap_or_default();
        remark(format_args!("  {place}{}", finding.text));
        finding.proof(page).into_iter().for_each(|command| {
            remark(format_args!("    To measure what a setting would cure: {command}"))
        });
    }
    if let others @ 1.. = findings.len().saturating_sub(MAX_FINDINGS) {
        remark(format_args!("  And {others} smaller ones."));
    }
}
