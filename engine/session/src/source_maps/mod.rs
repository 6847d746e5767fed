//! Follows source maps, from a place in a bundle to where that was written: <https://tc39.es/ecma426/>

mod finding;

use std::collections::{HashMap, HashSet};
use std::process;
use std::sync::Arc;

use browserlab_profile::cpu::Function;
use browserlab_protocol::inspect::Answer;
use browserlab_protocol::message::Output;
use browserlab_trace::events::SourceMapped;
use browserlab_trace::{Event, Phase, Place, file_name};
use sourcemap::{DecodedMap, SourceView};
use url::Url;

pub use self::finding::Scripts;
use self::finding::find_map;
use crate::Update;
use crate::page::LOCAL_HOST;

/// A page that makes scripts without end has names without end.
const MAX_FILES: usize = 1000;
/// How a function can begin before its name.
const KEYWORDS: [&str; 2] = ["function ", "async function "];

/// The maps of one page. Each is loaded when it is first needed.
#[derive(Debug)]
pub struct SourceMaps {
    page_url: String,
    /// By the name of the script.
    maps: HashMap<String, Option<Map>>,
    followed: HashSet<Place>,
    faults: Vec<String>,
}

#[derive(Debug)]
struct Map {
    tokens: DecodedMap,
    /// What its sources are relative to.
    base: Url,
    /// Empty if only the map is at hand.
    script: SourceView,
}

impl SourceMaps {
    /// Files of the origin of `page_url` are named by their paths.
    pub fn new(page_url: &str) -> Self {
        let (maps, followed, faults) = Default::default();
        Self { page_url: page_url.into(), maps, followed, faults }
    }

    /// Takes a map that has come with a trace, for the script at `url`.
    pub fn add(&mut self, url: &str, json: &str) {
        let file = file_name(url, &self.page_url);
        let tokens =
            decode(json.as_bytes()).map_err(|cause| self.faults.push(fault(&file, &cause))).ok();
        let map = tokens.zip(Url::parse(url).ok());
        self.maps.insert(
            file,
            map.map(|(tokens, base)| Map { tokens, base, script: SourceView::new("".into()) }),
        );
    }

    /// The events that say where each of `places` was written, for those that are new and have a map.
    pub fn follow(&mut self, places: Vec<Place>, scripts: &mut dyn Scripts) -> Vec<Event> {
        let mut events = Vec::new();
        for generated in places {
            if self.followed.insert(generated.clone())
                && let Some(original) = self.origin_of(&generated, scripts)
            {
                let function = self.function_at(&generated, scripts);
                let mapped = SourceMapped {
                    generated,
                    file: original.file().unwrap_or_default(),
                    line: original.line().unwrap_or(0),
                    column: original.column().unwrap_or(0),
                    function: function.as_deref(),
                };
                events.push(mapped.to_event(process::id(), Phase::Metadata));
            }
        }
        events
    }

    /// Why maps could not be followed, since this was last asked.
    pub fn take_faults(&mut self) -> Vec<String> {
        std::mem::take(&mut self.faults)
    }

    /// The same as warnings.
    pub fn take_warnings(&mut self) -> impl Iterator<Item = Update> + use<> {
        self.take_faults().into_iter().map(|fault| Update::Output(Output::Warning(fault)))
    }

    /// Finds out whether the map of `file` is broken, though no place has needed it. A library often
    /// names a map that was not shipped with it, which is then no fault.
    pub fn check(&mut self, file: &str, scripts: &mut dyn Scripts) {
        if !self.maps.contains_key(file)
            && let Some((Ok(json), _)) =
                scripts.script(file).and_then(|script| find_map(&script, scripts))
        {
            self.faults.extend(decode(&json).err().map(|cause| fault(file, &cause)));
        }
    }

    /// Where `generated` was written, if a map tells.
    pub fn origin_of(&mut self, generated: &Place, scripts: &mut dyn Scripts) -> Option<Place> {
        let (line, column) = (generated.line()? - 1, generated.column()? - 1);
        let page_url = self.page_url.clone();
        let Map { tokens: map, base, .. } = self.map_of(generated.file()?, scripts)?;
        // In a plain map, the nearest token may be on an earlier line, where it says nothing of this one.
        let is_plain = matches!(map, DecodedMap::Regular(_));
        let token = map
            .lookup_token(line, column)
            .filter(|token| !is_plain || token.get_dst_line() == line)?;
        let source = token.get_source()?;
        let file = base.join(source).map_or(source.into(), |url| {
            file_name(
                url.as_str(),
                if base.host_str() == Some(LOCAL_HOST) { base.as_str() } else { &page_url },
            )
        });
        Some(Place::new(
            &file,
            token.get_src_line().saturating_add(1),
            token.get_src_col().saturating_add(1),
        ))
    }

    /// The name that the function at `start` was written with. For V8 a function starts just after its
    /// name, and for boa at its keyword. An arrow function has that of its variable.
    pub fn function_at(&mut self, start: &Place, scripts: &mut dyn Scripts) -> Option<String> {
        let (line, column) = (start.line()? - 1, start.column()? - 1);
        let Map { tokens, script, .. } = self.map_of(start.file()?, scripts)?;
        let is_there = |keyword: &&str| {
            script.get_line_slice(line, column, keyword.len() as u32) == Some(keyword)
        };
        let is_assigned = column > 0 && script.get_line_slice(line, column - 1, 1) == Some("=");
        let token = match KEYWORDS.into_iter().find(is_there) {
            Some(keyword) => tokens
                .lookup_token(line, column + keyword.len() as u32)
                .filter(|name| name.get_dst_col() > column),
            None if is_assigned => tokens.lookup_token(line, column - 1),
            None => tokens.lookup_token(line, column).filter(|name| name.get_dst_col() < column),
        };
        token.filter(|name| name.get_dst_line() == line)?.get_name().map(String::from)
    }

    /// If `update` is an error or a profile, gives each place in it as it was written.
    pub fn rewrite(&mut self, mut update: Update, scripts: &mut dyn Scripts) -> Update {
        match &mut update {
            Update::Output(Output::Uncaught(report)) => {
                *report = self.rewrite_error(report, scripts)
            }
            Update::Answer(Answer::Profile(profile)) => {
                Arc::make_mut(profile)
                    .functions
                    .iter_mut()
                    .for_each(|function| self.rewrite_function(function, scripts));
            }
            _ => {}
        }
        update
    }

    fn rewrite_function(&mut self, function: &mut Function, scripts: &mut dyn Scripts) {
        let start = Place::new(&function.file, function.line, function.column);
        if let Some(original) = self.origin_of(&start, scripts) {
            *function = Function {
                name: self.function_at(&start, scripts).unwrap_or(function.name.clone()),
                file: original.file().unwrap_or_default().into(),
                line: original.line().unwrap_or(0),
                column: original.column().unwrap_or(0),
            };
        }
    }

    /// A place begins the first line of a report, and ends each line of its stack.
    fn rewrite_error(&mut self, report: &str, scripts: &mut dyn Scripts) -> String {
        let rewrite_line = |(index, line): (usize, &str)| {
            let generated = match line.strip_prefix("    at ") {
                Some(frame) if let Some((_, place)) = frame.split_once(" (") => {
                    place.strip_suffix(')')
                }
                Some(place) => Some(place),
                None => line.split_once(": ").map(|(place, _)| place).filter(|_| index == 0),
            };
            match generated
                .and_then(|text| Some((text, self.origin_of(&Place::parse(text), scripts)?)))
            {
                Some((text, original)) => line.replacen(text, &original.to_string(), 1),
                None => line.into(),
            }
        };
        Vec::from_iter(report.split('\n').enumerate().map(rewrite_line)).join("\n")
    }

    fn map_of(&mut self, file: &str, scripts: &mut dyn Scripts) -> Option<&Map> {
        if !self.maps.contains_key(file) && self.maps.len() < MAX_FILES {
            let map = self.load(file, scripts);
            self.maps.insert(file.into(), map);
        }
        self.maps.get(file)?.as_ref()
    }

    fn load(&mut self, file: &str, scripts: &mut dyn Scripts) -> Option<Map> {
        let script = scripts.script(file)?;
        let (json, base) = find_map(&script, scripts)?;
        let tokens = json
            .and_then(|json| decode(&json))
            .map_err(|cause| self.faults.push(fault(file, &cause)))
            .ok()?;
        Some(Map {
            tokens,
            base,
            script: SourceView::new(encoding_rs::UTF_8.decode(&script.body).0.into()),
        })
    }
}

fn fault(file: &str, cause: &str) -> String {
    format!("cannot follow the source map of {file}: {cause}")
}

fn decode(json: &[u8]) -> Result<DecodedMap, String> {
    let (text, ..) = encoding_rs::UTF_8.decode(json);
    sourcemap::decode_slice(text.as_bytes()).map_err(|error| error.to_string())
}
