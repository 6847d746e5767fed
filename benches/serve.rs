//! What is left in a render server after many clients have come, drawn a frame, and vanished.

#[path = "../tests/remote/support.rs"]
mod support;

use browserlab_session::proportional_memory;

use self::support::{Served, wait_until};

const ROUNDS: usize = 4;
const CLIENTS_PER_ROUND: usize = 250;

fn main() {
    let server = Served::start("");
    let report = |moment: &str| {
        wait_until("all have left", || {
            server.metric("clients") == 0.0 && server.children().is_empty()
        });
        let pid = server.process.id();
        let count = |what| {
            std::fs::read_dir(format!("/proc/{pid}/{what}")).expect("it needs Linux").count()
        };
        let megabytes = proportional_memory(pid).unwrap() as f64 / 1e6;
        println!(
            "{moment:<20} {megabytes:.1} MB of PSS, {} threads, {} descriptors, no children",
            count("task"),
            count("fd")
        );
    };
    println!("The server process, measured:");
    report("at the start");
    server.greet().draw(1);
    report("after one client");
    for round in 1..=ROUNDS {
        (0..CLIENTS_PER_ROUND).for_each(|_| server.greet().draw(1));
        report(&format!("after {} more", round * CLIENTS_PER_ROUND));
    }
}
