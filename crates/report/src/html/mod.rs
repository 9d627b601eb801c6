//! One self-contained page, from the templates in `templates/`, which escape every value.
//!
//! A command turns its report into a list of cards, and `page` shows them beside the source. The
//! page's script only filters, scrolls and copies; all content is plain HTML.

mod accuracy;
mod card;
mod check;
mod coverage;
mod figure;
mod listing;
mod page;

pub use accuracy::render_accuracy;
pub use check::render;
pub use coverage::render_coverage;
