//! What `run` says last: the APIs that the page missed, and what it could do better.

use browserlab_protocol::Config;
use browserlab_session::Advice;

use super::remark;

const MAX_FINDINGS: usize = 12;

/// `page` is the page with its flags, as `compare` takes them.
pub(super) fn advise(advice: &Advice, config: &Config, page: &[String]) {
    let missing = Vec::from_iter(advice.missing_apis());
    if !missing.is_empty() {
        remark(
            "\nThe page looked for standard APIs that are missing here. It may only have tested for them.",
        );
    }
    let mut by_line = std::collections::BTreeMap::<_, Vec<_>>::new();
    missing.into_iter().for_each(|(api, line)| {
        let line = if line.is_empty() { "somewhere" } else { line };
        let (file, number) = line.rsplit_once(':').unwrap_or((line, ""));
        by_line.entry((file, number.parse::<u32>().ok(), line)).or_default().push(api)
    });
    by_line
        .into_iter()
        .for_each(|((.., line), apis)| remark(format_args!("  {line}: {}", apis.join(", "))));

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
