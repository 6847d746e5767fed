//! The two walls that Linux has. Each holds without the other.

use std::collections::BTreeMap;
use std::error::Error;

use landlock::{ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetStatus, Scope};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

/// The system calls that act only on the process itself, or on descriptors that it has.
#[rustfmt::skip]
const HARMLESS: &[libc::c_long] = {
    use libc::*;
    &[
        // Descriptors.
        SYS_read, SYS_readv, SYS_write, SYS_writev, SYS_recvfrom, SYS_recvmsg, SYS_sendto, SYS_sendmsg,
        SYS_close, SYS_lseek, SYS_ppoll,
        #[cfg(target_arch = "x86_64")]
        SYS_poll,
        // Memory.
        SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise,
        // Threads.
        SYS_futex, SYS_set_robust_list, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity, SYS_getpid, SYS_gettid,
        SYS_exit, SYS_exit_group,
        // Signal handlers.
        SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall,
        // Time and chance.
        SYS_clock_gettime, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday, SYS_getrandom,
    ]
};

/// Returns why either wall is missing.
pub(super) fn enter() -> Vec<String> {
    // seccomp comes last, because it refuses Landlock's system calls too.
    let landlock = restrict_access().err().map(|why| format!("Landlock is unavailable ({why})"));
    let seccomp = restrict_calls().err().map(|why| format!("seccomp is unavailable ({why})"));
    landlock.into_iter().chain(seccomp).collect()
}

/// Names every kind of access, and grants none. An older kernel refuses the kinds that it knows.
fn restrict_access() -> Result<(), Box<dyn Error>> {
    let status = Ruleset::default()
        .handle_access(AccessFs::from_all(ABI::V6))?
        .handle_access(AccessNet::from_all(ABI::V6))?
        .scope(Scope::from_all(ABI::V6))?
        .create()?
        .restrict_self()?;
    match status.ruleset {
        RulesetStatus::NotEnforced => Err("it needs Linux 5.13, with Landlock switched on".into()),
        RulesetStatus::PartiallyEnforced | RulesetStatus::FullyEnforced => Ok(()),
    }
}

/// Any call that is not listed fails as if the kernel lacked it. The C library then does without, or
/// falls back on an older one whose arguments can be checked, as from `clone3` to `clone`.
fn restrict_calls() -> Result<(), Box<dyn Error>> {
    let rule = |argument, test, value: libc::c_int| {
        let condition =
            SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value as u64)?;
        SeccompRule::new(vec![condition])
    };
    let is = |argument, value| rule(argument, SeccompCmpOp::Eq, value);
    let has = |argument, flag| rule(argument, SeccompCmpOp::MaskedEq(flag as u64), flag);
    let own_pid = std::process::id().cast_signed();

    let mut allowed = BTreeMap::from_iter(HARMLESS.iter().map(|&call| (call, Vec::new())));
    allowed.extend([
        // A thread, but no process.
        (libc::SYS_clone, vec![has(0, libc::CLONE_THREAD)?]),
        (libc::SYS_prctl, vec![is(0, libc::PR_SET_NAME)?]),
        (libc::SYS_kill, vec![is(0, own_pid)?]),
        (libc::SYS_tgkill, vec![is(0, own_pid)?]),
        (
            libc::SYS_fcntl,
            vec![is(1, libc::F_DUPFD_CLOEXEC)?, is(1, libc::F_GETFD)?, is(1, libc::F_SETFD)?],
        ),
    ]);
    let (refuse, machine) =
        (SeccompAction::Errno(libc::ENOSYS as u32), std::env::consts::ARCH.try_into()?);
    let filter = SeccompFilter::new(allowed, refuse, SeccompAction::Allow, machine)?;
    Ok(seccompiler::apply_filter_all_threads(&BpfProgram::try_from(filter)?)?)
}
