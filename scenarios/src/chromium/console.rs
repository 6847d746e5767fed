//! What a page in Chromium has to say, as the lines that our own engine prints.

use browserlab_protocol::message::Output;
use serde_json::Value;

use crate::text;

/// The output for an event of the DevTools protocol, if it has one. Files under `root` are named by
/// their paths.
pub(super) fn output_of(event: &str, params: &Value, root: &str) -> Option<Output> {
    let shorten = |text: &str| text.replace(root, "");
    match event {
        "Runtime.consoleAPICalled" => {
            let words = params["args"].as_array()?.iter().map(describe);
            Some(Output::Console(Vec::from_iter(words).join(" ")))
        }
        "Runtime.exceptionThrown" => {
            let details = &params["exceptionDetails"];
            let thrown = details.get("exception").map(describe).unwrap_or_default();
            Some(Output::Uncaught(shorten(&format!(
                "{}{} {thrown}",
                place_of(details),
                text::plain(&details["text"])
            ))))
        }
        "Log.entryAdded" => {
            let entry = &params["entry"];
            // The browser asks for an icon of its own accord.
            let is_of_icon = entry["url"].as_str().is_some_and(|url| url.ends_with("/favicon.ico"));
            let is_notable =
                (entry["level"] == "warning" || entry["level"] == "error") && !is_of_icon;
            is_notable.then(|| {
                Output::Warning(shorten(&format!(
                    "{}{}",
                    place_of(entry),
                    text::plain(&entry["text"])
                )))
            })
        }
        _ => None,
    }
}

/// A value of the page's. Of an object, the protocol gives only a few words.
fn describe(object: &Value) -> String {
    let known = ["value", "unserializableValue", "description", "type"]
        .into_iter()
        .find_map(|key| object.get(key));
    known.map(text::plain).unwrap_or_default()
}

/// `file:line:column: `, as far as `report` has them. The protocol counts from 0.
fn place_of(report: &Value) -> String {
    let Some(url) = report["url"].as_str() else { return String::new() };
    let numbers = ["lineNumber", "columnNumber"].into_iter().map_while(|key| report[key].as_u64());
    numbers.fold(url.to_owned(), |place, index| format!("{place}:{}", index + 1)) + ": "
}
