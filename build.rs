//! Packs the executable's relocations where the system can load that. Each of the three processes
//! reads them all as it starts, and unpacked they take 4.5 MB.

use std::env::var;
use std::process::Command;

const FIRST_GLIBC_THAT_CAN: (u32, u32) = (2, 36);

fn glibc_version() -> Option<(u32, u32)> {
    let output = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    let mut numbers = text.trim().strip_prefix("glibc ")?.split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if var("TARGET") == var("HOST") && glibc_version() >= Some(FIRST_GLIBC_THAT_CAN) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}
