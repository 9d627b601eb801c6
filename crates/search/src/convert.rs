//! Between genes and inputs. Either way it takes a run, since only that shows what is read where.

use floatproof_program::{FunctionId, Input};

use crate::genome::{Domain, Gene, Locus};
use crate::run::{Executor, NullObserver, Observer, Outcome, Reader, Record, Runtime, Trial};

/// The input of a trial that has all its genes, without the cells at the `omitted` loci.
pub fn to_input(
    runtime: &Runtime<'_>,
    executor: &mut Executor,
    trial: Trial<'_>,
    omitted: &[Locus],
) -> Input {
    let mut record = Record { input: Input::default(), omitted };
    executor.run(runtime, trial, &mut NullObserver, Some(&mut record));
    record.input
}

/// The genes of an input that makes at least one call, and how its run went. Objects that
/// it shares between pointers become copies. `None` if it is not one that search may make.
pub fn to_genes(
    runtime: &Runtime<'_>,
    executor: &mut Executor,
    input: &Input,
    sequence: bool,
    fuel: u64,
    observer: &mut dyn Observer,
) -> Option<(Vec<Gene>, Outcome)> {
    let entry = input.calls.last()?.function;
    if input.calls.len() >= usize::from(Locus::SHARED) || input.calls.len() > 1 && !sequence {
        return None;
    }
    let mut reader = Reader::new(input, observer);
    let outcome =
        executor.run(runtime, Trial { entry, sequence, genes: &[], fuel }, &mut reader, None);
    let mut genes = executor.used().to_vec();
    for gene in genes.iter_mut().filter(|gene| matches!(gene.domain, Domain::Pointer { .. })) {
        gene.bits = gene.bits.min(1);
    }
    let is_finite = |gene: &Gene| gene.float().is_none_or(|value| value.is_finite());
    if !runtime.code.rules.non_finite && !genes.iter().all(is_finite) {
        return None;
    } else if sequence {
        genes = merge_repetitions(&genes, input);
    }
    Some((genes, outcome))
}

/// Makes one call with repetitions of neighbouring calls that have the same genes.
fn merge_repetitions(genes: &[Gene], input: &Input) -> Vec<Gene> {
    let mut calls = vec![Vec::new(); input.calls.len()];
    let mut merged = Vec::new();
    let is_entry = |gene: &Gene| gene.domain == Domain::Entry;
    for gene in genes {
        match calls.get_mut(usize::from(gene.locus.call)) {
            Some(call) => call.push(Gene { locus: Locus { call: 0, ..gene.locus }, ..*gene }),
            None => merged.push(*gene),
        }
    }
    let functions = input.calls.iter().rev().map(|call| call.function);
    let calls: Vec<(FunctionId, Vec<Gene>)> = (functions.zip(calls))
        .map(|(function, genes)| (function, genes.into_iter().filter(|it| !is_entry(it)).collect()))
        .collect();
    let mut count = 0;
    for (call, equal) in (0..).zip(calls.chunk_by(|a, b| a == b)) {
        let (function, genes) = &equal[0];
        merged.push(Gene {
            locus: Locus::entry(call),
            domain: Domain::Entry,
            bits: function.0.into(),
        });
        merged.extend(genes.iter().map(|gene| Gene {
            locus: Locus { call, ..gene.locus },
            bits: if gene.locus == Locus::repetitions(0) {
                equal.len() as u128 - 1
            } else {
                gene.bits
            },
            ..*gene
        }));
        count = call;
    }
    merged
        .iter_mut()
        .filter(|it| it.locus == Locus::EARLIER_CALLS)
        .for_each(|it| it.bits = count.into());
    merged
}
