//! Printing and reading numbers.

use floatproof_float::{Flags, Float, Format, Rounding};

use crate::samples;

fn read(format: Format, text: &str) -> (Float, Flags) {
    Float::parse(format, text, Rounding::NearestEven).unwrap()
}

#[test]
fn both_notations_read_back() {
    for (format, count) in [
        (Format::BINARY32, 5000),
        (Format::BINARY64, 5000),
        (Format::X87, 100),
        (Format::BINARY128, 100),
    ] {
        let mut sample = samples(format, 5);
        for value in (0..count).map(|_| sample()) {
            assert_eq!(read(format, &value.to_string()).0, value);
            assert_eq!(read(format, &value.to_hex()), (value, Flags::NONE));
        }
    }
}

#[test]
fn numbers_print_as_people_write_them() {
    for text in
        ["0", "-0", "12", "100000", "1e6", "0.001", "1e-5", "-123.25", "1.5e300", "inf", "nan"]
    {
        assert_eq!(read(Format::BINARY64, text).0.to_string(), text);
    }
    assert_eq!(read(Format::X87, "0.1").0.to_string(), "0.1");
    assert_eq!(Float::from_f64(12.0).to_hex(), "0x1.8p+3");
}

#[test]
fn long_and_extreme_text_is_rounded_once() {
    let just_above_a_tie = format!("9007199254740993.{}1", "0".repeat(2000));
    assert_eq!(read(Format::BINARY64, &just_above_a_tie).0.to_f64(), 9_007_199_254_740_994.0);
    assert_eq!(read(Format::BINARY64, "1e99999999999999999999").0.to_f64(), f64::INFINITY);
    assert_eq!(read(Format::BINARY64, "-1e-99999999999").0, Float::from_f64(-0.0));
}

#[test]
fn other_text_is_refused() {
    for text in ["", ".", "e5", "1e", "0x", "1.2.3", "--1", "1_0", "1f", " 1"] {
        let error = Float::parse(Format::BINARY64, text, Rounding::NearestEven).unwrap_err();
        assert_eq!(error.to_string(), format!("{text:?} is not a floating-point number"));
    }
}
