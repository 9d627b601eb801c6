//! From the program's ids and values to the words of a report.

mod finding;
mod header;
mod ids;
mod operation;
mod outcome;
mod picture;
mod witness;

pub(crate) use finding::Narrator;
pub(crate) use ids::{check_id, site_ids};
pub(crate) use operation::operation_name;
