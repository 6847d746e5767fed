//! A renderer tries a file, a socket and a program, all of which the test has made.

#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::net::TcpListener;

use browserlab_protocol::message::Trial;
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::support::{BINARY, Folder, run_page_with, run_script, script_page};

const LANDLOCK: libc::c_long = libc::SYS_landlock_create_ruleset;
const SECCOMP: libc::c_long = libc::SYS_seccomp;
const REFUSED: [&str; 3] = ["a file: refused", "a socket: refused", "a program: refused"];

/// Does `action` on a thread for which, and for whose children, the kernel seems to lack `calls`.
fn lacking<T: Send>(calls: &[libc::c_long], action: impl FnOnce() -> T + Send) -> T {
    let rules = BTreeMap::from_iter(calls.iter().map(|&call| (call, Vec::new())));
    let (absent, machine) =
        (SeccompAction::Errno(libc::ENOSYS as u32), std::env::consts::ARCH.try_into().unwrap());
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, absent, machine).unwrap();
    let confined = || {
        seccompiler::apply_filter(&BpfProgram::try_from(filter).unwrap()).unwrap();
        action()
    };
    std::thread::scope(|scope| scope.spawn(confined).join().unwrap())
}

/// What the renderer says of each attempt, and whether the socket heard from it.
fn trial() -> (Vec<String>, bool) {
    let folder = Folder::with(&[("own.txt", "x")]);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let trial = Trial {
        file: folder.path("own.txt"),
        socket: listener.local_addr().unwrap(),
        program: BINARY.into(),
    };
    let ran = run_page_with(&script_page(""), &[], |options| options.trial = Some(trial));
    (ran.console, listener.accept().is_ok())
}

#[test]
fn a_renderer_reaches_no_file_socket_or_program() {
    let refused = (REFUSED.map(String::from).to_vec(), false);
    assert_eq!(trial(), refused);
    assert_eq!(lacking(&[LANDLOCK], trial), refused, "seccomp holds alone");
}

#[test]
fn a_kernel_that_cannot_confine_is_named_by_the_run_and_by_doctor() {
    let reached = REFUSED.map(|line| line.replace("refused", "reached"));
    assert_eq!(lacking(&[LANDLOCK, SECCOMP], trial), (reached.to_vec(), true));

    let folder = Folder::with(&[("p.html", "")]);
    for (call, name) in [(LANDLOCK, "Landlock"), (SECCOMP, "seccomp")] {
        let gap = format!("not fully confined: {name} is unavailable");
        lacking(&[call], || folder.run("run p.html")).expect(0, &gap);
    }
    assert!(lacking(&[SECCOMP], || folder.run("doctor")).stdout.contains("seccomp is unavailable"));
}

#[test]
fn a_confined_renderer_still_knows_the_time_zone() {
    let folder = Folder::with(&[(
        "p.html",
        "<script>console.log(new Date(0).getHours(), new Date(0).getTimezoneOffset())</script>",
    )]);
    let output = folder.command("run p.html").env("TZ", "JST-9").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "9 -540\n");
}

#[test]
fn a_confined_renderer_still_gets_the_machines_fonts() {
    // None of our own fonts has these two, so each would be the same empty box.
    let script = "const ink = (text) => { const g = context2d(40, 40); g.font = '30px serif'; g.fillText(text, 0, 30); return g.canvas.toDataURL() };
        console.log(ink('\u{10d0}') !== ink('\u{10d1}'))";
    assert_eq!(
        run_script(script, &[]).console,
        ["true"],
        "this needs a font with Georgian letters, such as DejaVu Sans"
    );
}
