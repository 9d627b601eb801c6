//! The source files, with a mark on the token of each card.

use std::collections::BTreeMap;

use super::card::{Card, Category, Tone};
use crate::{Place, SourceFile, Sources};

/// With more files than this, they start folded, which keeps a large page quick.
const FILES_UNFOLDED: usize = 8;

/// The cards of one file, by line and column.
type Tokens<'a> = BTreeMap<(u32, u32), Vec<&'a Card<'a>>>;

/// The files that have cards, by name.
pub(super) struct Listing<'a>(BTreeMap<&'a str, File<'a>>);

pub(super) struct File<'a> {
    pub name: &'a str,
    /// How many of its cards are in each category.
    pub counts: BTreeMap<Category, usize>,
    /// None if it cannot be read.
    pub lines: Vec<Line<'a>>,
}

pub(super) struct Line<'a> {
    pub number: u32,
    pub marks: Vec<Mark<'a>>,
    /// The text after the last mark.
    pub rest: String,
}

pub(super) struct Mark<'a> {
    /// The text between the last mark and this one.
    pub before: String,
    pub token: String,
    /// At least one, the most alarming first.
    pub cards: Vec<&'a Card<'a>>,
}

impl<'a> Listing<'a> {
    pub fn new(cards: &'a [Card<'a>], sources: &Sources) -> Self {
        let mut files: BTreeMap<&str, Tokens> = BTreeMap::new();
        for card in cards {
            let Place { file, line, column } = card.place;
            files.entry(file).or_default().entry((*line, *column)).or_default().push(card);
        }
        let read = |(name, tokens)| (name, File::new(name, &sources.file(name), &tokens));
        Self(files.into_iter().map(read).collect())
    }

    pub fn files(&self) -> impl Iterator<Item = &File<'a>> {
        self.0.values()
    }

    pub fn starts_open(&self) -> bool {
        self.0.len() <= FILES_UNFOLDED
    }

    /// Whether the place of a card has a mark to link to.
    pub fn shows(&self, place: &Place) -> bool {
        (1..=self.0[place.file.as_str()].lines.len()).contains(&(place.line as usize))
    }
}

impl<'a> File<'a> {
    fn new(name: &'a str, source: &SourceFile, tokens: &Tokens<'a>) -> Self {
        let mut counts = BTreeMap::new();
        for card in tokens.values().flatten() {
            *counts.entry(card.category).or_default() += 1;
        }
        let lines = source.lines().map(|(number, text)| Line::new(source, number, &text, tokens));
        Self { name, counts, lines: lines.collect() }
    }
}

impl<'a> Line<'a> {
    fn new(source: &SourceFile, number: u32, text: &str, tokens: &Tokens<'a>) -> Self {
        let (mut marks, mut written) = (Vec::new(), 0);
        for (&(_, column), cards) in tokens.range((number, 0)..=(number, u32::MAX)) {
            // The file may have changed since the report was saved.
            let token = source.excerpt(number, column).map_or(written..written, |it| it.token);
            let start = token.start.max(written);
            let end = token.end.max(start);
            let (before, token) = (text[written..start].into(), text[start..end].into());
            marks.push(Mark { before, token, cards: cards.clone() });
            written = end;
        }
        Self { number, marks, rest: text[written..].into() }
    }

    /// That of its most alarming mark.
    pub fn tone(&self) -> Option<Tone> {
        self.marks.iter().map(|mark| mark.cards[0].category.tone).min()
    }
}
