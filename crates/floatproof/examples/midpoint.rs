//! Asks the solver whether two ways to write a midpoint stay between their finite operands.
//!
//! Run it with `cargo run --release --example midpoint`.

use std::time::Duration;

use floatproof::solver::{Answer, Float, Format, Options, Rounding, Terms};

fn main() {
    let mut terms = Terms::new();
    let [low, high] = ["low", "high"].map(|name| terms.float_variable(name, Format::BINARY32));
    let mode = terms.constant(Rounding::NearestEven);
    let two = terms.constant(Float::from(2.0f32));
    let sum = terms.add(mode, low, high);
    let [half_low, half_high] = [low, high].map(|end| terms.div(mode, end, two));
    let midpoints = [
        ("(low + high) / 2", terms.div(mode, sum, two)),
        ("low / 2 + high / 2", terms.add(mode, half_low, half_high)),
    ];
    let mut options = Options::default();
    options.time = Some(Duration::from_secs(10));

    for (least, greatest) in [(0.0, f32::MAX), (1.0, 2.0)] {
        println!("for {least:e} <= low <= high <= {greatest:e}:");
        let [least, greatest] = [least, greatest].map(|end| terms.constant(Float::from(end)));
        let ordered =
            [(least, low), (low, high), (high, greatest)].map(|(a, b)| terms.less_equal(a, b));
        for (text, midpoint) in midpoints {
            let sides = [terms.less(midpoint, low), terms.less(high, midpoint)];
            let assertions = [terms.and(&ordered), terms.or(&sides)];
            match terms.check(&assertions, &options) {
                Answer::Sat(model) => {
                    let [low, high] = [low, high].map(|variable| terms.value(variable, &model));
                    println!("  {text} strays for low = {low}, high = {high}");
                }
                Answer::Unsat => println!("  {text} always stays between them"),
                Answer::Unknown(reason) => println!("  {text} is undecided: {reason}"),
            }
        }
    }
}
