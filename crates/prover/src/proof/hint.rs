//! Places where a proof failed, in the terms of inputs.

use floatproof_program::{Call, Datum, FunctionId, Input, InputObject};

use crate::sets::set::Set;

/// Arguments with which a goal could not be ruled out: a place for search to look.
#[derive(Clone, Debug)]
pub struct SearchHint {
    /// The box: for each parameter that is a number, its index and its least and greatest value.
    pub bounds: Vec<(usize, Datum, Datum)>,
    /// One point in it.
    pub point: Input,
}

impl SearchHint {
    pub(crate) fn new(function: FunctionId, arguments: &[Set], point: &[Set]) -> Self {
        let bounds = arguments
            .iter()
            .enumerate()
            .filter_map(|(index, set)| ends(set).map(|(low, high)| (index, low, high)));
        let mut input = Input::default();
        let mut datum = |set: &Set| match set {
            Set::Pointer(_) => Datum::Object(input.objects.push(InputObject::default())),
            _ => Datum::fitted(ends(set).map(|(low, _)| low), set.ty()),
        };
        let arguments = point.iter().map(&mut datum).collect();
        input.calls.push(Call { function, arguments });
        Self { bounds: bounds.collect(), point: input }
    }
}

fn ends(set: &Set) -> Option<(Datum, Datum)> {
    match set {
        Set::Float(set) => set.bounds().map(|(low, high)| (Datum::Float(low), Datum::Float(high))),
        Set::Int(set) => {
            let width = set.width();
            let datum = |end: i128| Datum::Int {
                width: width as u8,
                bits: end as u128 & (u128::MAX >> (128 - width)),
            };
            set.signed_bounds().map(|(low, high)| (datum(low), datum(high)))
        }
        Set::Pointer(_) => None,
    }
}
