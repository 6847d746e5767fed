//! The machinery that makes each field of [`Config`] a named, typed, documented setting.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use crate::{Config, UnknownName};

/// One field of [`Config`], as flags and experiment files see it.
pub struct Setting {
    /// Its name, such as `render.path`.
    pub key: &'static str,
    pub(crate) help: &'static str,
    pub(crate) choices: &'static [&'static str],
    pub(crate) range: Option<Range>,
    pub(crate) get: fn(&Config) -> String,
    pub(crate) set: fn(&mut Config, &str) -> Option<()>,
}

impl Setting {
    /// One line on what it does.
    pub fn help(&self) -> &'static str {
        self.help.trim()
    }

    /// The values that it takes. There are none to list for a whole number.
    pub fn choices(&self) -> &'static [&'static str] {
        self.choices
    }

    /// The least and the greatest whole number that it takes, if it takes a number.
    pub fn bounds(&self) -> RangeInclusive<u32> {
        match &self.range {
            Some(Range::Whole(range) | Range::PowerOfTwo(range)) => range.clone(),
            Some(Range::Fraction(range)) => range.start().ceil() as u32..=*range.end() as u32,
            None => 0..=u32::MAX,
        }
    }

    /// Whether it takes only the powers of two within its bounds.
    pub fn takes_powers_of_two(&self) -> bool {
        matches!(self.range, Some(Range::PowerOfTwo(_)))
    }

    /// Its value in `config`.
    pub fn value_in(&self, config: &Config) -> String {
        (self.get)(config)
    }
}

/// The numbers that a setting takes, where that is not all of them.
pub(crate) enum Range {
    Whole(RangeInclusive<u32>),
    PowerOfTwo(RangeInclusive<u32>),
    Fraction(RangeInclusive<f64>),
}

impl Range {
    fn contains(&self, text: &str) -> bool {
        match self {
            Self::Whole(range) => text.parse().is_ok_and(|number| range.contains(&number)),
            Self::PowerOfTwo(range) => text
                .parse()
                .is_ok_and(|number: u32| range.contains(&number) && number.is_power_of_two()),
            Self::Fraction(range) => text.parse().is_ok_and(|number| range.contains(&number)),
        }
    }
}

impl Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Whole(range) => {
                write!(f, "a whole number from {} to {}", range.start(), range.end())
            }
            Self::PowerOfTwo(range) => {
                write!(f, "a power of two from {} to {}", range.start(), range.end())
            }
            Self::Fraction(range) => {
                write!(f, "a number from {} to {}", range.start(), range.end())
            }
        }
    }
}

/// Why a setting could not be changed.
#[derive(Debug, thiserror::Error)]
pub enum SettingError {
    /// No setting has that key, or it has no such value.
    #[error(transparent)]
    Unknown(#[from] UnknownName),
    /// The setting takes a number.
    #[error("`{key}` takes a whole number from 0 to {}, not `{value}`", u32::MAX)]
    NotANumber {
        /// The setting.
        key: &'static str,
        /// What was given.
        value: String,
    },
    /// The setting takes only some numbers.
    #[error("`{key}` takes {range}, not `{value}`")]
    OutOfRange {
        /// The setting.
        key: &'static str,
        /// The numbers that it takes, in words.
        range: String,
        /// What was given.
        value: String,
    },
}

impl Config {
    /// Each setting in which this differs from `other`, as `key=value`.
    pub fn changes_from(&self, other: &Self) -> Vec<String> {
        self.changed_from(other)
            .map(|setting| format!("{}={}", setting.key, setting.value_in(self)))
            .collect()
    }

    /// The same, with only their keys.
    pub fn keys_changed_from(&self, other: &Self) -> impl Iterator<Item = &'static str> {
        self.changed_from(other).map(|setting| setting.key)
    }

    fn changed_from(&self, other: &Self) -> impl Iterator<Item = &'static Setting> {
        Self::SETTINGS.iter().filter(|one| one.value_in(self) != one.value_in(other))
    }

    /// Changes the setting called `key`.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), SettingError> {
        let (key, value) = (key.trim(), value.trim());
        let Some(setting) = Self::SETTINGS.iter().find(|setting| setting.key == key) else {
            return Err(
                UnknownName::new("setting", key, Self::SETTINGS.iter().map(|s| s.key)).into()
            );
        };
        if let Some(range) = &setting.range
            && !range.contains(value)
        {
            let (range, value) = (range.to_string(), value.into());
            return Err(SettingError::OutOfRange { key: setting.key, range, value });
        }
        (setting.set)(self, &value.to_ascii_lowercase()).ok_or_else(|| match setting.choices {
            [] => SettingError::NotANumber { key: setting.key, value: value.into() },
            choices => UnknownName::new(&format!("{key} value"), value, choices).into(),
        })
    }
}

/// A type that a setting can have.
pub(crate) trait SettingValue: Display + Sized {
    const CHOICES: &'static [&'static str];
    fn parse(text: &str) -> Option<Self>;
}

impl SettingValue for bool {
    const CHOICES: &'static [&'static str] = &["true", "false"];
    fn parse(text: &str) -> Option<Self> {
        text.parse().ok()
    }
}

impl SettingValue for u32 {
    const CHOICES: &'static [&'static str] = &[];
    fn parse(text: &str) -> Option<Self> {
        text.parse().ok()
    }
}

/// Declares an enum whose variants have names.
macro_rules! choices {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $text)] $variant,)*
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(match self { $(Self::$variant => $text,)* })
            }
        }

        impl $crate::setting::SettingValue for $name {
            const CHOICES: &'static [&'static str] = &[$($text),*];
            fn parse(text: &str) -> Option<Self> {
                match text { $($text => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

/// Declares [`Config`], its defaults and its table of settings from one list.
macro_rules! settings {
    (@range) => { None };
    (@range $range:expr) => { Some($range) };
    ($(#[doc = $help:literal] $key:literal => $field:ident: $type:ty = $default:expr $(=> $range:expr)?,)*) => {
        /// Every engine policy. The default has today's Chrome's policies and our fastest code.
        #[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(default)]
        pub struct Config {
            $(#[doc = $help] #[serde(rename = $key)] pub $field: $type,)*
        }

        impl Default for Config {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl Config {
            /// Every setting.
            pub const SETTINGS: &[$crate::Setting] = &[$($crate::Setting {
                key: $key,
                help: $help,
                choices: <$type as SettingValue>::CHOICES,
                range: settings!(@range $($range)?),
                get: |config| config.$field.to_string(),
                set: |config, text| SettingValue::parse(text).map(|value| config.$field = value),
            },)*];
        }
    };
}

pub(crate) use {choices, settings};
