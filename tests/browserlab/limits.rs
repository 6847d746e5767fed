//! Pages and machines that go too far. `processes.rs` has those that hang or are killed.

use std::net::TcpListener;

use crate::support::{Folder, PATHS, run_script};

fn run(script: &str, flags: &str) -> crate::support::Finished {
    Folder::with(&[("p.html", &format!("<script>{script}</script>"))])
        .run(&format!("run p.html {flags}"))
}

#[test]
fn running_out_of_stack_is_named() {
    run("(function f() { f() })()", "--timeout 300")
        .expect(1, "RangeError: Maximum call stack size exceeded");
    run("eval('('.repeat(1e6) + ')'.repeat(1e6))", "--timeout 300")
        .expect(1, "RangeError: Maximum call stack size exceeded");
    run("eval('!'.repeat(1e7) + 1)", "--timeout 300").expect(1, "is nested too deeply");
}

#[test]
fn a_console_flood_and_a_stalled_server_end_at_the_timeout() {
    run("for (;;) console.log('again')", "--timeout 1").expect(124, "timed out after 1 s");
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let command = format!("run http://{} --timeout 1", silent.local_addr().unwrap());
    Folder::with(&[]).run(&command).expect(124, "timed out after 1 s");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_named() {
    let folder = Folder::with(&[("p.html", "<script>console.log('text')</script>")]);
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output = folder.command("run p.html").stdout(full).output().unwrap();
    crate::support::Finished::from(output).expect(1, "No space left on device");
}

#[test]
fn a_huge_blur_on_a_canvas_stops_at_its_limit() {
    let script =
        "for (const filter of ['blur(500px)', 'blur(1e30px)', 'blur(1e9px) '.repeat(5000)]) {
            const g = Object.assign(context2d(20, 20), { filter });
            g.fillRect(-490, -490, 1000, 1000);
            console.log(Math.round(g.getImageData(10, 10, 1, 1).data[3] / 10));
        }";
    // 68% of a normal distribution is within one standard deviation, and 68% of that is 119 of 255.
    for path in PATHS {
        assert_eq!(run_script(script, &[("render.path", path)]).console, ["12"; 3]);
    }
}

#[test]
fn no_state_and_no_numbers_bring_a_canvas_down() {
    let script = "let seed = 11;
        const pick = (list) => list[(seed = seed * 48271 % 2147483647) % list.length];
        const number = () => pick([0, 1, 3, 7.5, 20, 31, -4, 1e-9, 1e5, -3e9, 1e30, NaN]), numbers = (count) => Array.from({ length: count }, number);
        const g = context2d(33, 30), tile = context2d(3, 2);
        tile.fillRect(0, 0, 2, 2);
        const shade = (gradient) => (gradient.addColorStop(pick([0, 0.5]), 'red'), gradient.addColorStop(pick([0.5, 1]), '#00f8'), gradient);
        const style = () => pick([() => '#0a08', () => shade(g.createLinearGradient(...numbers(4))), () => shade(g.createRadialGradient(...numbers(6))),
            () => shade(g.createConicGradient(...numbers(3))), () => g.createPattern(tile.canvas, pick(['repeat', 'repeat-y', 'no-repeat']))])();
        const changes = [() => g.fillStyle = g.strokeStyle = style(), () => g.setLineDash(numbers(2)), () => g.lineWidth = number(), () => g.scale(...numbers(2)),
            () => g.rotate(number()), () => g.globalCompositeOperation = pick(['copy', 'xor', 'hue', 'source-in']), () => g.clip(),
            () => Object.assign(g, { shadowColor: 'red', shadowBlur: pick([0, 1e-9, 3, 20]), shadowOffsetX: number() }), () => g.lineDashOffset = number(),
            () => g.filter = pick([`blur(${pick([1e-9, 3, 30])}px)`, `drop-shadow(${number()}px ${number()}px red) contrast(${number()})`]),
            () => g.arc(...numbers(5)), () => g.roundRect(...numbers(5)), () => g.bezierCurveTo(...numbers(6)), () => g.rect(...numbers(4))];
        const drawings = [() => g.fill(), () => g.stroke(), () => g.fillRect(...numbers(4)), () => g.clearRect(...numbers(4)), () => g.fillText('Ag', ...numbers(2)),
            () => g.drawImage(tile.canvas, ...numbers(4)), () => g.isPointInStroke(...numbers(2))];
        let inked = 0;
        for (let round = 0; round < 250; round++) {
            g.reset();
            for (let step = 0; step < 10; step++) thrown(pick(step % 5 < 4 ? changes : drawings));
            inked += g.getImageData(0, 0, 33, 30).data.some(Boolean);
        }
        console.log(inked > 25)";
    for path in PATHS {
        assert_eq!(run_script(script, &[("render.path", path)]).console, ["true"]);
    }
}
