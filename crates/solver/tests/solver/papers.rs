//! The examples of Botella, Gotlieb and Michel (2004) and of Bagnara, Carlier, Gori and Gotlieb (2013),
//! with their true answers in binary32.

use floatproof_float::BinaryOp::{self, Add, Div, Mul, Sub};
use floatproof_float::{Float, Format, Rounding};
use floatproof_solver::{Answer, Engine, Limits, Options, Order, Solver, Sort, Term, Terms, Value};

#[derive(Default)]
struct Path {
    terms: Terms,
    assertions: Vec<Term>,
}

impl Path {
    fn input(&mut self) -> Term {
        self.terms.variable("x", Sort::Float(Format::BINARY32))
    }

    fn number(&mut self, value: f32) -> Term {
        self.terms.float(Float::from_f32(value))
    }

    fn apply(&mut self, a: Term, op: BinaryOp, b: Term) -> Term {
        let mode = self.terms.rounding(Rounding::NearestEven);
        self.terms.arithmetic(op, mode, a, b)
    }

    fn with(&mut self, a: Term, op: BinaryOp, b: f32) -> Term {
        let b = self.number(b);
        self.apply(a, op, b)
    }

    fn assume(&mut self, a: Term, relation: fn(&mut Terms, Term, Term) -> Term, b: f32) {
        let b = self.number(b);
        self.assertions.push(relation(&mut self.terms, a, b));
    }

    fn between(&mut self, a: Term, low: f32, high: f32) {
        self.assume(a, |terms, a, b| terms.less_equal(b, a), low);
        self.assume(a, Terms::less_equal, high);
    }

    fn check(&self, options: Options) -> Answer {
        Solver::new(options).check(&self.terms, &self.assertions, &Limits::steps(4_000_000_000))
    }

    /// The bounds after propagation alone.
    fn bounds(&self, term: Term) -> Option<(f32, f32)> {
        let ranges = Solver::default().ranges(&self.terms, &self.assertions, &[term])?;
        ranges[0].bounds().map(|(low, high)| (single(low), single(high)))
    }

    /// The encoding of the variable's one solution, by the labelling of Botella and others.
    fn only_solution(&mut self, variable: Term) -> u32 {
        let labelling =
            |order| Options { engines: vec![Engine::Labelling], order, ..Options::default() };
        let Answer::Sat(model) = self.check(labelling(Order::Static)) else {
            panic!("no solution")
        };
        let value = single(model.get(variable).unwrap());
        self.assume(variable, Terms::distinct, value);
        assert_eq!(self.check(labelling(Order::Dynamic)), Answer::Unsat);
        value.to_bits()
    }

    /// `b·b − 4·(a·c)` for a = 1.22 and b = 3.34.
    fn discriminant(&mut self, c: Term) -> Term {
        let (a, b) = (self.input(), self.input());
        self.assume(a, Terms::float_equal, 1.22);
        self.assume(b, Terms::float_equal, 3.34);
        let (square, product) = (self.apply(b, Mul, b), self.apply(a, Mul, c));
        let product = self.with(product, Mul, 4.0);
        self.apply(square, Sub, product)
    }
}

fn single(value: Value) -> f32 {
    value.float().unwrap().to_f32()
}

fn greater(terms: &mut Terms, a: Term, b: Term) -> Term {
    terms.less(b, a)
}

fn not_greater(terms: &mut Terms, a: Term, b: Term) -> Term {
    let holds = greater(terms, a, b);
    terms.not(holds)
}

fn power(exponent: i32) -> f32 {
    2f64.powi(exponent) as f32
}

#[test]
fn g1_absorbs_its_first_term() {
    let mut path = Path::default();
    let (x, small) = (path.input(), path.number(2e-30));
    let sum = path.with(small, Add, 1e30);
    let difference = path.with(sum, Sub, 1e30);
    let result = path.with(difference, Sub, 1e-30);
    path.assertions.push(path.terms.float_equal(x, result));
    assert_eq!(path.only_solution(x), 0x8DA2_4260);
}

#[test]
fn g2_has_one_discriminant() {
    let mut path = Path::default();
    let (c, delta) = (path.input(), path.input());
    path.assume(c, Terms::float_equal, 2.28);
    let discriminant = path.discriminant(c);
    path.assertions.push(path.terms.float_equal(delta, discriminant));
    assert_eq!(path.only_solution(delta), 0x3CEF_3400);
}

#[test]
fn g2_differs_when_fused() {
    let mut path = Path::default();
    let (b, delta, a) = (path.input(), path.input(), path.number(1.22));
    path.assume(b, Terms::float_equal, 3.34);
    let product = path.with(a, Mul, 2.28);
    let (product, mode) =
        (path.with(product, Mul, -4.0), path.terms.rounding(Rounding::NearestEven));
    let fused = path.terms.fma(mode, b, b, product);
    path.assertions.push(path.terms.float_equal(delta, fused));
    assert_eq!(path.only_solution(delta), 0x3CEF_33A6);
}

#[test]
fn g2_vanishes_for_one_coefficient() {
    let mut path = Path::default();
    let c = path.input();
    let discriminant = path.discriminant(c);
    path.assume(discriminant, Terms::float_equal, 0.0);
    assert_eq!(path.only_solution(c), 0x4012_4D8E);
}

#[test]
fn foo_is_infeasible_by_propagation() {
    let mut path = Path::default();
    let x = path.input();
    let sum = path.with(x, Add, 1e12);
    path.assume(sum, greater, 1e12);
    assert_eq!(path.bounds(x), Some((32768.0, f32::INFINITY)));
    path.assume(x, Terms::less, 10000.0);
    assert_eq!(path.bounds(x), None);
    assert_eq!(path.check(Options::default()), Answer::Unsat);
}

#[test]
fn foo_modified_has_an_exact_range() {
    let mut path = Path::default();
    let x = path.input();
    let sum = path.with(x, Add, 1e12);
    path.assume(x, greater, 0.0);
    path.assume(sum, Terms::float_equal, 1e12);
    assert_eq!(path.bounds(x), Some((f32::from_bits(1), f32::from_bits(0x46FF_FFFF))));
    assert!(matches!(path.check(Options::default()), Answer::Sat(_)));
}

#[test]
fn h_is_infeasible_by_propagation() {
    let mut path = Path::default();
    let (a, b, hundred) = (path.input(), path.input(), path.number(100.0));
    let product = path.apply(a, Mul, b);
    let x1 = path.with(product, Add, 2.0);
    let x2 = path.apply(hundred, Sub, x1);
    let x3 = path.with(x2, Sub, 50.0);
    path.assume(x1, greater, 100.0);
    assert!(path.bounds(x3).unwrap().1 <= -50.0);
    path.assume(x3, greater, 50.0);
    assert_eq!(path.bounds(x3), None);
}

/// `x op y` between two bounds.
fn operation(op: BinaryOp, low: f32, high: f32) -> (Path, Term, Term) {
    let mut path = Path::default();
    let (x, y) = (path.input(), path.input());
    let z = path.apply(x, op, y);
    path.between(z, low, high);
    (path, x, y)
}

#[test]
fn maximum_ulp_bounds_the_terms_of_a_sum() {
    let (mut path, x, y) = operation(Add, 1.0, 2.0);
    path.between(x, -power(50), power(50));
    path.between(y, -power(30), power(30));
    for term in [x, y] {
        assert_eq!(path.bounds(term), Some((-power(25).next_down(), power(25))));
    }
    for max_ulp in [true, false] {
        let mut solver = Solver::new(Options { max_ulp, ..Options::default() });
        let ranges = solver.ranges(&path.terms, &path.assertions, &[x]).unwrap();
        assert_eq!(ranges[0].contains(Value::Float(Float::from_f32(power(29)))), !max_ulp);
        assert_eq!(solver.statistics.max_ulp_prunings > 0, max_ulp);
    }
}

#[test]
fn subnormal_factors_count_in_a_product() {
    let (path, x, y) = operation(Mul, power(-50), power(-30));
    for term in [x, y] {
        assert_eq!(path.bounds(term), Some((-power(119), power(119))));
    }
}

#[test]
fn a_small_quotient_bounds_both_operands() {
    let (mut path, x, y) = operation(Div, -power(-110), -power(-121));
    assert_eq!(path.bounds(x), Some((-power(18).next_down(), power(18).next_down())));
    assert_eq!(path.bounds(y), Some((-f32::MAX, f32::MAX)));
    path.assume(y, greater, 0.0);
    assert_eq!(path.bounds(y), Some((power(-39), f32::MAX)));
}

/// A path through the bisection of x² − 2, with `T` for each turn that moves the left end and `E` for the others.
fn bisection(turns: &str, threshold: f32, exits: bool) -> (Path, [Term; 2]) {
    let mut path = Path::default();
    let inputs = [path.input(), path.input()];
    let [mut left, mut right] = inputs;
    for turn in turns.chars() {
        let (width, sum) = (path.apply(right, Sub, left), path.apply(right, Add, left));
        path.assume(width, greater, 0.0001);
        let middle = path.with(sum, Div, 2.0);
        let [at_left, at_middle] = [left, middle].map(|x| {
            let square = path.apply(x, Mul, x);
            path.with(square, Sub, 2.0)
        });
        let product = path.apply(at_left, Mul, at_middle);
        path.assume(product, if turn == 'T' { greater } else { not_greater }, threshold);
        *(if turn == 'T' { &mut left } else { &mut right }) = middle;
    }
    if exits {
        let width = path.apply(right, Sub, left);
        path.assume(width, not_greater, 0.0001);
    }
    (path, inputs)
}

/// The feasible paths of each length up to six.
fn feasible_paths(threshold: f32, exits: bool) -> Vec<Vec<String>> {
    let feasible =
        |turns: &String| match bisection(turns, threshold, exits).0.check(Options::default()) {
            Answer::Unknown(reason) => panic!("{turns}: {reason}"),
            answer => answer != Answer::Unsat,
        };
    let spell = |length: usize, number: u32| {
        (0..length).map(|turn| if number >> turn & 1 == 0 { 'T' } else { 'E' }).collect()
    };
    (1..=6)
        .map(|length| {
            (0..1 << length).map(|number| spell(length, number)).filter(feasible).collect()
        })
        .collect()
}

fn counts(paths: &[Vec<String>]) -> Vec<usize> {
    paths.iter().map(Vec::len).collect()
}

#[test]
fn dichotomic_exits_on_seven_paths() {
    let paths = feasible_paths(-1.0, true).concat();
    assert_eq!(paths, ["T", "E", "TT", "TTT", "TTTT", "TTTTT", "TTTTTT"]);
}

#[test]
fn dichotomic_has_94_prefixes() {
    let paths = feasible_paths(-1.0, false);
    assert_eq!(counts(&paths), [2, 4, 8, 16, 26, 38]);
    let infeasible = "EETEE EETTE ETEEE ETETE TEEEE TEETE EETTTE ETETTE ETTEEE ETTETE TEEETE";
    for path in paths.concat() {
        assert!(!infeasible.split(' ').any(|pattern| path.contains(pattern)), "{path}");
    }
}

#[test]
fn dichotomic_as_a_root_finder_takes_every_path() {
    for exits in [false, true] {
        assert_eq!(counts(&feasible_paths(0.0, exits)), [2, 4, 8, 16, 32, 64]);
    }
}

#[test]
fn dichotomic_takes_the_known_paths_from_known_inputs() {
    // The turns spell the result in binary: 1.99993896 as printed, and 1.41424561 for the root finder.
    for (turns, threshold, ends, exits) in [
        ("TTTTTTTTTTTTTT", -1.0, [1.0, 2.0], true),
        ("ETTETETEEEEETE", 0.0, [1.0, 2.0], true),
        ("TTTTTTTTTTTTTTTTTTTT", -1.0, [2048.0, 2048f32.next_up()], false),
        ("TTTTTTTTTTTTTTTTTTTT", 0.0, [2048.0, 2048f32.next_up()], false),
    ] {
        let (mut path, inputs) = bisection(turns, threshold, exits);
        inputs.into_iter().zip(ends).for_each(|(input, end)| path.assume(input, Terms::equal, end));
        assert!(matches!(path.check(Options::default()), Answer::Sat(_)), "{turns}");
    }
}
