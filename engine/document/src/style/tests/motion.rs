//! Transitions and animations at chosen moments.

use super::Page;

impl Page {
    fn at(&mut self, ms: f64, name: &str) -> String {
        self.styles.set_time(ms);
        self.value("p", name)
    }

    fn events(&mut self) -> String {
        let events = self.styles.take_events(&self.document);
        Vec::from_iter(events.iter().map(|event| format!("{} {}", event.kind, event.elapsed)))
            .join(", ")
    }
}

#[test]
fn a_transition_waits_runs_and_ends() {
    let mut page =
        Page::new("p { opacity: 0; transition: opacity 1s linear 0.5s }", "<p id=p><b></b>");
    assert!(!page.styles.is_animating());
    page.set("p", "style", "opacity: 1; top: 5px");
    let animating =
        |page: &Page| page.styles.get(page.id("p")).unwrap().own.effects.animating.opacity;
    assert_eq!([page.at(250.0, "opacity"), page.value("p", "top")], ["0", "5px"]);
    assert!(animating(&page) && page.styles.is_animating());
    page.styles.set_time(750.0);
    assert_eq!((page.update(), page.value("p", "opacity")), (1, "0.25".into()));
    assert_eq!(page.at(1500.0, "opacity"), "1");
    assert_eq!(page.events(), "transitionrun 0, transitionstart 0, transitionend 1");
    assert!(!animating(&page) && !page.styles.is_animating());
}

#[test]
fn a_reversed_transition_takes_as_long_as_it_had_run() {
    let mut page = Page::new("p { top: 0; transition: top 1s linear }", "<p id=p>");
    page.set("p", "style", "top: 100px");
    assert_eq!(page.at(400.0, "top"), "40px");
    page.events();
    page.set("p", "style", "");
    assert_eq!([page.at(600.0, "top"), page.at(801.0, "top")], ["20px", "0px"]);
    assert!(page.events().starts_with(
        "transitioncancel 0.4, transitionrun 0, transitionstart 0, transitionend 0.4"
    ));
}

#[test]
fn nothing_transitions_from_or_survives_display_none() {
    let mut page =
        Page::new("p { top: 0; transition: 1s linear }", "<p id=p style='display: none'>");
    page.set("p", "style", "top: 100px");
    assert_eq!(page.at(500.0, "top"), "100px");
    page.set("p", "style", "");
    assert_eq!(page.at(1000.0, "top"), "50px");
    page.set("p", "style", "display: none");
    assert!(page.events().ends_with("transitioncancel 0.5"));
    assert!(!page.styles.is_animating());
}

#[test]
fn an_animation_repeats_pauses_and_fills() {
    let css = "@keyframes k { to { top: 100px } } p { top: 0; animation: k 1s linear 2.5 alternate forwards }";
    let mut page = Page::new(css, "<p id=p>");
    assert_eq!([page.at(250.0, "top"), page.at(1250.0, "top")], ["25px", "75px"]);
    page.set("p", "style", "animation-play-state: paused");
    assert_eq!(page.events(), "animationstart 0, animationiteration 1");
    assert_eq!((page.at(5000.0, "top"), page.styles.is_animating()), ("75px".into(), false));
    page.set("p", "style", "");
    assert_eq!([page.at(5500.0, "top"), page.at(9000.0, "top")], ["25px", "50px"]);
    assert_eq!((page.events(), page.styles.is_animating()), ("animationend 2.5".into(), false));
}

#[test]
fn a_removed_element_needs_no_more_frames() {
    let mut page = Page::new(
        "@keyframes k { to { opacity: 0 } } p::before { content: ''; animation: k 1s infinite }",
        "<p id=p>",
    );
    page.styles.set_time(100.0);
    assert!(page.styles.is_animating());
    page.document.detach(page.id("p"));
    page.update();
    assert_eq!((page.events(), page.styles.is_animating()), (String::new(), false));
}
