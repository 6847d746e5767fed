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

/// The bytes that new processes can have without swapping, within the limit of this container.
pub fn available_memory() -> Option<u64> {
    let available = bytes(&std::fs::read_to_string("/proc/meminfo").ok()?, "MemAvailable:")?;
    let limit = std::fs::read_to_string("/sys/fs/cgroup/memory.max").unwrap_or_default();
    Some(available.min(limit.trim().parse().unwrap_or(u64::MAX)))
}

fn bytes(report: &str, key: &str) -> Option<u64> {
    let kibibytes: u64 = report.split_once(key)?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024)
}
