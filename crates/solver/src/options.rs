//! The solver's switches. None changes what is true; they only change how soon it is found.

/// A method that can decide a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Numeric search for a model. It cannot refute.
    Search,
    /// Propagation with labelling: branch and prune.
    Labelling,
    /// Bit-blasting to the SAT solver CaDiCaL.
    BitBlasting,
}

impl Engine {
    /// Every engine.
    pub const ALL: [Engine; 3] = [Engine::Search, Engine::Labelling, Engine::BitBlasting];
}

/// How labelling picks the next variable, and where it cuts its range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// The widest variable under a constraint that a trial point breaks, cut in two.
    #[default]
    Guided,
    /// The first variable of the source that is not fixed: its middle float, then those below, then those above.
    Static,
    /// The variable with the most values left, cut as by [`Order::Static`].
    Dynamic,
}

/// The solver's switches.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The engines that take turns.
    pub engines: Vec<Engine>,
    /// Whether terms are rewritten and defined variables are eliminated.
    pub simplify: bool,
    /// Whether sums that cancel are filtered by maximum ULP.
    pub max_ulp: bool,
    /// An indirect projection wakes other constraints only if it removes more than this fraction of a range.
    pub epsilon: f64,
    /// The order of labelling.
    pub order: Order,
    /// Whether labelling also prunes by the linear relaxation.
    pub relaxation: bool,
    /// Bit-blasting gives up beyond so many gates. Each takes about 500 bytes in the SAT solver.
    pub most_gates: usize,
    /// How many threads a hard query may use.
    pub jobs: usize,
    /// The seed of all random choices.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            engines: Engine::ALL.to_vec(),
            simplify: true,
            max_ulp: true,
            epsilon: 0.1,
            order: Order::default(),
            relaxation: true,
            most_gates: 4_000_000,
            jobs: 1,
            seed: 0,
        }
    }
}
