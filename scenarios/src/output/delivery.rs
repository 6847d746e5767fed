//! The table that sets an encoded picture's size beside its time.

use super::tables::{Table, strings};
use crate::analysis::delivery::{LINKS, over};
use crate::encoded::FILE_SIZE;
use crate::results::{CONTROL, Outcome, Row};
use crate::text::{self, number};

pub(super) fn table(outcome: &Outcome) -> Option<Table> {
    let line = |row: &Row| {
        let size = outcome.row(&row.params, &row.variant, FILE_SIZE)?;
        let own = [
            text::point(&row.params),
            row.variant.clone(),
            number(size.median),
            number(row.median),
        ];
        let totals = LINKS.map(|link| over(outcome, row, link).map(|total| number(total.median)));
        Some(own.into_iter().chain(totals.map(Option::unwrap_or_default)).collect())
    };
    let is_ours = |row: &&Row| {
        row.variant != CONTROL
            && outcome.variant(&row.variant).is_some_and(|one| one.settings.is_some())
    };
    let links = LINKS.map(|link| format!("{link}\nmodelled"));
    Table::new(
        "File size and decode time, and download plus decode over each link, in ms".into(),
        [strings(["point", "variant", "kB\nmeasured", "decode\nmeasured"]), links.into()].concat(),
        outcome.headlines().filter(is_ours).filter_map(line).collect(),
    )
}
