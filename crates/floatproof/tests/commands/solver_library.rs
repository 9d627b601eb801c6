//! `floatproof::solver`: each builder means what its name says.

use floatproof::solver::Rounding::{NearestEven, TowardZero};
use floatproof::solver::{
    Answer, Bits, Float, Format, Options, Reason, Term, Terms, Value, run_script,
};

fn value<T: Value>(terms: &Terms, term: Term<T>) -> T {
    let Answer::Sat(model) = terms.check(&[], &Options::default()) else { panic!("no model") };
    terms.value(term, &model)
}

#[test]
fn float_operations() {
    let mut t = Terms::new();
    let (m, [a, b]) =
        (t.constant(NearestEven), [-7.5, 4.0].map(|x: f64| t.constant(Float::from(x))));
    let arithmetic =
        [t.add(m, a, b), t.sub(m, a, b), t.mul(m, a, b), t.div(m, a, b), t.fma(m, a, b, b)];
    assert_eq!(
        arithmetic.map(|term| value(&t, term).to_f64()),
        [-3.5, -11.5, -30.0, -1.875, -26.0]
    );
    let others = [
        t.neg(b),
        t.abs(a),
        t.sqrt(m, b),
        t.remainder(a, b),
        t.round_to_integral(m, a),
        t.min(a, b),
        t.max(a, b),
    ];
    assert_eq!(others.map(|term| value(&t, term).to_f64()), [-4.0, 7.5, 2.0, 0.5, -8.0, -7.5, 4.0]);
    let comparisons = [t.less(a, b), t.less(a, a), t.less_equal(a, a), t.float_equal(a, b)];
    assert_eq!(comparisons.map(|term| value(&t, term)), [true, false, true, false]);
}

#[test]
fn classes() {
    let mut t = Terms::new();
    let tests =
        [Terms::is_nan, Terms::is_infinite, Terms::is_zero, Terms::is_normal, Terms::is_subnormal];
    for (class, text) in ["nan", "-inf", "0", "0x1p-14", "1e-7"].into_iter().enumerate() {
        let x = t.constant(Float::parse(Format::BINARY16, text).unwrap());
        let (members, signs) =
            (tests.map(|test| test(&mut t, x)), [t.is_negative(x), t.is_positive(x)]);
        assert_eq!(
            members.map(|term| value(&t, term)),
            std::array::from_fn(|index| index == class)
        );
        assert_eq!(signs.map(|term| value(&t, term)), [class == 1, class > 1]);
    }
}

#[test]
fn bit_vector_operations() {
    let mut t = Terms::new();
    let [a, b] = [-19i8, 3].map(|x| t.constant(Bits::new(8, x as u128)));
    let wrapping = [
        t.bits_add(a, b),
        t.bits_sub(a, b),
        t.bits_mul(a, b),
        t.bits_and(a, b),
        t.bits_or(a, b),
        t.bits_xor(a, b),
        t.bits_not(a),
    ];
    assert_eq!(wrapping.map(|term| value(&t, term).to_signed()), [-16, -22, -57, 1, -17, -18, 18]);
    let signed = [
        t.signed_div(a, b),
        t.signed_rem(a, b),
        t.signed_shift_right(a, b),
        t.signed_resize(a, 16),
    ];
    assert_eq!(signed.map(|term| value(&t, term).to_signed()), [-6, -1, -3, -19]);
    let unsigned = [
        t.unsigned_div(a, b),
        t.unsigned_rem(a, b),
        t.unsigned_shift_right(a, b),
        t.unsigned_resize(a, 16),
        t.shift_left(a, b),
        t.concat(b, a),
        t.extract(a, 7, 4),
    ];
    assert_eq!(unsigned.map(|term| value(&t, term).to_unsigned()), [79, 0, 29, 237, 104, 1005, 14]);
    let comparisons = [t.signed_less(a, b), t.unsigned_less(a, b)];
    assert_eq!(comparisons.map(|term| value(&t, term)), [true, false]);
}

#[test]
fn conversions() {
    let (mut t, single) = (Terms::new(), Format::BINARY32);
    let (m, x, n) =
        (t.constant(TowardZero), t.constant(Float::from(-2.5f64)), t.constant(Bits::new(8, 200)));
    let narrowed = t.convert(m, x, single);
    let encoding = t.float_to_bits(narrowed);
    let floats = [
        t.bits_to_float(encoding, single),
        t.signed_to_float(m, n, single),
        t.unsigned_to_float(m, n, single),
    ];
    assert_eq!(floats.map(|term| value(&t, term)), [-2.5f32, -56.0, 200.0].map(Float::from));
    let integers = [t.float_to_signed(m, x, n), t.float_to_unsigned(m, x, n)];
    assert_eq!(integers.map(|term| value(&t, term).to_unsigned()), [254, 200]);
}

#[test]
fn math_calls_and_limits() {
    let mut terms = Terms::new();
    let x = terms.float_variable("x", Format::BINARY64);
    for (name, operands) in [("sinf", &[x][..]), ("floor", &[x]), ("pow", &[x]), ("sin", &[])] {
        assert_eq!(terms.math(name, operands), None, "{name}");
    }
    let (sine, one) = (terms.math("sin", &[x]).unwrap(), terms.constant(Float::from(1.0)));
    let (above, below) = (terms.less(one, sine), terms.less(sine, one));
    assert_eq!(terms.check(&[above], &Options::default()), Answer::Unsat);
    let mut options = Options::default();
    options.steps = Some(1);
    assert_eq!(terms.check(&[below], &options), Answer::Unknown(Reason::Steps));
}

#[test]
fn a_query_reads_back_as_a_script() {
    let mut terms = Terms::new();
    let [x, y] = [(); 2].map(|()| terms.float_variable("the | same name", Format::BINARY32));
    let assertions = [terms.less(x, y), terms.less(y, x)];
    for (count, expected) in [(1, "sat\n"), (2, "unsat\n")] {
        let (script, mut responses) = (terms.to_smtlib(&assertions[..count]), Vec::new());
        run_script(script.as_bytes(), &mut responses, std::io::sink(), &Options::default())
            .unwrap();
        assert_eq!(responses, expected.as_bytes());
    }
}

#[test]
#[should_panic(expected = "the term belongs to another store")]
fn a_term_of_another_store_is_refused() {
    let (mut first, mut second) = (Terms::new(), Terms::new());
    let (foreign, _) = (first.bool_variable("p"), second.bool_variable("q"));
    second.not(foreign);
}
