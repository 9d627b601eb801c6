//! Asks the solver whether two ways to write a midpoint stay between their finite operands.
//!
//! Run it with `cargo run --release --example midpoint`.

use floatproof::solver::BinaryOp::{Add, Div};
use floatproof::solver::{Answer, Float, Format, Limits, Rounding, Solver, Sort, Terms};

fn main() {
    let format = Format::BINARY32;
    let mut terms = Terms::new();
    let [low, high] = ["low", "high"].map(|name| terms.variable(name, Sort::Float(format)));
    let mode = terms.rounding(Rounding::NearestEven);
    let two = terms.float(Float::from_f32(2.0));
    let sum = terms.arithmetic(Add, mode, low, high);
    let [half_low, half_high] = [low, high].map(|end| terms.arithmetic(Div, mode, end, two));
    let midpoints = [
        ("(low + high) / 2", terms.arithmetic(Div, mode, sum, two)),
        ("low / 2 + high / 2", terms.arithmetic(Add, mode, half_low, half_high)),
    ];

    for (least, greatest) in [(0.0, f32::MAX), (1.0, 2.0)] {
        println!("for {least:e} <= low <= high <= {greatest:e}:");
        let [least, greatest] = [least, greatest].map(|end| terms.float(Float::from_f32(end)));
        let ordered =
            [(least, low), (low, high), (high, greatest)].map(|(a, b)| terms.less_equal(a, b));
        for (text, midpoint) in midpoints {
            let sides = [terms.less(midpoint, low), terms.less(high, midpoint)];
            let assertions = [terms.and(&ordered), terms.or(&sides)];
            match Solver::default().check(&terms, &assertions, &Limits::steps(500_000_000)) {
                Answer::Sat(model) => {
                    let [low, high] = [low, high].map(|variable| {
                        model.get(variable).and_then(|value| value.float()).expect("a float")
                    });
                    println!("  {text} strays for low = {low}, high = {high}");
                }
                Answer::Unsat => println!("  {text} always stays between them"),
                Answer::Unknown(reason) => println!("  {text} is undecided: {reason}"),
            }
        }
    }
}
