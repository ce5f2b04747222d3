//! Brightspace's names: `NUMBER-NUMBER - First Last - Oct 10, 2025 1022 AM`, for a folder or before ` - FILE`.

use std::collections::HashMap;
use std::sync::LazyLock;

use jiff::civil::{Date, DateTime};
use regex::Regex;

use super::{Label, Upload};
use crate::text::pattern;

/// The page of comments that comes with every download.
pub const INDEX: &str = "index.html";

/// The id is both numbers until `identify` has seen the whole export.
pub fn label(entry: &str) -> Option<Label> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?<id>\d+-\d+) - (?<name>.+?) - (?<rest>[^-]*\d{4}.*)$"));
    let found = NAME.captures(entry)?;
    let (time, file) = found["rest"].split_once(" - ").unwrap_or((&found["rest"], ""));
    Some(Label {
        id: found["id"].to_owned(),
        name: found["name"].to_owned(),
        is_late: false,
        attempt: parse_time(time),
        file: file.to_owned(),
    })
}

/// The clock has no colon and no leading zero, so `926 PM` is 21:26.
fn parse_time(written: &str) -> Option<DateTime> {
    static TIME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?<date>.+ \d{4}) (?<hour>\d\d?)(?<minute>\d\d)\s*(?<half>(?i)[AP]M)?$"));
    let found = TIME.captures(written)?;
    let date = found["date"].replace([',', '.'], "").replace("Sept ", "Sep ");
    let formats = ["%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y"];
    let date = formats.into_iter().find_map(|format| Date::strptime(format, &date).ok())?;
    let hour: i8 = found["hour"].parse().ok()?;
    let hour = match found.name("half") {
        Some(half) if half.as_str().eq_ignore_ascii_case("PM") => hour % 12 + 12,
        Some(_) => hour % 12,
        None => hour,
    };
    Some(date.to_datetime(jiff::civil::Time::new(hour, found["minute"].parse().ok()?, 0, 0).ok()?))
}

fn first_number(id: &str) -> &str {
    id.split('-').next().unwrap_or(id)
}

/// Shortens each id to its first number, which is the user's, unless two names share one.
pub fn identify(uploads: &mut [Upload]) -> Result<(), String> {
    if let Some(Upload { entry, .. }) = uploads.iter().find(|upload| upload.label.attempt.is_none()) {
        return Err(format!(
            "{entry} looks like Brightspace's, but its time is not written like `Oct 10, 2025 1022 AM`, so the latest \
             attempt is not known; download it in English"
        ));
    }
    let mut names = HashMap::new();
    let is_users = uploads
        .iter()
        .all(|Upload { label, .. }| *names.entry(first_number(&label.id)).or_insert(&label.name) == &label.name);
    if is_users {
        for Upload { label, .. } in uploads {
            label.id = first_number(&label.id).to_owned();
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn a_time_is_read_around_noon_and_midnight() {
        for (clock, hour, minute) in [("926 PM", 21, 26), ("1205 AM", 0, 5), ("1205 PM", 12, 5), ("2126", 21, 26)] {
            assert_eq!(parse_time(&format!("Mar 1, 2026 {clock}")), Some(date(2026, 3, 1).at(hour, minute, 0, 0)));
        }
        assert_eq!(parse_time("1 September 2026 800 AM"), Some(date(2026, 9, 1).at(8, 0, 0, 0)));
        assert_eq!(parse_time("1 mars 2026 2126"), None);
    }

    #[test]
    fn a_name_and_a_file_may_hold_hyphens() {
        let label = label("41-9 - Mary-Jo Ash - Oak - Mar 1, 2026 926 PM - board - Copy.cpp").unwrap();
        assert_eq!((label.name.as_str(), label.file.as_str()), ("Mary-Jo Ash - Oak", "board - Copy.cpp"));
    }
}
