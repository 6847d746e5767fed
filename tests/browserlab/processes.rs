//! Children that hang, crash or are killed. These tests read Linux's `/proc`.

#![cfg(target_os = "linux")]

use std::collections::BTreeSet;
use std::io::Read;
use std::process::{Child, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Finished, Folder, PATHS, adapter, having};

const READS_FOREVER: &str = "<canvas></canvas><script>
    const g = document.querySelector('canvas').getContext('2d', { willReadFrequently: false });
    g.getImageData(0, 0, 9, 9);
    performance.mark('reached');
    console.log('ready');
    for (;;) g.getImageData(0, 0, 300, 150);</script>";

/// A browser process whose page has started the GPU process.
struct Running {
    folder: Folder,
    browser: Child,
    renderer: Pid,
    gpu: Pid,
}

impl Running {
    fn start() -> Self {
        Self::of(READS_FOREVER, "--path hardware --trace trace.json")
    }

    /// Returns once `page` has logged `ready`.
    fn of(page: &str, flags: &str) -> Self {
        adapter();
        let folder = Folder::with(&[("page.html", page)]);
        let mut command = folder.command(&format!("run page.html {flags}"));
        let mut browser = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut first_line = [0; 6];
        browser.stdout.as_mut().unwrap().read_exact(&mut first_line).unwrap();
        assert_eq!(&first_line, b"ready\n");
        let [renderer, gpu] =
            ["--type=renderer", "--type=gpu-process"].map(|flag| child_of(browser.id(), flag));
        Self { folder, browser, renderer, gpu }
    }

    /// Waits for the end, and checks that no child is left and that the trace so far was written.
    fn expect(self, status: i32, message: &str) {
        Finished::from(self.browser.wait_with_output().unwrap()).expect(status, message);
        assert!(!is_alive(self.renderer) && !is_alive(self.gpu));
        let events = &self.folder.json("trace.json")["traceEvents"];
        assert_eq!(having(events, &[("name", "reached"), ("ph", "I")]).len(), 1);
        assert_eq!(having(events, &[("name", "ReadPixels")])[0]["pid"], self.gpu.as_raw_pid());
        assert_eq!(having(events, &[("name", "EvaluateScript")])[0]["args"]["unfinished"], true);
    }
}

fn proc_file(pid: i32, name: &str) -> String {
    std::fs::read_to_string(format!("/proc/{pid}/{name}")).unwrap_or_default()
}

fn child_of(parent: u32, flag: &str) -> Pid {
    let mut pids = std::fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let is_it = |&pid: &i32| {
        proc_file(pid, "status").contains(&format!("PPid:\t{parent}\n"))
            && proc_file(pid, "cmdline").contains(flag)
    };
    Pid::from_raw(pids.find(is_it).unwrap()).unwrap()
}

fn is_alive(pid: Pid) -> bool {
    !proc_file(pid.as_raw_pid(), "cmdline").is_empty()
}

#[test]
fn a_killed_renderer_is_reported() {
    let running = Running::start();
    kill_process(running.renderer, Signal::KILL).unwrap();
    running.expect(1, "error: the renderer was killed");
}

#[test]
fn a_crashed_gpu_process_is_reported() {
    let running = Running::start();
    kill_process(running.gpu, Signal::TERM).unwrap();
    running.expect(1, "error: the GPU process crashed (signal: 15");
}

#[test]
fn without_its_gpu_process_a_page_loses_its_contexts_and_goes_on_in_software() {
    let page = "<body style='background: lime'><canvas></canvas><canvas></canvas><script>
        const [first, second] = document.querySelectorAll('canvas');
        const gl = first.getContext('webgl'), flat = second.getContext('2d'), bytes = new Uint8Array(4);
        const timer = setInterval(() => {
            flat.fillRect(0, 0, 9, 9), gl.clear(gl.COLOR_BUFFER_BIT);
            gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
        });
        first.addEventListener('webglcontextlost', () => {
            clearInterval(timer), flat.fillRect(0, 0, 9, 9);
            const another = document.createElement('canvas').getContext('webgl');
            console.log('lost', gl.isContextLost(), another, flat.getImageData(0, 0, 1, 1).data.join());
        });
        console.log('ready')</script>";
    for path in PATHS {
        let running =
            Running::of(page, &format!("--path {path} --wait-for lost --screenshot s.png"));
        kill_process(running.gpu, Signal::KILL).unwrap();
        let finished = Finished::from(running.browser.wait_with_output().unwrap());
        let finished = finished.expect(1, "error: the GPU process was killed");
        assert_eq!(finished.stdout, "lost true null 0,0,0,255\n");
        let picture = std::fs::read(running.folder.path("s.png")).unwrap();
        assert_eq!(
            browserlab_raster::decode_image(&picture).unwrap().bytes()[..4],
            [0, 255, 0, 255]
        );
    }
}

#[test]
fn ctrl_c_ends_the_children_and_keeps_the_trace() {
    let running = Running::start();
    kill_process(Pid::from_child(&running.browser), Signal::INT).unwrap();
    running.expect(130, "error: interrupted");
}

#[test]
fn children_and_their_shared_memory_do_not_outlive_a_killed_parent() {
    let mut running = Running::start();
    let maps = proc_file(running.renderer.as_raw_pid(), "maps");
    let shared = Vec::from_iter(maps.lines().filter(|line| line.contains(" rw-s ")));
    let files = BTreeSet::from_iter(shared.iter().map(|line| line.split_whitespace().nth(4)));
    assert!(
        files.len() == 3 && shared.iter().all(|line| line.ends_with("(deleted)")),
        "{shared:?}"
    );

    running.browser.kill().unwrap();
    running.browser.wait().unwrap();
    let gone = (0..1000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        !is_alive(running.renderer) && !is_alive(running.gpu)
    });
    assert!(gone);
}

#[test]
fn a_hung_page_times_out_with_its_trace() {
    let folder = Folder::with(&[("page.html", "<script>for (;;);</script>")]);
    folder
        .run("run page.html --timeout 3 --trace t.json")
        .expect(124, "timed out after 3 s, with the renderer in RunTask > EvaluateScript");
    assert_eq!(having(&folder.json("t.json")["traceEvents"], &[("name", "ParseHTML")]).len(), 1);
}

#[test]
fn a_greedy_page_meets_the_memory_cap() {
    let page = "<script>for (const kept = []; kept.length < 300;) kept.push(new Uint8Array(1e7).fill(1, 0, 1))</script>";
    Folder::with(&[("page.html", page)])
        .run("run page.html --set limits.memory_mib=150")
        .expect(1, "memory cap of 150 MiB");
}

#[test]
fn every_thread_of_a_renderer_is_confined() {
    let page = format!(
        "<script>createImageBitmap(new Blob([''])).catch(() => {{}})</script>{READS_FOREVER}"
    );
    let mut running = Running::of(&page, "--path hardware");
    let pid = running.renderer.as_raw_pid();
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).unwrap();
    let status =
        |thread: std::fs::DirEntry| std::fs::read_to_string(thread.path().join("status")).unwrap();
    let statuses = Vec::from_iter(threads.flatten().map(status));
    let environment = proc_file(pid, "environ");
    running.browser.kill().unwrap();
    running.browser.wait().unwrap();

    // A container may have put filters on all of us.
    let filters = |status: &str| {
        status
            .lines()
            .find_map(|line| line.strip_prefix("Seccomp_filters:\t")?.parse::<u32>().ok())
            .unwrap()
    };
    let ours = filters(&std::fs::read_to_string("/proc/thread-self/status").unwrap());
    assert!(statuses.len() > 2);
    assert!(
        statuses
            .iter()
            .all(|status| filters(status) == ours + 1 && status.contains("NoNewPrivs:\t1"))
    );
    assert!(
        !environment.split('\0').any(|variable| variable.starts_with("PATH=")),
        "the user's variables may hold secrets"
    );
}
