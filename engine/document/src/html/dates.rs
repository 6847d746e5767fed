//! The values of inputs for dates and times: <https://html.spec.whatwg.org/#dates-and-times>

/// Whether `value` suits an input of the type `kind`. Any value suits one that is no date or time.
pub(super) fn is_valid(kind: &str, value: &str) -> bool {
    match kind {
        "month" => month(value).is_some(),
        "date" => is_date(value),
        "week" => is_week(value),
        "time" => is_time(value),
        "datetime-local" => {
            value.split_once(['T', ' ']).is_some_and(|(date, time)| is_date(date) && is_time(time))
        }
        _ => true,
    }
}

/// `text` as a number, if it has nothing but so many digits.
fn number(text: &str, digits: std::ops::RangeInclusive<usize>) -> Option<u32> {
    let is_plain = digits.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|_| is_plain)
}

fn is_between(text: &str, least: u32, most: u32) -> bool {
    number(text, 2..=2).is_some_and(|number| (least..=most).contains(&number))
}

fn year(text: &str) -> Option<u32> {
    number(text, 4..=6).filter(|&year| year > 0)
}

fn is_leap(year: u32) -> bool {
    year.is_multiple_of(400) || (year.is_multiple_of(4) && !year.is_multiple_of(100))
}

/// The year and the month of `2026-12`.
fn month(text: &str) -> Option<(u32, u32)> {
    let (first, second) = text.split_once('-').filter(|(_, month)| is_between(month, 1, 12))?;
    Some((year(first)?, second.parse().ok()?))
}

fn is_date(text: &str) -> bool {
    let Some((front, day)) = text.rsplit_once('-') else { return false };
    month(front).is_some_and(|(year, month)| {
        let days = match month {
            2 => 28 + u32::from(is_leap(year)),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        is_between(day, 1, days)
    })
}

/// A year has 53 weeks if it begins or ends on a Thursday.
fn is_week(text: &str) -> bool {
    const WEDNESDAY: u32 = 3;
    const THURSDAY: u32 = 4;
    let last_day = |year: u32| (year + year / 4 - year / 100 + year / 400) % 7;
    let Some((front, week)) = text.split_once("-W") else { return false };
    year(front).is_some_and(|year| {
        let is_long = last_day(year - 1) == WEDNESDAY || last_day(year) == THURSDAY;
        is_between(week, 1, if is_long { 53 } else { 52 })
    })
}

fn is_time(text: &str) -> bool {
    let are_seconds = |text: &str| {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
        is_between(whole, 0, 59) && number(fraction, 1..=3).is_some()
    };
    let mut parts = text.splitn(3, ':');
    parts.next().is_some_and(|hours| is_between(hours, 0, 23))
        && parts.next().is_some_and(|minutes| is_between(minutes, 0, 59))
        && parts.next().is_none_or(are_seconds)
}
