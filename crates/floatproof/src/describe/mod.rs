//! From the program's ids and values to the words of a report.

mod explanation;
mod finding;
mod header;
mod ids;
mod operation;
mod outcome;
mod picture;
mod witness;

pub(crate) use explanation::render_explanation;
pub(crate) use finding::{Narrator, confirmed};
pub(crate) use header::header_without_code;
pub(crate) use ids::{numbered_id, site_ids};
pub(crate) use operation::operation_name;
