//! Fewer and shorter objects.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use floatproof_program::interpreter::Taint;
use floatproof_program::{Datum, Goal, Input};

use crate::compiled::Compiled;
use crate::genome::{Gene, Locus};

/// Passes the same objects to neighbouring calls whose objects are alike, if that changes nothing
/// that matters. They are then one call that is repeated.
pub fn share_objects(compiled: &Compiled<'_>, goal: Goal, input: Input, fuel: u64) -> Input {
    if input.calls.len() < 2 || input.objects.is_empty() {
        return input;
    }
    let mut shared = input.clone();
    for index in 1..shared.calls.len() {
        let (earlier, call) = (&shared.calls[index - 1], &shared.calls[index]);
        let mut pairs = earlier.arguments.iter().zip(&call.arguments);
        if earlier.function == call.function && pairs.all(|(&a, &b)| are_alike(&input, a, b)) {
            shared.calls[index] = earlier.clone();
        }
    }
    shared.drop_unused_objects();
    let basis = compiled.replay(&shared, fuel).taint_at(goal);
    if basis.is_some_and(|marks| !marks.contains(Taint::UNDEFINED)) { shared } else { input }
}

/// Whether two values of an input that compiled code has recorded are equal, objects included.
/// Its objects form trees.
fn are_alike(input: &Input, a: Datum, b: Datum) -> bool {
    if let (Datum::Within(_, a), Datum::Within(_, b)) = (a, b) {
        return a == b;
    }
    let (Datum::Object(a), Datum::Object(b)) = (a, b) else { return a == b };
    let (a, b) = (&input.objects[a], &input.objects[b]);
    (a.size, a.cells.len()) == (b.size, b.cells.len())
        && (a.cells.iter().zip(&b.cells))
            .all(|(a, b)| a.offset == b.offset && are_alike(input, a.value, b.value))
}

/// The genes with the integer at `length` one less, and with an element cut out of each object
/// that has so many elements. `None` if there is no such object.
pub fn without_element(genes: &[Gene], length: Locus, element: u32) -> Option<Vec<Gene>> {
    let count = genes.iter().find(|gene| gene.locus == length)?.bits;
    let count = usize::try_from(count).ok().filter(|&count| count > 1)?;
    let mut objects = BTreeMap::<_, Vec<u32>>::new();
    for gene in genes.iter().filter(|gene| gene.locus.owner != length.owner) {
        objects.entry((gene.locus.call, gene.locus.owner)).or_default().push(gene.locus.offset);
    }
    objects.retain(|_, offsets| offsets.len() % count == 0);
    objects.values_mut().for_each(|offsets| offsets.sort_unstable());
    let kept = genes.iter().filter_map(|&gene| {
        let Some(offsets) = objects.get(&(gene.locus.call, gene.locus.owner)) else {
            return Some(Gene { bits: gene.bits - u128::from(gene.locus == length), ..gene });
        };
        let stride = offsets[offsets.len() / count] - offsets[0];
        let offset = match ((gene.locus.offset - offsets[0]) / stride).cmp(&element) {
            Ordering::Less => gene.locus.offset,
            Ordering::Equal => return None,
            Ordering::Greater => gene.locus.offset - stride,
        };
        Some(Gene { locus: Locus { offset, ..gene.locus }, ..gene })
    });
    (!objects.is_empty()).then(|| kept.collect())
}
