//! Controls for settings, made from what [`Config`] says about each.

use browserlab_protocol::{Config, Preset, Setting};
use egui::{ComboBox, DragValue, RichText, Ui};

/// A preset is our engine, so its name must not read as that of Chrome itself.
pub(crate) fn preset_name(preset: Preset) -> &'static str {
    match preset {
        Preset::Chrome2014 => "Chrome's policies of 2014",
        Preset::ChromeCurrent => "Chrome's policies of today",
        Preset::Default => "Our fastest code",
    }
}

/// The setting's name, its control and its line of help. `is_marked` says that it has changed.
pub(crate) fn setting_control(
    ui: &mut Ui,
    setting: &Setting,
    config: &mut Config,
    is_marked: bool,
) {
    let mut value = setting.value_in(config);
    ui.horizontal_wrapped(|ui| {
        let name = RichText::new(setting.key).monospace().strong();
        if setting.choices() == ["true", "false"] {
            let mut is_on = value == "true";
            ui.checkbox(&mut is_on, name);
            value = is_on.to_string();
        } else {
            let name = ui.label(name);
            if ui.available_size_before_wrap().x < 70.0 {
                ui.end_row();
            }
            ui.push_id(setting.key, |ui| value_control(ui, setting, &mut value, name.id));
        }
        if is_marked {
            ui.label(RichText::new("changed").small().color(ui.visuals().warn_fg_color));
        }
    });
    ui.label(RichText::new(setting.help()).small().weak());
    // Each control offers only values that the setting takes.
    let _ = config.set(setting.key, &value);
}

fn value_control(ui: &mut Ui, setting: &Setting, value: &mut String, name: egui::Id) {
    let Ok(mut number) = value.parse::<u32>() else {
        for choice in setting.choices() {
            ui.selectable_value(value, choice.to_string(), *choice);
        }
        return;
    };
    let control = if setting.takes_powers_of_two() {
        let powers = (0..u32::BITS).map(|bit| 1 << bit).filter(|n| setting.bounds().contains(n));
        let list = ComboBox::from_id_salt("powers").selected_text(&*value).show_ui(ui, |ui| {
            powers
                .for_each(|power| drop(ui.selectable_value(&mut number, power, power.to_string())));
        });
        list.response
    } else {
        let speed = (f64::from(number) / 100.0).max(0.1);
        ui.add(
            DragValue::new(&mut number)
                .range(setting.bounds())
                .speed(speed)
                .update_while_editing(false),
        )
    };
    control.labelled_by(name);
    *value = number.to_string();
}
