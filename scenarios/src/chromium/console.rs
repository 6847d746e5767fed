//! What a page in Chromium has to say, as the lines that our own engine prints.

use browserlab_protocol::message::Output;
use serde_json::Value;
use url::Url;

use crate::text;

/// The output for an event of the DevTools protocol, if it has one. Files of the origin of `page_url`
/// are named by their paths.
pub(super) fn output_of(event: &str, params: &Value, page_url: &str) -> Option<Output> {
    let shorten = |text: &str| match Url::parse(page_url).and_then(|url| url.join("/")) {
        // The page at the root has no path to go by.
        Ok(root) => text.replace(&format!("{root}:"), "/:").replace(root.as_str(), ""),
        Err(_) => text.into(),
    };
    match event {
        "Runtime.consoleAPICalled" => {
            let line = format(params["args"].as_array()?);
            match params["type"].as_str()? {
                "endGroup" | "clear" => None,
                "assert" => Some(Output::Console(format!("Assertion failed: {line}"))),
                _ => Some(Output::Console(line)),
            }
        }
        "Runtime.exceptionThrown" => {
            let details = &params["exceptionDetails"];
            let thrown = details.get("exception").map(describe).unwrap_or_default();
            let thrown = Vec::from_iter(thrown.split('\n').filter(|line| !is_frame_of_probe(line)))
                .join("\n");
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
            // A worker has said so itself.
            let is_an_echo = entry["source"] == "worker";
            let is_notable = (entry["level"] == "warning" || entry["level"] == "error")
                && !is_of_icon
                && !is_an_echo;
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

/// The page's own code without a file comes from an `eval`, and V8 says so.
fn is_frame_of_probe(line: &str) -> bool {
    line.starts_with("    at ") && line.contains("<anonymous>:") && !line.contains("eval at")
}

/// V8 has converted each argument for its specifier: <https://console.spec.whatwg.org/#formatter>
fn format(arguments: &[Value]) -> String {
    let mut words = arguments.iter().map(describe);
    let template = words.next().unwrap_or_default();
    let (mut line, mut rest) = (String::new(), &*template);
    while let Some((before, after)) = rest.split_once('%').filter(|_| arguments.len() > 1) {
        let specifier = after.chars().next().filter(|letter| "sdifoOc%".contains(*letter));
        let filling = match specifier {
            Some('%') => Some("%".into()),
            Some('c') => words.next().map(|_| String::new()),
            Some(_) => words.next(),
            None => None,
        };
        line.extend([before, filling.as_deref().unwrap_or("%")]);
        rest = &after[usize::from(filling.is_some())..];
    }
    words.fold(line + rest, |line, word| format!("{line} {word}"))
}

/// A value of the page's. Of an object, the protocol gives only a few words.
pub(super) fn describe(object: &Value) -> String {
    let known = ["value", "unserializableValue", "description", "type"]
        .into_iter()
        .find_map(|key| object.get(key));
    known.map(text::plain).unwrap_or_default()
}

/// `file:line:column: `, as far as `report` has them. The protocol counts from 0.
fn place_of(report: &Value) -> String {
    // What the browser's own function throws seems to come from the probe's wrapper, which has no file.
    let stack = report["stackTrace"]["callFrames"].as_array().into_iter().flatten();
    let mut places = std::iter::once(report)
        .chain(stack)
        .filter_map(|place| Some((place, place["url"].as_str()?)));
    let Some((report, url)) = places.find(|(_, url)| !url.is_empty()) else { return String::new() };
    let numbers = ["lineNumber", "columnNumber"].into_iter().map_while(|key| report[key].as_u64());
    numbers.fold(url.to_owned(), |place, index| format!("{place}:{}", index + 1)) + ": "
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn specifiers_take_their_arguments() {
        for (arguments, line) in [
            (json!(["%cDONE", "color: green"]), "DONE"),
            (json!(["%s is %d%% é%é %s", "it", 9]), "it is 9% é%é %s"),
            (json!(["100%%"]), "100%%"),
            (json!([1, "a", null]), "1 a null"),
        ] {
            let objects =
                arguments.as_array().unwrap().iter().map(|value| json!({ "value": value }));
            assert_eq!(format(&Vec::from_iter(objects)), line);
        }
    }
}
