//! The window's mouse and keys, as a page hears of them.

use browserlab_protocol::input::{Button, Input, Modifiers};
use egui::{Event, EventFilter, Key, MouseWheelUnit, PointerButton, Ui};

use super::{Screen, Tab};

/// Chromium's distance for one notch of the wheel, on Linux.
const NOTCH: f32 = 120.0;

impl Screen {
    /// A click or Tab gives the page the keyboard, and Escape takes it back.
    pub(crate) fn forward_input(&self, ui: &Ui, tab: &Tab) {
        let response = &self.response;
        if response.is_pointer_button_down_on() || response.clicked() {
            response.request_focus();
        }
        let keys = EventFilter {
            tab: true,
            horizontal_arrows: true,
            vertical_arrows: true,
            ..Default::default()
        };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, keys));
        let has_pointer = response.hovered()
            || response.dragged()
            || response.drag_stopped()
            || response.clicked();
        let (events, held, pointer) =
            ui.input(|input| (input.events.clone(), input.modifiers, input.pointer.latest_pos()));
        for (index, event) in events.iter().enumerate() {
            let mouse = has_pointer.then(|| self.mouse(event, held, pointer)).flatten();
            let key = response.has_focus().then(|| key(event, events.get(index + 1))).flatten();
            let follows_key =
                index > 0 && matches!(events[index - 1], Event::Key { pressed: true, .. });
            let typed = match event {
                Event::Text(text) | Event::Paste(text) if response.has_focus() && !follows_key => {
                    type_text(text)
                }
                _ => Vec::new(),
            };
            mouse.into_iter().chain(key).chain(typed).for_each(|input| tab.send_input(input));
        }
    }

    /// Lets the page scroll, and hear nothing else.
    pub(crate) fn forward_wheel(&self, ui: &Ui, tab: &Tab) {
        let (events, pointer) = (ui.input(|input| input.events.clone()), self.response.hover_pos());
        let turns = events.iter().filter(|event| matches!(event, Event::MouseWheel { .. }));
        turns
            .filter_map(|turn| self.mouse(turn, Default::default(), pointer))
            .for_each(|input| tab.send_input(input));
    }

    fn mouse(
        &self,
        event: &Event,
        held: egui::Modifiers,
        pointer: Option<egui::Pos2>,
    ) -> Option<Input> {
        Some(match *event {
            Event::PointerMoved(position) => {
                let (x, y) = self.to_page(position).into();
                Input::MouseMove { x, y, modifiers: convert(held) }
            }
            Event::PointerButton { pos, button, pressed, modifiers } => {
                let ((x, y), modifiers) = (self.to_page(pos).into(), convert(modifiers));
                let button = match button {
                    PointerButton::Primary => Button::Left,
                    PointerButton::Middle => Button::Middle,
                    PointerButton::Secondary => Button::Right,
                    _ => return None,
                };
                if pressed {
                    Input::MouseDown { x, y, button, modifiers }
                } else {
                    Input::MouseUp { x, y, button, modifiers }
                }
            }
            Event::MouseWheel { unit, delta, modifiers, .. } => {
                let pixels = -delta
                    * match unit {
                        MouseWheelUnit::Point => 1.0,
                        MouseWheelUnit::Line => NOTCH,
                        MouseWheelUnit::Page => self.response.rect.height(),
                    };
                let ((x, y), modifiers) = (self.to_page(pointer?).into(), convert(modifiers));
                Input::Wheel { x, y, delta_x: pixels.x.into(), delta_y: pixels.y.into(), modifiers }
            }
            _ => return None,
        })
    }
}

/// egui tells of a key, and then of the text that it types.
fn key(event: &Event, next: Option<&Event>) -> Option<Input> {
    let &Event::Key { key, physical_key, pressed, modifiers, .. } = event else { return None };
    let text = match next {
        Some(Event::Text(text)) if pressed => text.clone(),
        _ => String::new(),
    };
    let meaning = if text.is_empty() { meaning(key, modifiers.shift) } else { text.clone() };
    let (code, modifiers) = (code(physical_key.unwrap_or(key)), convert(modifiers));
    Some(if pressed {
        Input::KeyDown { key: meaning, code, text, modifiers }
    } else {
        Input::KeyUp { key: meaning, code, modifiers }
    })
}

/// Text that came with no key that egui knows, such as an accented letter.
fn type_text(text: &str) -> Vec<Input> {
    let stroke = |character: char| {
        let (key, code, modifiers) = (character.to_string(), String::new(), Modifiers::default());
        let down =
            Input::KeyDown { key: key.clone(), code: code.clone(), text: key.clone(), modifiers };
        [down, Input::KeyUp { key, code, modifiers }]
    };
    text.chars().flat_map(stroke).collect()
}

/// <https://w3c.github.io/uievents-key/>
fn meaning(key: Key, is_shifted: bool) -> String {
    match (key, key.name()) {
        (Key::Space, _) => " ".into(),
        (_, name @ ("Up" | "Down" | "Left" | "Right")) => format!("Arrow{name}"),
        (_, name) if name.len() == 1 && !is_shifted => name.to_lowercase(),
        (Key::Minus, _) => "-".into(),
        (_, name) if let Some(side) = name.strip_suffix("Left").or(name.strip_suffix("Right")) => {
            side.into()
        }
        _ => key.symbol_or_name().into(),
    }
}

/// <https://w3c.github.io/uievents-code/>
fn code(key: Key) -> String {
    match key.name() {
        name @ ("Up" | "Down" | "Left" | "Right") => format!("Arrow{name}"),
        name if name.len() == 1 && name.as_bytes()[0].is_ascii_digit() => format!("Digit{name}"),
        name if name.len() == 1 => format!("Key{name}"),
        "Equals" => "Equal".into(),
        "Backtick" => "Backquote".into(),
        "OpenBracket" => "BracketLeft".into(),
        "CloseBracket" => "BracketRight".into(),
        name => name.into(),
    }
}

fn convert(egui::Modifiers { shift, ctrl, alt, mac_cmd, .. }: egui::Modifiers) -> Modifiers {
    Modifiers { shift, ctrl, alt, meta: mac_cmd }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_have_the_names_of_the_web() {
        let keys =
            [Key::A, Key::Num7, Key::ArrowLeft, Key::Space, Key::Enter, Key::Equals, Key::PageDown];
        assert_eq!(
            keys.map(|key| meaning(key, false)),
            ["a", "7", "ArrowLeft", " ", "Enter", "=", "PageDown"]
        );
        assert_eq!(
            keys.map(code),
            ["KeyA", "Digit7", "ArrowLeft", "Space", "Enter", "Equal", "PageDown"]
        );
    }
}
