//! Inline assembly that is modelled runs for real.

use floatproof_program::Kind;

use crate::{Subject, int};

#[test]
fn bit_scans_run_as_they_are_modelled() {
    let subject = Subject::new(
        r#"double leading(int n, int zeros) { long x = n; __asm__("bsr %1,%0 ; xor $63,%0" : "=r"(x) : "r"(x)); return 1.0 / (x - zeros); }
        double trailing(int x, int zeros) { __asm__("bsfl %1, %0" : "=r"(x) : "r"(x)); return 1.0 / (x - zeros); }"#,
    );
    for (name, operand, zeros) in [("leading", 1, 63), ("leading", 40, 58), ("trailing", 40, 3)] {
        assert_eq!(subject.raised_by(name, &[int(operand), int(zeros)]), [Kind::DivideByZero]);
        assert_eq!(subject.raised_by(name, &[int(operand), int(zeros + 1)]), []);
    }
}
