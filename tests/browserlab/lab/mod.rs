//! The desktop lab, driven through what a screen reader would see, with real pages behind it.

mod experiments;
mod inspector;
mod lessons;
mod memory;
mod page;
mod profiler;
mod readback;
mod timeline;
mod window;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use browserlab_lab_ui::{Lab, Setup};
use browserlab_session::Session;
use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, Vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};

use crate::support::{BINARY, adapter};

/// Only a failure waits this long.
const PATIENCE: Duration = Duration::from_secs(180);

struct Window(Harness<'static, Option<Lab>>);

fn setup(target: Option<PathBuf>) -> Setup {
    let mut setup = Setup::new(Session::new(BINARY));
    (setup.target, setup.state_file) = (target, None);
    setup
}

impl Window {
    fn new(setup: Setup) -> Self {
        let show = move |ui: &mut egui::Ui, lab: &mut Option<Lab>| {
            lab.get_or_insert_with(|| Lab::new(setup.clone(), ui.ctx()).unwrap()).show(ui);
        };
        let builder = Harness::builder().with_size([1280.0, 720.0]).with_step_dt(1.0 / 60.0);
        let mut window = Self(builder.build_ui_state(show, None));
        window.wait_for(&format!("Adapter: {}", adapter()));
        window
    }

    fn showing(target: impl Into<PathBuf>) -> Self {
        Self::new(setup(Some(target.into())))
    }

    /// All that can be read in the window, a line for each widget.
    fn text(&self) -> String {
        let nodes = self.0.root().children_recursive().map(|node| node.accesskit_node());
        let texts = nodes
            .filter(|node| node.role() != Role::TextRun)
            .flat_map(|node| [node.label(), node.value()]);
        Vec::from_iter(texts.flatten()).join("\n")
    }

    #[track_caller]
    fn wait_until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        self.0.step();
        while !holds(self) {
            assert!(started.elapsed() < PATIENCE, "no `{what}` in:\n{}", self.text());
            std::thread::sleep(Duration::from_millis(20));
            self.0.step();
        }
        self.0.step();
    }

    #[track_caller]
    fn wait_for(&mut self, text: &str) {
        self.wait_until(text, |window| window.text().contains(text));
    }

    /// The last widget with this name, which in a dialog is the dialog's.
    #[track_caller]
    fn get(&self, name: &str) -> Node<'_> {
        self.find(name).unwrap_or_else(|| panic!("no `{name}` in:\n{}", self.text()))
    }

    fn find(&self, name: &str) -> Option<Node<'_>> {
        let is_it = |node: &Node| {
            let node = node.accesskit_node();
            node.role() != Role::Label
                && node.label().is_some_and(|label| label.trim() == name)
                && !node.is_disabled()
        };
        self.0.root().children_recursive().filter(is_it).last()
    }

    #[track_caller]
    fn click(&mut self, name: &str) {
        self.wait_until(name, |window| window.find(name).is_some());
        self.get(name).click_accesskit();
        self.0.run_steps(3);
    }

    /// Clicks the first row of a table that begins with `start`.
    #[track_caller]
    fn click_row(&mut self, start: &str) {
        self.wait_for(&format!("\n{start}"));
        let text = self.text();
        self.click(text.lines().find(|line| line.starts_with(start)).unwrap().trim());
    }

    /// Replaces what a field holds.
    #[track_caller]
    fn fill(&mut self, name: &str, text: &str) {
        self.get(name).focus();
        self.0.run_steps(2);
        self.press(Modifiers::COMMAND, Key::A);
        self.0.event(Event::Paste(text.into()));
        self.0.run_steps(2);
    }

    #[track_caller]
    fn enter(&mut self, name: &str, text: &str) {
        self.fill(name, text);
        self.press(Modifiers::NONE, Key::Enter);
    }

    /// Presses `button`, and gives the dialog that opens a path.
    #[track_caller]
    fn choose_path(&mut self, button: &str, path: &Path) {
        self.click(button);
        self.enter("Path", path.to_str().unwrap());
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.0.run_steps(2);
    }

    fn drag(&mut self, from: Pos2, by: Vec2) {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let moves = [Event::PointerMoved(from + by / 2.0), Event::PointerMoved(from + by)];
        let moves = moves.into_iter().filter(|_| by != Vec2::ZERO);
        for event in [Event::PointerMoved(from), button(from, true)]
            .into_iter()
            .chain(moves)
            .chain([button(from + by, false)])
        {
            self.0.event(event);
            self.0.step();
        }
        self.0.step();
    }

    /// `at` is in points from the corner of the page's picture.
    fn click_page(&mut self, at: [f32; 2]) {
        self.wait_until("the page", |window| window.find("Live page").is_some());
        self.drag(self.get("Live page").rect().min + at.into(), Vec2::ZERO);
    }

    fn turn_wheel(&mut self, points: f32) {
        self.0.event(Event::MouseWheel {
            unit: egui::MouseWheelUnit::Point,
            delta: egui::vec2(0.0, points),
            phase: egui::TouchPhase::Move,
            source: egui::MouseWheelSource::Unknown,
            modifiers: Modifiers::NONE,
        });
        self.0.run_steps(20);
    }

    fn is_selected(&self, name: &str) -> bool {
        let node = self.0.get_by_label_contains(name).accesskit_node();
        node.toggled() == Some(egui::accesskit::Toggled::True) || node.is_selected() == Some(true)
    }
}
