//! Runs of compiled code, with bounded steps, depth and memory, on inputs that grow as needed.
#![allow(unsafe_code)]

mod access;
mod calls;
#[cfg(test)]
mod differential;
mod execution;
mod handler;
mod inputs;
mod memory;
mod observer;
mod operations;
mod reader;
mod region;
mod sequence;
mod signatures;

use floatproof_program::{FunctionId, Input, Program, Rules};
use rustc_hash::FxHashMap;

pub use execution::{Ending, Outcome};
use execution::{Execution, GeneTable, Progress, StubCount};
use memory::{Memory, Snapshot};
use observer::Tags;
pub use observer::{Instrumentation, NullObserver, Observer};
pub use reader::Reader;
pub use region::InputField;
pub use sequence::{EARLIER_CALLS, Steady};
use signatures::Signatures;

use crate::context::{Context, FUEL};
use crate::genome::{Gene, Locus};
use crate::jit::{Code, Unavailable};

/// The most fuel that one run gets. The interpreter's limit is well above it.
pub const MOST_FUEL: u64 = 1 << 23;
/// The work around a run, in fuel.
const RUN_OVERHEAD: u64 = 200;

/// What to run.
#[derive(Clone, Copy, Debug)]
pub struct Trial<'a> {
    /// The function of the last call.
    pub entry: FunctionId,
    /// Whether other calls may come before it.
    pub sequence: bool,
    pub genes: &'a [Gene],
    pub fuel: u64,
}

/// Where a run writes down its input.
#[derive(Default)]
pub struct Record<'a> {
    pub input: Input,
    /// The loci of zeros in memory that are left out of the input.
    pub omitted: &'a [Locus],
}

/// A program that is ready to run.
pub struct Runtime<'p> {
    pub code: Code<'p>,
    signatures: Signatures,
    /// Memory after setup; `None` if setup does not return.
    snapshot: Option<Snapshot>,
}

impl<'p> Runtime<'p> {
    /// Prepares a program, and runs its setup functions.
    pub fn new(program: &'p Program, rules: &'p Rules) -> Result<Self, Unavailable> {
        let code = Code::new(program, rules, handler::handle)?;
        let signatures = Signatures::new(program);
        let mut runtime = Self { snapshot: Some(Snapshot::initial(program)), signatures, code };
        runtime.snapshot = Executor::new(&runtime).set_up(&runtime);
        Ok(runtime)
    }

    /// Whether any run gets past setup.
    pub fn is_set_up(&self) -> bool {
        self.snapshot.is_some()
    }
}

/// What one thread needs to run the code of one runtime. Its object table points into that
/// runtime's snapshot, so it must not be used with another.
pub struct Executor {
    context: Context,
    tags: Tags,
    memory: Memory,
    gene_table: GeneTable,
    stub_counts: FxHashMap<Option<FunctionId>, StubCount>,
}

impl Executor {
    pub fn new(runtime: &Runtime<'_>) -> Self {
        let context = Context::new(runtime.code.layout);
        let tags = Tags::new(runtime.code.points.all.len());
        let memory =
            runtime.snapshot.as_ref().map(|it| Memory::new(it, &context)).unwrap_or_default();
        Self {
            context,
            tags,
            memory,
            gene_table: GeneTable::default(),
            stub_counts: FxHashMap::default(),
        }
    }

    pub fn instrumentation(&mut self) -> Instrumentation<'_> {
        Instrumentation { context: &self.context, tags: &mut self.tags }
    }

    /// The genes that the last run used, in order.
    pub fn used(&self) -> &[Gene] {
        &self.gene_table.used
    }

    /// Makes a run, and writes its input to `record` if there is one.
    pub fn run(
        &mut self,
        runtime: &Runtime<'_>,
        trial: Trial<'_>,
        observer: &mut dyn Observer,
        record: Option<&mut Record<'_>>,
    ) -> Outcome {
        self.run_steadily(runtime, trial, None, observer, record)
    }

    /// The same, with some of its last calls made again and again.
    pub fn run_steadily(
        &mut self,
        runtime: &Runtime<'_>,
        trial: Trial<'_>,
        steady: Option<Steady>,
        observer: &mut dyn Observer,
        record: Option<&mut Record<'_>>,
    ) -> Outcome {
        let Some(mut execution) = self.start(runtime, trial.genes, trial.fuel, observer) else {
            return Outcome { ending: Ending::Failed, fuel: 0, cost: RUN_OVERHEAD };
        };
        if let Some(record) = record {
            (execution.record, execution.omitted) = (Some(&mut record.input), record.omitted);
        }
        execution.make_calls(trial.entry, trial.sequence, steady);
        execution.finish()
    }

    fn set_up(&mut self, runtime: &Runtime<'_>) -> Option<Snapshot> {
        let (setup, mut listener) = (&runtime.code.program.callers.setup, NullObserver);
        let mut observer = Reader::new(&setup.answers, &mut listener);
        let execution = self.start(runtime, &[], 8 * MOST_FUEL, &mut observer);
        let mut execution = execution.filter(|_| !setup.is_endless(&runtime.code.rules.setup))?;
        execution.in_setup = true;
        execution.write_initial_values();
        runtime.code.rules.setup.iter().for_each(|&function| execution.enter(function));
        let returned = execution.ending.is_none();
        execution.finish();
        let snapshot = runtime.snapshot.as_ref().filter(|_| returned)?;
        Some(self.memory.take_snapshot(snapshot, runtime.code.program))
    }

    fn start<'a>(
        &'a mut self,
        runtime: &'a Runtime<'a>,
        genes: &'a [Gene],
        fuel: u64,
        observer: &'a mut dyn Observer,
    ) -> Option<Execution<'a>> {
        let snapshot = runtime.snapshot.as_ref()?;
        self.memory.reset(snapshot, &self.context);
        self.gene_table.reset();
        if !self.stub_counts.is_empty() {
            self.stub_counts.clear();
        }
        self.context.set(FUEL, fuel);
        Some(Execution {
            code: &runtime.code,
            signatures: &runtime.signatures,
            snapshot,
            context: &self.context,
            tags: &mut self.tags,
            memory: &mut self.memory,
            gene_table: &mut self.gene_table,
            stub_counts: &mut self.stub_counts,
            genes,
            observer,
            record: None,
            omitted: &[],
            in_setup: false,
            ending: None,
            panic: None,
            fuel,
            overhead: RUN_OVERHEAD,
            progress: Progress::default(),
        })
    }
}
