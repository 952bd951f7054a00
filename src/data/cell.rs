//! Writing CSV in which text stays text.

use std::borrow::Cow;

/// Whether a spreadsheet would run this text as a formula, or [`unguard`] would shorten it.
fn needs_guard(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    bare.starts_with(['=', '+', '-', '@', '\t', '\r'])
        && bare.len() > 1
        && !bare.parse().is_ok_and(f64::is_finite)
}

/// Puts an apostrophe before what would be a formula, so that it stays text.
fn guard(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// Undoes [`guard`].
pub(crate) fn unguard(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}

/// Joins a header and rows of its length into CSV, with every cell guarded.
pub(crate) fn to_csv<R: IntoIterator<Item: AsRef<str>>>(
    header: impl IntoIterator<Item: AsRef<str>>,
    rows: impl IntoIterator<Item = R>,
) -> String {
    fn write(
        writer: &mut csv::Writer<Vec<u8>>,
        cells: impl IntoIterator<Item: AsRef<str>>,
    ) -> csv::Result<()> {
        cells.into_iter().try_for_each(|cell| writer.write_field(&*guard(cell.as_ref())))?;
        writer.write_record(None::<&str>)
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    let written = write(&mut writer, header)
        .and_then(|()| rows.into_iter().try_for_each(|row| write(&mut writer, row)));
    written.expect("rows of one length are written to memory");
    String::from_utf8(writer.into_inner().expect("memory needs no flush")).expect("the cells are text")
}
