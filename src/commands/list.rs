//! `browserlab list`

use browserlab_protocol::{Config, Preset};
use browserlab_scenarios::{Experiment, Lesson, table};

use super::say;
use crate::exit::Error;

pub(crate) fn list() -> Result<(), Error> {
    let experiments =
        Experiment::built_in().iter().map(|e| vec![e.id().into(), e.title().into()]).collect();
    say(format_args!(
        "Experiments, for `browserlab bench NAME`\n{}",
        table(&["name", "what it measures"], experiments)
    ))?;

    let lessons = Lesson::built_in().into_iter().map(|one| vec![one.id, one.title]).collect();
    say(format_args!(
        "\nLessons, for `browserlab lab NAME`\n{}",
        table(&["name", "title"], lessons)
    ))?;

    say("\nSettings, for --set KEY=VALUE and --vary KEY=A,B")?;
    for setting in Config::SETTINGS {
        let values = if setting.choices().is_empty() {
            "NUMBER".into()
        } else {
            setting.choices().join("|")
        };
        say(format_args!("  {}={values}\n      {}", setting.key, setting.help()))?;
    }

    let names = Vec::from_iter(Preset::ALL.iter().map(Preset::to_string));
    let header = Vec::from_iter(["setting"].into_iter().chain(names.iter().map(String::as_str)));
    let rows = Config::SETTINGS.iter().map(|setting| {
        [setting.key.into()]
            .into_iter()
            .chain(Preset::ALL.iter().map(|preset| setting.value_in(&preset.config())))
            .collect()
    });
    Ok(say(format_args!("\nPresets, for --preset NAME\n{}", table(&header, rows.collect())))?)
}
