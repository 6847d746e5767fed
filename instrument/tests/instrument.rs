//! Where probes go. That they change nothing is tested in the engine, which can run them.

use browserlab_instrument::{Probes, instrument, original_column, restore};

fn spliced(source: &str, probes: Probes) -> String {
    let text = instrument(source, probes, 7).unwrap().text;
    assert_eq!(restore(&text), source);
    text.replace("/*<bl*/", "").replace("/*bl>*/", "").replace("_bl", "")
}

#[test]
fn safepoints_go_into_functions_and_loops() {
    for (source, expected) in [
        ("function f(){'use strict'\nf()}", "function f(){'use strict';Enter(7);\nf()}"),
        ("a=>b=>({})", "a=>Enter(7)?0:b=>Enter(8)?0:({})"),
        ("for(;;);do{}while(/[(]/)", "for(;;)if(Pass());else ;do{Pass();}while(/[(]/)"),
        ("x={catch(e){}}", "x={catch(e){;Enter(7);}}"),
        ("with(a){for(;;){}}'function(){}'", "with(a){for(;;){}}'function(){}'"),
    ] {
        assert_eq!(spliced(source, Probes::Safepoints), expected);
    }
}

#[test]
fn calls_are_left_by_every_way_out() {
    for (source, expected) in [
        ("(a,{b},c)=>a", "(a,{b},c)=>Leave((Enter(7,a),a))"),
        ("function f(){return a,b}", "function f(){;Enter(7);return Leave((a,b));;Leave();}"),
        (
            "function f(){if(a)return;else b}",
            "function f(){;Enter(7);if(a){Leave();return;}else b;Leave();}",
        ),
        ("async a=>await a", "async a=>Leave((Enter(7,a),Pass(await Leave(a))))"),
    ] {
        assert_eq!(spliced(source, Probes::Calls), expected);
    }
}

#[test]
fn names_and_places_are_those_of_the_source() {
    let script = instrument(
        "const a = () => 1, [z] = [];\nx.y = function () { é; b }; class C { m() {} }",
        Probes::Calls,
        0,
    )
    .unwrap();
    let functions =
        script.functions.iter().map(|function| (&*function.name, function.line, function.column));
    assert_eq!(Vec::from_iter(functions), [("a", 1, 11), ("x.y", 2, 7), ("m", 2, 40)]);
    assert_eq!(script.variables, ["a", "C"]);
    let line = script.text.lines().nth(1).unwrap();
    assert_eq!(
        original_column(line, line[..line.find(" b ").unwrap() + 1].chars().count() as u32 + 1),
        24
    );
}

#[test]
fn any_soup_of_tokens_is_refused_or_can_be_restored() {
    let tokens = [
        "function",
        "f",
        "(",
        ")",
        "()",
        "{",
        "}",
        "=>",
        "return",
        "await",
        "yield",
        "for(;;)",
        "\n",
        ";",
        "/",
        "'é'",
        "`${",
        "`",
        ",",
        "//",
        " ",
        "a=>",
        "function(){",
        "while(a)",
    ];
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        let source =
            String::from_iter((0..random.u8(1..9)).map(|_| random.choice(tokens).unwrap()));
        if let Some(script) = instrument(&source, Probes::Calls, 0) {
            assert_eq!(restore(&script.text), source);
            assert_eq!(script.text.lines().count(), source.lines().count());
            accepted += usize::from(script.text != source);
        }
    }
    assert!(accepted > 100, "{accepted}");
}
