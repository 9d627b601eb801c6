//! How hard the analysis tries. Every setting is sound; higher ones prove more and cost more.

/// The limits of one analysis of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Precision {
    /// How many states are kept apart at a block of the entry.
    pub(crate) entry_states: usize,
    /// The same in a callee, and the number of outcomes in its summary.
    pub(crate) callee_states: usize,
    /// Iterations that are unrolled while a loop may end at each of them.
    pub(crate) unrolled_with_exit: u32,
    /// Iterations that are unrolled in all.
    pub(crate) unrolled: u32,
    /// Steps after which a loop is unrolled no further.
    pub(crate) unrolling_steps: u64,
    /// Callees without loops or calls are analysed in place up to this many instructions.
    pub(crate) inlined_size: usize,
    /// Steps after which a run reduces its precision: it keeps no states apart, widens loops at
    /// once and without thresholds, and analyses no more calls in place.
    pub(crate) full_precision_steps: u64,
    /// Steps after which a call is given up for a summary that holds for any arguments.
    pub(crate) call_steps: u64,
    /// Into how many cases the arguments of a call may be split.
    pub(crate) call_cases: usize,
    /// Into how many states a read of a constant table may split those at a block.
    pub(crate) table_cases: usize,
    /// How many links a chain of order facts may have.
    pub(crate) order_depth: u8,
    /// How many cases may be tried to refute one alarm.
    pub(crate) refutation_cases: u32,
    /// Steps after which a run of an entry is abandoned.
    pub(crate) run_steps: u64,
    /// Whether invariants are sought by guess and check. Callees with loops or calls are then
    /// analysed in place too, since a summary has no relations.
    pub(crate) inductive: bool,
    /// Whether a call is a havoc, unless it is of a stub or of a small function without calls.
    pub(crate) ignores_callees: bool,
}

impl Precision {
    /// For code that is too large for the first pass's precision.
    pub const COARSE: Self = Self {
        entry_states: 1,
        callee_states: 1,
        unrolled_with_exit: 1,
        unrolled: 1,
        unrolling_steps: 0,
        inlined_size: 0,
        full_precision_steps: 10_000,
        call_steps: 0,
        call_cases: 1,
        table_cases: 1,
        order_depth: 0,
        refutation_cases: 0,
        run_steps: 20_000_000,
        inductive: false,
        ignores_callees: false,
    };

    /// The first pass over every entry.
    pub const FIRST_PASS: Self = Self {
        entry_states: 3,
        callee_states: 2,
        unrolled_with_exit: 2,
        unrolled: 64,
        unrolling_steps: 4_000,
        inlined_size: 40,
        full_precision_steps: 100_000,
        call_steps: 2_000,
        call_cases: 1,
        table_cases: 1,
        order_depth: 1,
        refutation_cases: 0,
        run_steps: 20_000_000,
        inductive: false,
        ignores_callees: false,
    };

    /// For a function without its callers and callees.
    pub(crate) const LOCAL: Self = Self {
        full_precision_steps: 20_000,
        run_steps: 500_000,
        ignores_callees: true,
        ..Self::FIRST_PASS
    };

    /// For summaries that hold for any arguments.
    pub(crate) const INSENSITIVE: Self =
        Self { callee_states: 3, full_precision_steps: 300_000, ..Self::FIRST_PASS };

    /// For loops and statics whose values widening does not bound.
    pub const INDUCTIVE: Self = Self {
        entry_states: 16,
        callee_states: 2,
        unrolled_with_exit: 6,
        unrolled: 40,
        unrolling_steps: 30_000,
        inlined_size: 300,
        full_precision_steps: 1_500_000,
        call_steps: 30_000,
        call_cases: 1,
        table_cases: 16,
        order_depth: 2,
        refutation_cases: 100,
        run_steps: 2_000_000,
        inductive: true,
        ignores_callees: false,
    };

    /// The settings for checks that the first pass left open, each stronger than the one before.
    pub const DEEP: [Self; 3] = [
        Self {
            full_precision_steps: 400_000,
            refutation_cases: 24,
            order_depth: 2,
            ..Self::FIRST_PASS
        },
        Self {
            entry_states: 12,
            callee_states: 3,
            unrolled_with_exit: 12,
            unrolled: 200,
            unrolling_steps: 30_000,
            inlined_size: 120,
            full_precision_steps: 1_500_000,
            call_steps: 30_000,
            call_cases: 1,
            table_cases: 64,
            order_depth: 2,
            refutation_cases: 200,
            run_steps: 10_000_000,
            inductive: false,
            ignores_callees: false,
        },
        Self {
            entry_states: 32,
            callee_states: 6,
            unrolled_with_exit: 256,
            unrolled: 2_000,
            unrolling_steps: 400_000,
            inlined_size: 300,
            full_precision_steps: 5_000_000,
            call_steps: 400_000,
            call_cases: 32,
            table_cases: 512,
            order_depth: 2,
            refutation_cases: 3_000,
            run_steps: 10_000_000,
            inductive: false,
            ignores_callees: false,
        },
    ];
}
