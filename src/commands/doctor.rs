//! `browserlab doctor`: tries each thing that a measurement depends on.

use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;

use browserlab_protocol::RenderPath;
use browserlab_protocol::message::{Output, Trial};
use browserlab_raster::{Encoding, ImageHeader, PixelSize, decode_image};
use browserlab_scenarios::{Chromium, Machine};
use browserlab_session::{Options, Page, Session, Update};
use browserlab_trace::Timestamp;

use super::say;
use crate::exit::{Error, Status};

const NOISY: f64 = 0.1;
const TEST_PAGE: &str = "<script>
    const context = document.createElement('canvas').getContext('2d');
    context.fillStyle = '#010203';
    context.fillRect(0, 0, 1, 1);
    console.log(context.getImageData(0, 0, 1, 1).data.join());
</script>";

pub(crate) fn doctor(session: &Session) -> Result<(), Error> {
    say(Machine::detect(session).to_string().trim_end())?;
    let checks = [
        ("Software", canvas(session, RenderPath::Software)),
        ("Hardware", canvas(session, RenderPath::Hardware)),
        ("Renderer", confinement(session)),
        ("Codecs", codecs()),
        ("Timer", Ok(format!("measured resolution {} ns", timer_resolution().as_nanos()))),
        ("Noise", Ok(noise())),
        (
            "Chromium",
            Ok(Chromium::find().map_or_else(
                |error| format!("only needed for --vs: {error}"),
                |found| found.executable().display().to_string(),
            )),
        ),
    ];
    for (heading, result) in &checks {
        say(format_args!(
            "{heading:<10} {}",
            result.clone().unwrap_or_else(|cause| format!("FAILED: {cause}"))
        ))?;
    }
    if checks.iter().any(|(_, result)| result.is_err()) {
        return Err(Error::new(Status::Failed, "a check failed"));
    }
    Ok(())
}

fn canvas(session: &Session, path: RenderPath) -> Result<String, String> {
    let (mut options, mut console) = (Options::default(), String::new());
    options.config.render_path = path;
    let page = Page::from_memory("doctor.html", TEST_PAGE.as_bytes());
    let collect = |update: &Update| {
        if let Update::Output(Output::Console(line)) = update {
            console.push_str(line);
        }
    };
    let recording = session.run(&page, &options, collect).map_err(|error| error.to_string())?;
    recording.outcome.map_err(|failure| failure.to_string())?;
    match recording.summary.fallbacks.into_keys().next() {
        _ if console != "1,2,3,255" => Err(format!("a canvas read back `{console}` for 1,2,3,255")),
        Some(reason) => Ok(format!("unavailable, because {reason}")),
        None => Ok("a page drew on a canvas and read the right pixel back".into()),
    }
}

/// Has a renderer try this executable, as a file and as a program, and a socket of ours on loopback.
fn confinement(session: &Session) -> Result<String, String> {
    let listener =
        TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(|error| error.to_string())?;
    let socket = listener.local_addr().map_err(|error| error.to_string())?;
    let trial = Some(Trial {
        file: session.executable().into(),
        socket,
        program: session.executable().into(),
    });
    let options = Options { trial, ..Options::default() };
    let (mut attempts, mut gaps) = (Vec::new(), Vec::new());
    let collect = |update: &Update| match update {
        Update::Output(Output::Console(attempt)) => attempts.push(attempt.clone()),
        Update::Output(Output::Warning(gap)) => gaps.push(gap.clone()),
        _ => {}
    };
    let blank = Page::from_memory("doctor.html", Vec::new());
    let recording = session.run(&blank, &options, collect).map_err(|error| error.to_string())?;
    recording.outcome.map_err(|failure| failure.to_string())?;
    let tried = format!("It tried {}", attempts.join("; "));
    match &gaps[..] {
        [] if tried.contains("reached") => Err(tried),
        [] => Ok(format!("confined by Landlock and seccomp. {tried}")),
        gaps => Ok(format!("{}. {tried}", gaps.join("; "))),
    }
}

fn codecs() -> Result<String, String> {
    let (size, pixels) = (PixelSize::new(8, 8), [128, 128, 128, 255].repeat(64));
    let round_trip = |(name, encoding): (&str, Encoding)| {
        let file = encoding.encode(&pixels, size).unwrap_or_default();
        match ImageHeader::read(&file).ok().zip(decode_image(&file).ok()) {
            Some((header, bitmap)) if bitmap.bytes() == pixels => {
                Ok(format!("{name} ({})", header.codec))
            }
            _ => Err(format!("a {name} did not survive encoding and decoding")),
        }
    };
    let formats = [
        ("JPEG", Encoding::Jpeg(100)),
        ("PNG", Encoding::Png),
        ("WebP", Encoding::LosslessWebp),
        ("BMP", Encoding::Bmp),
    ];
    let sound: Result<Vec<_>, _> = formats.into_iter().map(round_trip).collect();
    Ok(format!("{} each decoded a test picture", sound?.join(", ")))
}

/// The smallest step seen between two readings of the clock that traces and pages use.
fn timer_resolution() -> Duration {
    let step = |_| {
        let start = Timestamp::now();
        std::iter::repeat_with(|| start.elapsed()).find(|step| !step.is_zero()).unwrap_or_default()
    };
    (0..1000).map(step).min().unwrap_or_default()
}

fn noise() -> String {
    let spread = Machine::measure_noise();
    let advice = if spread > NOISY {
        "noisy: close other programs before measuring"
    } else {
        "quiet enough"
    };
    format!("a fixed piece of work varied by a measured {:.1}%; {advice}", spread * 100.0)
}
