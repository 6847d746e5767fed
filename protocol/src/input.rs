//! What a user does to a page with a mouse and a keyboard.

use serde::{Deserialize, Serialize};

/// One action of the user. `x` and `y` are CSS pixels from the top left of the viewport.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the fields mean the same in every variant")]
pub enum Input {
    /// The pointer has moved here.
    MouseMove { x: f64, y: f64, modifiers: Modifiers },
    /// A button has gone down.
    MouseDown { x: f64, y: f64, button: Button, modifiers: Modifiers },
    /// A button has come up.
    MouseUp { x: f64, y: f64, button: Button, modifiers: Modifiers },
    /// The wheel has turned. The deltas are CSS pixels, positive to the right and down.
    Wheel { x: f64, y: f64, delta_x: f64, delta_y: f64, modifiers: Modifiers },
    /// A key has gone down. `key` is its meaning (`A`, `Enter`), `code` its place on the keyboard
    /// (`KeyA`), and `text` what it types, which may be nothing.
    KeyDown { key: String, code: String, text: String, modifiers: Modifiers },
    /// A key has come up.
    KeyUp { key: String, code: String, modifiers: Modifiers },
}

/// A mouse button. Each value is its number in `MouseEvent.button`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Button {
    /// The one that clicks.
    #[default]
    Left = 0,
    /// The wheel.
    Middle = 1,
    /// The one that opens a menu.
    Right = 2,
}

/// The keys that are held during an action.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Modifiers {
    /// Shift.
    pub shift: bool,
    /// Control.
    pub ctrl: bool,
    /// Alt, or Option.
    pub alt: bool,
    /// Command, or the Windows key.
    pub meta: bool,
}
