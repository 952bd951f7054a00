//! The knowledge file: Tetrad's sections, and plain sentences on any line.

use itertools::Itertools;

use super::error::{KnowledgeFault, KnowledgeSyntax};
use super::stated::{Claim, Knowledge, Name, Relation, Tier};
use crate::data::names::nearest_name;

#[derive(Clone, Copy, PartialEq)]
enum Section {
    None,
    Tiers,
    Pairs(Relation),
    Groups(Relation),
}

const SECTIONS: [(&str, Section); 6] = [
    ("/knowledge", Section::None),
    ("addtemporal", Section::Tiers),
    ("forbiddirect", Section::Pairs(Relation::NoArrow)),
    ("requiredirect", Section::Pairs(Relation::Arrow)),
    ("forbiddengroup", Section::Groups(Relation::NoArrow)),
    ("requiredgroup", Section::Groups(Relation::Arrow)),
];

/// The words that may stand before "cause" or "causes", longest first.
const QUALIFIERS: [(&str, Relation); 13] = [
    ("does not directly", Relation::NoArrow),
    ("do not directly", Relation::NoArrow),
    ("cannot directly", Relation::NoArrow),
    ("doesn't directly", Relation::NoArrow),
    ("does not", Relation::NoPath),
    ("do not", Relation::NoPath),
    ("can not", Relation::NoPath),
    ("cannot", Relation::NoPath),
    ("can't", Relation::NoPath),
    ("doesn't", Relation::NoPath),
    ("don't", Relation::NoPath),
    ("directly", Relation::Arrow),
    ("", Relation::Path),
];

/// What may be said of a list of names, with `|` between the spellings of a word; and the word that may bring a
/// second list.
const PREDICATES: [(&str, Relation, &str); 5] = [
    ("is|are|was|were randomised|randomized", Relation::Randomised, ""),
    ("share|shares|have|has no hidden cause|causes", Relation::NoHiddenCause, "with"),
    ("share|shares|have|has no hidden common cause|causes", Relation::NoHiddenCause, "with"),
    ("is|are not adjacent", Relation::NotAdjacent, "to"),
    ("isn't|aren't adjacent", Relation::NotAdjacent, "to"),
];

#[derive(Clone, Debug, PartialEq)]
enum Token {
    Name(Name),
    Comma,
}

impl Token {
    fn word(&self) -> Option<&str> {
        match self {
            Self::Name(Name::Bare(word)) => Some(word),
            _ => None,
        }
    }

    fn is(&self, keyword: &str) -> bool {
        self.word().is_some_and(|word| word.replace('’', "'").eq_ignore_ascii_case(keyword))
    }

    fn is_verb(&self) -> bool {
        self.is("causes") || self.is("cause")
    }
}

/// Whether a name would be taken for part of the syntax if it stood without quotes.
pub(super) fn is_keyword(name: &str) -> bool {
    let qualifiers = QUALIFIERS.iter().flat_map(|(words, _)| words.split(' '));
    let predicates = PREDICATES.iter().flat_map(|(words, ..)| words.split([' ', '|']));
    let headings = SECTIONS.iter().map(|(heading, _)| *heading);
    let mut keywords = itertools::chain!(headings, qualifiers, predicates, ["and", "nothing"]);
    keywords.any(|keyword| keyword.eq_ignore_ascii_case(name))
}

pub(super) fn parse(text: &str) -> Result<Knowledge, KnowledgeFault> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let lines: Vec<&str> = text.split(['\n', '\r']).collect();
    let mut parser = Parser { knowledge: Knowledge::default(), section: Section::None, group: None };
    for (index, line) in lines.iter().enumerate().skip(matrix_lines(&lines)) {
        let fail = |problem| KnowledgeFault::Syntax { line: index + 1, problem };
        if line.trim_start().starts_with('#') {
            let mut trial = Parser { knowledge: Knowledge::default(), group: None, ..parser };
            if tokens(line).and_then(|tokens| trial.line(&tokens, index + 1)).is_ok() {
                parser.knowledge.hashed.extend(trial.knowledge.claims);
            }
            continue;
        }
        let tokens = tokens(line).map_err(fail)?;
        match heading(&tokens) {
            Some(section) => parser.start(section)?,
            None => parser.line(&tokens, index + 1).map_err(fail)?,
        }
    }
    parser.start(Section::None)?;
    Ok(parser.knowledge)
}

/// Tetrad's covariance file may end with knowledge: the number of lines before that.
fn matrix_lines(lines: &[&str]) -> usize {
    let first = lines.iter().map(|line| line.trim()).find(|line| !line.is_empty() && !line.starts_with("//"));
    let is_matrix =
        first.is_some_and(|line| line.eq_ignore_ascii_case("/covariance") || line.parse::<u64>().is_ok());
    let start = lines.iter().position(|line| line.trim().eq_ignore_ascii_case("/knowledge"));
    start.filter(|_| is_matrix).unwrap_or(0)
}

fn heading(tokens: &[Token]) -> Option<Section> {
    let [token] = tokens else { return None };
    let word = token.word()?.trim_end_matches(':');
    SECTIONS.iter().find(|(heading, _)| heading.eq_ignore_ascii_case(word)).map(|&(_, section)| section)
}

struct Parser {
    knowledge: Knowledge,
    section: Section,
    /// A group's line of causes, until its line of effects comes.
    group: Option<(usize, Vec<Name>)>,
}

impl Parser {
    fn start(&mut self, section: Section) -> Result<(), KnowledgeFault> {
        self.section = section;
        let problem = KnowledgeSyntax::HalfGroup;
        self.group.take().map_or(Ok(()), |(line, _)| Err(KnowledgeFault::Syntax { line, problem }))
    }

    fn line(&mut self, tokens: &[Token], line: usize) -> Result<(), KnowledgeSyntax> {
        let mut names = names(tokens);
        let Some(first) = tokens.first() else { return Ok(()) };
        let tier = first.word().and_then(|word| tier_heading(word, line));
        let is_sentence = names.len() > 2 && tokens[1..tokens.len() - 1].iter().any(Token::is_verb);
        let mut claim = |relation, causes, effects, line| {
            self.knowledge.claims.push(Claim { relation, causes, effects, line: Some(line) });
        };
        match (self.section, tier) {
            (Section::Tiers, Some(tier)) => {
                self.knowledge.tiers.push(Tier { members: names.split_off(1), ..tier })
            }
            _ if let Some(claims) = predicate(tokens) => claims?
                .into_iter()
                .for_each(|(relation, causes, effects)| claim(relation, causes, effects, line)),
            _ if is_sentence => {
                let (relation, causes, effects) = sentence(tokens)?;
                claim(relation, causes, effects, line);
            }
            (Section::Pairs(relation), _) if names.len() == 2 => {
                let effects = names.split_off(1);
                claim(relation, Some(names), Some(effects), line);
            }
            (Section::Groups(relation), _) => match self.group.take() {
                Some((line, causes)) => claim(relation, Some(causes), Some(names), line),
                None => self.group = Some((line, names)),
            },
            (section, _) => return Err(expectation(section, tokens)),
        }
        Ok(())
    }
}

fn expectation(section: Section, tokens: &[Token]) -> KnowledgeSyntax {
    let headings = SECTIONS.map(|(heading, _)| heading);
    let lone = if let [token] = tokens { token.word() } else { None };
    match (lone.and_then(|word| Some((word, nearest_name(word, &headings)?))), section) {
        (Some((word, near)), _) => KnowledgeSyntax::NoSection { word: word.into(), near: near.into() },
        (None, Section::Tiers) => KnowledgeSyntax::NoTier,
        (None, Section::Pairs(_)) => KnowledgeSyntax::NoPair,
        (None, _) => KnowledgeSyntax::NoSentence,
    }
}

/// Reads `2`, `2*`, `2-` or `2*-`.
fn tier_heading(word: &str, line: usize) -> Option<Tier<Name>> {
    let digits = word.trim_end_matches(['*', '-', ':', '.']);
    let marks = &word[digits.len()..];
    let (starred, next_only) = (marks.contains('*'), marks.contains('-'));
    Some(Tier { number: digits.parse().ok()?, members: Vec::new(), starred, next_only, line: Some(line) })
}

type Side = Option<Vec<Name>>;
type Sentence = (Relation, Side, Side);

fn sentence(tokens: &[Token]) -> Result<Sentence, KnowledgeSyntax> {
    let verbs = (1..tokens.len() - 1).filter(|&at| tokens[at].is_verb());
    let verb = verbs.exactly_one().map_err(|_| KnowledgeSyntax::SeveralVerbs)?;
    let (before, after) = (&tokens[..verb], &tokens[verb + 1..]);
    let qualified = QUALIFIERS.iter().find_map(|&(words, relation)| {
        let (subject, rest) = before.split_at(before.len().checked_sub(words.split_whitespace().count())?);
        rest.iter().zip(words.split(' ')).all(|(token, word)| token.is(word)).then_some((relation, subject))
    });
    let (relation, subject) = qualified.unwrap_or((Relation::Path, before));
    match (relation, side(subject)?, side(after)?) {
        (relation, Some(causes), Some(effects)) => Ok((relation, Some(causes), Some(effects))),
        (Relation::Path, causes, effects) if causes.is_some() || effects.is_some() => {
            Ok((Relation::NoPath, causes, effects))
        }
        _ => Err(KnowledgeSyntax::StrayNothing),
    }
}

/// The claims of a sentence with one of the [`PREDICATES`], if it has one.
fn predicate(tokens: &[Token]) -> Option<Result<Vec<Sentence>, KnowledgeSyntax>> {
    let (relation, subject, object) = PREDICATES.iter().find_map(|&(words, relation, preposition)| {
        let length = words.split(' ').count();
        let fits = |(token, word): (&Token, &str)| word.split('|').any(|spelling| token.is(spelling));
        let at = tokens.windows(length).position(|window| window.iter().zip(words.split(' ')).all(fits))?;
        match &tokens[at + length..] {
            [] => Some((relation, &tokens[..at], None)),
            [first, object @ ..] => first.is(preposition).then_some((relation, &tokens[..at], Some(object))),
        }
    })?;
    let listed = |tokens: &[Token]| {
        let parted = tokens.iter().map(|token| if token.is("and") { Token::Comma } else { token.clone() });
        side(&parted.collect_vec())?.ok_or(KnowledgeSyntax::StrayNothing)
    };
    Some(listed(subject).and_then(|subject| match object {
        Some(object) => Ok(vec![(relation, Some(subject), Some(listed(object)?))]),
        None if !relation.is_mutual() => Ok(vec![(relation, None, Some(subject))]),
        None if subject.len() < 2 => Err(KnowledgeSyntax::NoPartner),
        None => {
            let with_earlier =
                |at: usize| (relation, Some(subject[..at].into()), Some(vec![subject[at].clone()]));
            Ok((1..subject.len()).map(with_earlier).collect())
        }
    }))
}

/// The names on one side of a verb: commas part them, so they may hold spaces. `None` for "nothing".
fn side(tokens: &[Token]) -> Result<Side, KnowledgeSyntax> {
    if matches!(tokens, [token] if token.is("nothing")) {
        return Ok(None);
    }
    let mut found = Vec::new();
    for item in tokens.split(|token| *token == Token::Comma).filter(|item| !item.is_empty()) {
        match item.iter().map(Token::word).collect::<Option<Vec<_>>>() {
            Some(words) => found.push(Name::Bare(words.join(" "))),
            None => found.extend(names(item)),
        }
    }
    if found.is_empty() { Err(KnowledgeSyntax::NoName) } else { Ok(Some(found)) }
}

fn names(tokens: &[Token]) -> Vec<Name> {
    let name = |token: &Token| if let Token::Name(name) = token { Some(name.clone()) } else { None };
    tokens.iter().filter_map(name).collect()
}

fn tokens(line: &str) -> Result<Vec<Token>, KnowledgeSyntax> {
    let mut tokens = Vec::new();
    let mut rest = line.trim_start();
    // Within a line, `#kids` is a name.
    let is_remark =
        |rest: &str| rest.split_whitespace().next().is_some_and(|word| word.bytes().all(|c| c == b'#'));
    while !rest.is_empty() && !rest.starts_with("//") && (tokens.is_empty() || !is_remark(rest)) {
        let (token, after) = if let Some(after) = rest.strip_prefix([',', ';']) {
            (Token::Comma, after)
        } else if let Some(inside) = rest.strip_prefix('"') {
            quoted(inside, '"')?
        } else if let Some(inside) = rest.strip_prefix('“') {
            quoted(inside, '”')?
        } else {
            let end = rest.find(|c: char| c.is_whitespace() || c == ',' || c == ';').unwrap_or(rest.len());
            (Token::Name(Name::Bare(rest[..end].to_owned())), &rest[end..])
        };
        tokens.push(token);
        rest = after.trim_start();
    }
    // A spreadsheet pads short lines with separators.
    while tokens.pop_if(|token| *token == Token::Comma).is_some() {}
    Ok(tokens)
}

/// Reads up to the closing quote; a doubled quote stands for one.
fn quoted(mut rest: &str, quote: char) -> Result<(Token, &str), KnowledgeSyntax> {
    let mut name = String::new();
    loop {
        let (part, after) = rest.split_once(quote).ok_or(KnowledgeSyntax::OpenQuote)?;
        name.push_str(part);
        let Some(more) = after.strip_prefix(quote) else {
            return Ok((Token::Name(Name::Quoted(name)), after));
        };
        name.push(quote);
        rest = more;
    }
}
