//! Counters of the solver's work.

macro_rules! statistics {
    ($($field:ident $name:literal $help:literal,)*) => {
        /// Counters of the solver's work, summed over checks and threads.
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub struct Statistics {
            $(#[doc = $help] pub $field: u64,)*
        }

        impl Statistics {
            /// Each counter with its name.
            pub fn rows(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
                [$(($name, self.$field),)*].into_iter()
            }

            pub(crate) fn absorb(&mut self, other: &Statistics) {
                $(self.$field += other.$field;)*
            }
        }
    };
}

statistics! {
    checks "checks" "Queries.",
    steps "steps" "Work, in the unit of the step limit.",
    eliminated "simplify.eliminated" "Variables and sums replaced by their definitions.",
    direct "propagate.direct" "Projections from operands to a result.",
    indirect "propagate.indirect" "Projections from a result to its operands.",
    max_ulp_prunings "propagate.max-ulp-prunings" "Indirect projections in which filtering by maximum ULP moved a bound.",
    below_epsilon "propagate.below-epsilon" "Narrowings too small to wake other constraints.",
    order_cycles "propagate.order-cycles" "Contradictions found in cycles of comparisons.",
    monotone "propagate.monotone" "Narrowings by the monotonicity of operations.",
    propagation_answers "propagate.answers" "Queries decided before any engine ran.",
    moves "search.moves" "Assignments tried by the numeric search.",
    search_answers "search.answers" "Queries decided by the numeric search.",
    decisions "labelling.decisions" "Branches entered.",
    backjumps "labelling.backjumps" "Branches skipped because a conflict did not depend on them.",
    nogoods "labelling.nogoods" "Combinations of Boolean decisions learnt to be impossible.",
    labelling_answers "labelling.answers" "Queries decided by labelling.",
    relaxations "relaxation.runs" "Linear relaxations built.",
    relaxation_refutations "relaxation.refutations" "Branches refuted by a linear relaxation.",
    expansions "relaxation.expansions" "Narrowings by expanding terms into polynomials.",
    gates "bit-blasting.gates" "Gates built.",
    refinements "bit-blasting.refinements" "Operations that had to be encoded in full.",
    conflicts "bit-blasting.conflicts" "Conflicts of the SAT solver.",
    bit_blasting_answers "bit-blasting.answers" "Queries decided by bit-blasting.",
}
