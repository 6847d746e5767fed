//! The language as a page meets it. `boa/engine/tests` has the cases that need no page.

use browserlab_session::Page;

use crate::support::{run_page, run_script};

#[test]
fn the_variables_of_a_later_script() {
    let html = "<script>
        window.level = 'property';
        function read() { return [level, typeof LIMIT].join() }
        function write(value) { level = value; try { LIMIT = 0 } catch (error) { return error.name } }
        write('first'), write('second'), delete window.LIMIT;
        console.log(read(), read());
        </script><script>
        try { read() } catch (error) { console.log(error.name) }
        let level = 'variable';
        const LIMIT = 3;
        console.log(read(), write('changed'), level, window.level, 'LIMIT' in window);
        </script>";
    assert_eq!(
        run_page(&Page::from_memory("page.html", html.as_bytes()), &[]).console,
        [
            "second,undefined second,undefined",
            "ReferenceError",
            "variable,number TypeError changed second false"
        ]
    );
}

#[test]
fn watching_for_missing_apis_leaves_prototype_chains_alone() {
    let script = "console.log([EventTarget.prototype, Blob.prototype, console, Error].map(
        (object) => [Object.prototype, Function.prototype].includes(Object.getPrototypeOf(object))).join())";
    assert_eq!(run_script(script, &[]).console, ["true,true,true,true"]);
}

#[test]
fn a_storage_lists_its_keys_as_they_change() {
    let script = "const keys = () => Array.from({ length: 4 }, (_, index) => localStorage.key(index)).join();
        localStorage.a = localStorage.b = 1, console.log(keys());
        localStorage.setItem('c', 1), localStorage.a = 2, console.log(keys());
        delete localStorage.a, console.log(keys());
        localStorage.clear(), console.log(keys())";
    assert_eq!(run_script(script, &[]).console, ["b,a,,", "b,a,c,", "b,c,,", ",,,"]);
}

#[test]
fn an_error_has_the_line_that_threw_it() {
    for statement in
        ["e.missing.deeper()", "const a = 1 + unknown", "unknown()", "return e.missing.deeper"]
    {
        let page = format!(
            "<script>function run(e) {{\nconsole.log('x');\n{statement};\n}}\nrun({{}})</script>"
        );
        crate::support::Folder::with(&[("p.html", &page)])
            .run("run p.html")
            .expect(1, "The page threw an exception: p.html:3:");
    }
}
