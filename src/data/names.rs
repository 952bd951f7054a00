//! Names that the user typed, and what they may have meant.

use std::fmt;

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

/// How many names a message lists before it only counts the rest.
const LISTED: usize = 20;

/// Names that match nothing, each with the nearest known name if one is near.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct UnknownNames {
    /// Each unknown name, with the suggestion for it.
    pub unknown: Vec<(String, Option<String>)>,
    known: String,
}

impl UnknownNames {
    /// Fails unless every one of `wanted` is among `known`.
    pub fn check<S: AsRef<str>>(
        wanted: impl IntoIterator<Item = impl AsRef<str>>,
        known: &[S],
    ) -> Result<(), Self> {
        let set: rustc_hash::FxHashSet<&str> = known.iter().map(AsRef::as_ref).collect();
        let unknown = wanted.into_iter().filter(|name| !set.contains(name.as_ref()));
        let unknown: Vec<String> = unknown.map(|name| name.as_ref().to_owned()).unique().collect();
        if unknown.is_empty() { Ok(()) } else { Err(Self::new(unknown, known)) }
    }

    fn new<S: AsRef<str>>(unknown: Vec<String>, known: &[S]) -> Self {
        let suggest = |(i, name): (usize, String)| {
            let near = if i < LISTED { nearest_name(&name, known).map(str::to_owned) } else { None };
            (name, near)
        };
        let unknown = unknown.into_iter().enumerate().map(suggest).collect();
        Self { unknown, known: quote_all(known.iter().map(AsRef::as_ref).sorted()) }
    }
}

impl fmt::Display for UnknownNames {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries = self.unknown.iter().map(|(name, near)| match near {
            Some(near) => format!("{} (did you mean {}?)", quote(name), quote(near)),
            None => quote(name),
        });
        let plural = if self.unknown.len() == 1 { "" } else { "s" };
        write!(f, "unknown name{plural} {}", abridge(entries))?;
        if self.unknown.iter().any(|(_, near)| near.is_none()) {
            write!(f, "; the names are {}", self.known)?;
        }
        Ok(())
    }
}

/// The position of `name` in `known`, or an error that suggests the nearest name.
pub fn find_name<S: AsRef<str>>(name: &str, known: &[S]) -> Result<usize, UnknownNames> {
    let position = known.iter().position(|other| other.as_ref() == name);
    position.ok_or_else(|| UnknownNames::new(vec![name.to_owned()], known))
}

/// What a name or a level keeps when a spreadsheet or a typist handles it.
pub(super) fn retyped(text: &str) -> String {
    fold(&tidy(text).replace('\'', ""))
}

/// As [`find_name`], but a name may also differ in case or apostrophes from one of the `known`, if from only one.
pub(crate) fn match_name<S: AsRef<str>>(name: &str, known: &[S]) -> Result<usize, UnknownNames> {
    find_name(name, known).or_else(|unknown| {
        let name = retyped(name);
        known.iter().positions(|other| retyped(other.as_ref()) == name).exactly_one().map_err(|_| unknown)
    })
}

/// The known name that `name` most likely misspells or abbreviates, if any is near.
pub fn nearest_name<'a, S: AsRef<str>>(name: &str, known: &'a [S]) -> Option<&'a str> {
    let fold = |text: &str| text.chars().take(100).collect::<String>().to_lowercase();
    let name = fold(name);
    let scored =
        known.iter().map(|other| (strsim::jaro_winkler(&name, &fold(other.as_ref())), other.as_ref()));
    let best = scored.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)));
    best.filter(|&(similarity, _)| similarity >= 0.7).map(|(_, other)| other)
}

/// Text without the differences that cannot be seen: in spacing, control characters and the coding of accents.
pub fn tidy(text: &str) -> String {
    let is_unseen = |c: char| c.is_control() && !c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}');
    let visible: String = text.chars().filter(|&c| !is_unseen(c)).nfc().collect();
    visible.split_whitespace().join(" ")
}

/// What the spellings of one category have in common.
fn fold(text: &str) -> String {
    text.nfkc().collect::<String>().trim_end_matches('.').to_lowercase()
}

/// For distinct words with their counts, the position of each one's commonest spelling, which joins `Yes`, `yes`
/// and `yes.`. `None` if nothing joins, or if case has a meaning, as in the genotypes `AA`, `Aa` and `aa`.
pub(super) fn usual_spellings(words: &[(&str, usize)]) -> Option<Vec<usize>> {
    let groups = (0..words.len()).into_group_map_by(|&at| fold(words[at].0));
    let is_genotype = |folded: &str| {
        let letters = folded.chars().filter(|c| c.is_alphabetic()).collect_vec();
        letters.chunks(2).all(|pair| pair.len() == 2 && pair[0] == pair[1])
            || letters.len() == 1 && groups.len() > 3
    };
    let has_meaning =
        groups.len() == 1 || groups.iter().any(|(folded, group)| group.len() > 1 && is_genotype(folded));
    if groups.len() == words.len() || has_meaning {
        return None;
    }
    let mut usual = vec![0; words.len()];
    for group in groups.values() {
        let commonest = *group.iter().max_by_key(|&&at| (words[at].1, words[at].0))?;
        group.iter().for_each(|&at| usual[at] = commonest);
    }
    Some(usual)
}

/// A user's text for a message: in quotes, shortened, and with control characters made visible.
pub(crate) fn quote(text: &str) -> String {
    let mut characters = text.chars();
    let visible = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    let shown: String = characters.by_ref().take(60).map(visible).collect();
    format!("\"{shown}{}\"", if characters.next().is_some() { "..." } else { "" })
}

/// Quoted names, joined by commas.
pub(crate) fn quote_all(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    abridge(names.into_iter().map(|name| quote(name.as_ref())))
}

fn abridge(mut entries: impl Iterator<Item = String>) -> String {
    let shown = entries.by_ref().take(LISTED).join(", ");
    match entries.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
