//! Runs each script in `cases/` on our boa. Each edit names its script, and `tests/npm` runs the
//! same scripts in Chromium, so that what they expect is V8's answer.

use std::path::Path;

use boa_engine::{Context, Source};

/// What the renderer has.
const STACK_BYTES: usize = 512 << 20;
const MAX_CALL_DEPTH: usize = 10_000;

fn run(name: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let scripts = [folder.join("checks.js"), folder.join(format!("cases/{name}.js"))];
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let mut context = Context::default();
        context.runtime_limits_mut().set_recursion_limit(MAX_CALL_DEPTH);
        context.runtime_limits_mut().set_stack_size_limit(4 << 20);
        for script in scripts {
            let result = context.eval(Source::from_filepath(&script).unwrap());
            result.and_then(|_| context.run_jobs()).unwrap_or_else(|error| panic!("{error}"));
        }
        let report = context.eval(Source::from_bytes("report()")).unwrap();
        report.as_string().unwrap().to_std_string_lossy()
    });
    assert_eq!(thread.unwrap().join().unwrap(), "all checks hold");
}

macro_rules! cases {
    ($($name:ident)*) => {
        $(#[test] fn $name() { run(stringify!($name)) })*
    };
}

cases!(arrows caches classes collections dates deleting elements exceptions json limits messages
       newer numbers operands patterns reentry scopes sorting strings);
