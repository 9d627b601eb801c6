//! The frame that the pages of all commands share.

use std::collections::BTreeSet;

use askama::Template;

use super::card::{Card, Category};
use super::figure::Figure;
use super::listing::Listing;
use crate::{Header, Picture, Sources, printable};

/// What a command puts on its page.
pub(super) struct Page<'a> {
    pub header: &'a Header,
    pub title: String,
    /// How many cards there are, in words.
    pub total: String,
    /// What follows the count of each category in the header, in the header's order.
    pub phrases: Vec<(Category, String)>,
    /// What follows the assumptions; it may be empty.
    pub caveat: &'a str,
    /// The most alarming first: a token of the source leads to the first card on it.
    pub cards: Vec<Card<'a>>,
    /// Shown above the source.
    pub table: Option<Table>,
    /// Shown under the source.
    pub pictures: &'a [Picture],
}

pub(super) struct Table {
    pub title: &'static str,
    pub headings: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
}

/// The cards of one category.
struct Share<'a> {
    category: Category,
    count: usize,
    phrase: &'a str,
}

#[derive(Template)]
#[template(path = "page.html")]
struct View<'a> {
    header: &'a Header,
    title: &'a str,
    total: &'a str,
    caveat: &'a str,
    shares: Vec<Share<'a>>,
    kinds: BTreeSet<&'a String>,
    cards: &'a [Card<'a>],
    table: Option<&'a Table>,
    listing: Listing<'a>,
    figures: Vec<Figure<'a>>,
}

impl Page<'_> {
    /// The header's counts are taken from the cards, so that the two cannot disagree.
    pub fn render(&self, sources: &Sources) -> String {
        let shares = self.phrases.iter().map(|(category, phrase)| {
            let count = self.cards.iter().filter(|card| card.category == *category).count();
            Share { category: *category, count, phrase }
        });
        let view = View {
            header: self.header,
            title: &self.title,
            total: &self.total,
            caveat: self.caveat,
            shares: shares.filter(|share| share.count > 0).collect(),
            kinds: self.cards.iter().flat_map(|card| &card.kinds).collect(),
            cards: &self.cards,
            table: self.table.as_ref(),
            listing: Listing::new(&self.cards, sources),
            figures: self.pictures.iter().map(Figure::new).collect(),
        };
        printable(&view.render().expect("no value fails to be displayed")) + "\n"
    }
}
