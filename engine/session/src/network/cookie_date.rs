//! The dates of cookies, which come in every form: <https://www.rfc-editor.org/rfc/rfc6265#section-5.1.1>

const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// A `Set-Cookie` line with its `Expires` in the standard form, which is all that our parser knows.
pub(super) fn with_standard_date(line: &str) -> String {
    let standard = |(position, part): (usize, &str)| {
        let (name, date) = part.split_once('=').filter(|_| position > 0)?;
        let date = name.trim().eq_ignore_ascii_case("expires").then(|| standard_form(date))??;
        Some(format!("Expires={date}"))
    };
    let parts = line.split(';').enumerate().map(|part| standard(part).unwrap_or(part.1.into()));
    Vec::from_iter(parts).join(";")
}

/// Each field is the first word that can be one. All else is ignored, the time zone too.
fn standard_form(date: &str) -> Option<String> {
    let (mut time, mut day, mut month, mut year) = (None, None, None, None);
    for word in date.split(|character: char| !character.is_ascii_alphanumeric() && character != ':')
    {
        let numbers: Option<Vec<u32>> = word.split(':').map(|part| part.parse().ok()).collect();
        match numbers.as_deref() {
            Some(&[hour, minute, second]) => {
                time = time.or(Some(format!("{hour:02}:{minute:02}:{second:02}")))
            }
            Some(&[number]) if day.is_none() && word.len() <= 2 => day = Some(number),
            Some(&[number]) => year = year.or(Some(number)),
            _ => {
                let is_it = |name: &&str| {
                    word.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(name))
                };
                month = month.or(MONTHS.into_iter().find(is_it));
            }
        }
    }
    let year = match year? {
        short @ 0..70 => short + 2000,
        short @ 70..100 => short + 1900,
        full => full,
    };
    // The day of the week is not checked.
    Some(format!("Thu, {:02} {} {year} {} GMT", day?, month?, time?))
}
