//! Runs of compiled code, with bounded steps, depth and memory, on inputs that grow as needed.
#![allow(unsafe_code)]

mod access;
mod calls;
#[cfg(test)]
mod differential;
mod memory;
mod operations;
mod request;
mod supply;

use std::any::Any;

use floatproof_program::{FunctionId, Input};
use rustc_hash::FxHashMap;

pub use calls::Signatures;
use memory::Memory;
pub use memory::{DYNAMIC_OBJECTS, Image, LOCAL_STRIDE, constant_bits, fixed_objects};
pub use request::{Request, serve};
use supply::Supply;
pub use supply::{Origin, StubId};

use crate::board::{Board, EXECUTION, FUEL, STACK_LIMIT, Window};
use crate::code::Code;
use crate::genome::{Domain, Gene, Place};
use crate::measure::Reading;
use crate::points::PointId;

/// The most fuel that one run gets. The interpreter's limit is well above it.
pub const MOST_FUEL: u64 = 1 << 23;
/// The stack that compiled code may use: a quarter of what Rust gives a thread.
const STACK_BYTES: u64 = 512 << 10;
/// The work around a run, and that of a request, in fuel.
const RUN_OVERHEAD: u64 = 200;
const REQUEST_OVERHEAD: u64 = 40;

/// Whoever steers a run.
pub trait Pilot {
    /// Hears of a point whose key is outside its window. It may set the windows anew.
    fn note(&mut self, point: PointId, reading: &Reading, gauges: &mut Gauges<'_>);

    /// The bits of a gene that the run needs and was not given.
    fn invent(&mut self, place: Place, domain: Domain, origin: Origin, earlier: &[Gene]) -> u128;
}

/// A machine's windows, and a number that its pilot keeps for each point.
pub struct Gauges<'a> {
    board: &'a Board,
    tags: &'a mut Tags,
}

struct Tags {
    of_point: Vec<Option<u32>>,
    tagged: Vec<PointId>,
}

impl Gauges<'_> {
    #[inline]
    pub fn tag(&self, point: PointId) -> Option<u32> {
        self.tags.of_point[point.0 as usize]
    }

    /// A point must have a tag before its windows are opened.
    pub fn set_tag(&mut self, point: PointId, tag: u32) {
        if self.tags.of_point[point.0 as usize].replace(tag).is_none() {
            self.tags.tagged.push(point);
        }
    }

    #[inline]
    pub fn set_windows(&self, point: PointId, windows: [Window; 2]) {
        self.board.set_windows(point, windows);
    }

    /// Closes all windows and forgets all tags.
    pub fn clear(&mut self) {
        for point in self.tags.tagged.drain(..) {
            self.tags.of_point[point.0 as usize] = None;
            self.board.set_windows(point, [Window::CLOSED; 2]);
        }
    }
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Its calls returned, or it exited.
    Finished,
    Exception,
    BrokenAssumption,
    /// It crashed, or came to something that is not modelled.
    Failed,
    /// It was out of fuel, stack or memory.
    Exhausted,
}

/// What a run came to.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub ending: Ending,
    /// The fuel that it used: about one unit for an instruction.
    pub fuel: u64,
    /// That, and the work around it.
    pub cost: u64,
}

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
    /// The places of zeros in memory that are not worth a cell.
    pub omitted: &'a [Place],
}

/// A program that is ready to run.
pub struct Runtime<'p> {
    pub code: Code<'p>,
    signatures: Signatures,
    /// Memory after setup; `None` if setup does not return.
    image: Option<Image>,
}

impl<'p> Runtime<'p> {
    pub fn new(code: Code<'p>) -> Self {
        let signatures = Signatures::new(code.program, code.rules);
        let mut runtime = Self { image: Some(Image::initial(code.program)), signatures, code };
        runtime.image = Machine::new(&runtime).set_up(&runtime);
        runtime
    }

    /// Whether any run gets past setup.
    pub fn is_set_up(&self) -> bool {
        self.image.is_some()
    }
}

/// What one thread needs to run the code of one runtime. Its object table points into that
/// runtime's image, so it must not be used with another.
pub struct Machine {
    board: Board,
    tags: Tags,
    memory: Memory,
    supply: Supply,
    stub_counts: FxHashMap<Option<FunctionId>, calls::StubCount>,
}

impl Machine {
    pub fn new(runtime: &Runtime<'_>) -> Self {
        let board = Board::new(runtime.code.layout);
        let tags = Tags { of_point: vec![None; runtime.code.points.all.len()], tagged: Vec::new() };
        let memory = runtime.image.as_ref().map(|it| Memory::new(it, &board)).unwrap_or_default();
        Self { board, tags, memory, supply: Supply::default(), stub_counts: FxHashMap::default() }
    }

    pub fn gauges(&mut self) -> Gauges<'_> {
        Gauges { board: &self.board, tags: &mut self.tags }
    }

    /// The genes that the last run used, in order.
    pub fn used(&self) -> &[Gene] {
        &self.supply.used
    }

    /// Makes a run, and writes its input to `record` if there is one.
    pub fn run(
        &mut self,
        runtime: &Runtime<'_>,
        trial: Trial<'_>,
        pilot: &mut dyn Pilot,
        record: Option<&mut Record<'_>>,
    ) -> Outcome {
        let Some(mut execution) = self.start(runtime, trial.genes, trial.fuel, pilot) else {
            return Outcome { ending: Ending::Failed, fuel: 0, cost: RUN_OVERHEAD };
        };
        if let Some(record) = record {
            (execution.record, execution.omitted) = (Some(&mut record.input), record.omitted);
        }
        execution.make_calls(trial.entry, trial.sequence);
        execution.finish()
    }

    fn set_up(&mut self, runtime: &Runtime<'_>) -> Option<Image> {
        let mut pilot = Idle;
        let mut execution = self.start(runtime, &[], 8 * MOST_FUEL, &mut pilot)?;
        execution.in_setup = true;
        execution.write_initial_values();
        runtime.code.rules.setup.iter().for_each(|&function| execution.enter(function));
        let returned = execution.ending.is_none();
        execution.finish();
        let image = runtime.image.as_ref().filter(|_| returned)?;
        Some(self.memory.snapshot(image, runtime.code.program, runtime.code.rules))
    }

    fn start<'a>(
        &'a mut self,
        runtime: &'a Runtime<'a>,
        genes: &'a [Gene],
        fuel: u64,
        pilot: &'a mut dyn Pilot,
    ) -> Option<Execution<'a>> {
        let image = runtime.image.as_ref()?;
        self.memory.reset(image, &self.board);
        self.supply.reset();
        if !self.stub_counts.is_empty() {
            self.stub_counts.clear();
        }
        self.board.set(FUEL, fuel);
        Some(Execution {
            code: &runtime.code,
            signatures: &runtime.signatures,
            image,
            board: &self.board,
            tags: &mut self.tags,
            memory: &mut self.memory,
            supply: &mut self.supply,
            stub_counts: &mut self.stub_counts,
            genes,
            pilot,
            record: None,
            omitted: &[],
            in_setup: false,
            ending: None,
            panic: None,
            fuel,
            overhead: RUN_OVERHEAD,
            progress: calls::Progress::default(),
        })
    }
}

/// A pilot that hears nothing, and makes up zeros.
pub struct Idle;

impl Pilot for Idle {
    fn note(&mut self, _: PointId, _: &Reading, _: &mut Gauges<'_>) {}

    fn invent(&mut self, _: Place, _: Domain, _: Origin, _: &[Gene]) -> u128 {
        0
    }
}

/// A run in progress.
struct Execution<'a> {
    code: &'a Code<'a>,
    signatures: &'a Signatures,
    image: &'a Image,
    board: &'a Board,
    tags: &'a mut Tags,
    memory: &'a mut Memory,
    supply: &'a mut Supply,
    stub_counts: &'a mut FxHashMap<Option<FunctionId>, calls::StubCount>,
    genes: &'a [Gene],
    pilot: &'a mut dyn Pilot,
    record: Option<&'a mut Input>,
    omitted: &'a [Place],
    in_setup: bool,
    ending: Option<Ending>,
    /// A panic cannot unwind through compiled code, so it waits here.
    panic: Option<Box<dyn Any + Send>>,
    /// The fuel that the run got; once it has ended, the fuel that it used.
    fuel: u64,
    overhead: u64,
    progress: calls::Progress,
}

impl Execution<'_> {
    /// Calls a function whose arguments are in the slots.
    fn enter(&mut self, function: FunctionId) {
        let (code, board) = (self.code, self.board);
        if self.ending.is_some() {
            return;
        }
        board.set(STACK_LIMIT, (&raw const code as u64).saturating_sub(STACK_BYTES));
        board.set(EXECUTION, std::ptr::from_mut(self) as u64);
        // SAFETY: the board was made for this code; `Memory` keeps its object table pointing at
        // live buffers; `STACK_BYTES` leaves most of a thread's stack free; and `self` is not used
        // again until the call is over.
        unsafe { code.call(function, board) };
        // A short function can use up its fuel without coming to a check.
        self.spend(0);
    }

    /// Ends the run, unless it has ended already.
    fn stop(&mut self, ending: Ending) {
        if self.ending.is_none() {
            self.ending = Some(ending);
            self.fuel -= (self.board.get(FUEL) as i64).max(0) as u64;
            self.board.set(FUEL, (i64::MIN / 2) as u64);
        }
    }

    /// Pays for work in advance, and tells whether the run goes on.
    fn spend(&mut self, fuel: u64) -> bool {
        match (self.board.get(FUEL) as i64).checked_sub_unsigned(fuel) {
            Some(left @ 0..) => self.board.set(FUEL, left as u64),
            _ => self.stop(Ending::Exhausted),
        }
        self.ending.is_none()
    }

    fn finish(mut self) -> Outcome {
        if let Some(panic) = self.panic.take() {
            std::panic::resume_unwind(panic);
        }
        self.stop(Ending::Finished);
        if let Some(record) = &mut self.record {
            self.memory.size_input_objects(self.code.program, record);
        }
        let ending = self.ending.unwrap_or(Ending::Finished);
        Outcome { ending, fuel: self.fuel, cost: self.fuel + self.overhead }
    }
}
