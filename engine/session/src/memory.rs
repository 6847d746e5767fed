//! How much memory a process holds. Only Linux tells, through `/proc`.

/// Resident bytes, now and at most.
#[derive(Default, Clone, Copy)]
pub(crate) struct Memory {
    pub(crate) now: u64,
    pub(crate) peak: u64,
}

impl Memory {
    /// `None` once the process is dead.
    pub(crate) fn of(pid: u32) -> Option<Self> {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
        Some(Self { now: bytes(&status, "VmRSS:")?, peak: bytes(&status, "VmHWM:")? })
    }
}

/// The proportional set size (PSS) of a process, in bytes. A shared page is divided among those
/// who map it, so these add up over processes.
pub fn proportional_memory(pid: u32) -> Option<u64> {
    bytes(&std::fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?, "\nPss:")
}

fn bytes(report: &str, key: &str) -> Option<u64> {
    let kibibytes: u64 = report.split_once(key)?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024)
}
