//! `floatproof solve`: the SMT-LIB solver.

use std::fs::File;
use std::io::{self, Read};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use clap::{ArgAction, ValueEnum};
use floatproof_driver::values::{bytes, jobs, seconds};
use floatproof_smtlib::Settings;
use floatproof_solver::{Engine, Options, Order};

use super::status::Status;
use super::terminal::tell;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  floatproof solve query.smt2
  floatproof solve --time 10 --memory 2G --jobs 4 query.smt2
  floatproof solve --ranges query.smt2")]
pub struct Arguments {
    /// An SMT-LIB 2.6 script; without one, or with `-`, commands are read from standard input
    file: Option<PathBuf>,
    /// Answer `unknown` to a check that takes longer than this
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time: Option<Duration>,
    /// Answer `unknown` to a check that takes more steps than this (10 to 20 ns each)
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Answer `unknown` rather than use more memory than this, as in 500M or 4G
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    memory: Option<NonZeroU64>,
    /// Threads for a hard check; with one, every run gives the same model
    #[arg(short, long, value_name = "N", value_parser = jobs, default_value = "1")]
    jobs: NonZeroUsize,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// After each answer, print every variable's range after propagation
    #[arg(long)]
    ranges: bool,
    /// At the end, print counters of the work done to standard error
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    method: Method,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Method")]
struct Method {
    /// The engines that take turns
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        default_value = "search,labelling,bit-blasting"
    )]
    engines: Vec<EngineName>,
    /// How labelling picks and cuts variables
    #[arg(long, value_enum, default_value_t = OrderName::Guided)]
    order: OrderName,
    /// The fraction of a range that an indirect projection must remove to wake other constraints
    #[arg(long, value_name = "FRACTION", value_parser = fraction, default_value_t = Options::default().epsilon)]
    epsilon: f64,
    /// Do not filter sums by maximum ULP
    #[arg(long = "no-max-ulp", action = ArgAction::SetFalse)]
    max_ulp: bool,
    /// Do not prune by the linear relaxation
    #[arg(long = "no-relaxation", action = ArgAction::SetFalse)]
    relaxation: bool,
    /// Do not rewrite terms or eliminate defined variables
    #[arg(long = "no-simplify", action = ArgAction::SetFalse)]
    simplify: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineName {
    /// Numeric search for a model
    Search,
    /// Propagation with branching
    Labelling,
    /// Translation to SAT
    BitBlasting,
}

#[derive(Clone, Copy, ValueEnum)]
enum OrderName {
    /// The widest variable under a constraint that a trial point breaks
    Guided,
    /// The first open variable, cut at its middle float
    Static,
    /// The variable with the most values, cut at its middle float
    Dynamic,
}

fn fraction(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|value| (0.0..=1.0).contains(value))
        .ok_or("expected a number from 0 to 1")
}

impl Arguments {
    fn options(&self) -> Options {
        let Method { ref engines, order, epsilon, max_ulp, relaxation, simplify } = self.method;
        let engine = |name: &EngineName| match name {
            EngineName::Search => Engine::Search,
            EngineName::Labelling => Engine::Labelling,
            EngineName::BitBlasting => Engine::BitBlasting,
        };
        let order = match order {
            OrderName::Guided => Order::Guided,
            OrderName::Static => Order::Static,
            OrderName::Dynamic => Order::Dynamic,
        };
        Options {
            engines: engines.iter().map(engine).collect(),
            simplify,
            max_ulp,
            epsilon,
            order,
            relaxation,
            jobs: self.jobs.get(),
            seed: self.seed,
            ..Options::default()
        }
    }
}

pub fn run(arguments: Arguments) -> anyhow::Result<Status> {
    let path = arguments.file.as_ref().filter(|path| path.as_os_str() != "-");
    let name = path.map_or("standard input".to_owned(), |path| path.display().to_string());
    let input: Box<dyn Read> = match path {
        Some(path) => Box::new(File::open(path).with_context(|| format!("cannot read {name}"))?),
        None => Box::new(io::stdin().lock()),
    };
    let settings = Settings {
        options: arguments.options(),
        time: arguments.time,
        steps: arguments.steps,
        memory: arguments.memory.or_else(floatproof_solver::system_memory),
        stop: None,
        ranges: arguments.ranges,
        stop_at_error: path.is_some(),
    };
    let summary = match floatproof_smtlib::run(input, io::stdout().lock(), io::stderr(), settings) {
        // The reader has what it wanted, as with `| head -1`.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(Status::Success),
        result => result.with_context(|| format!("cannot run {name}"))?,
    };
    if arguments.stats {
        summary.statistics.rows().for_each(|(name, count)| tell(format!("{name:28} {count:>12}")));
    }
    Ok(if summary.errors == 0 { Status::Success } else { Status::BadInput })
}
