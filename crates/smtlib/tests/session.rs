//! Scripts in, responses out.

use std::time::Duration;

use floatproof_smtlib::{Settings, run};

const X: &str = "(declare-const x Float32)";

/// The responses, and the warnings.
fn run_with(script: impl AsRef<[u8]>, settings: Settings) -> (String, String) {
    let (mut output, mut warnings) = (Vec::new(), Vec::new());
    run(script.as_ref(), &mut output, &mut warnings, settings).unwrap();
    (String::from_utf8(output).unwrap(), String::from_utf8(warnings).unwrap())
}

fn responses(script: impl AsRef<[u8]>) -> String {
    run_with(script, Settings::default()).0
}

fn value_of(term: &str) -> String {
    let text = responses(format!("(check-sat)(get-value ({term}))"));
    let value =
        text.strip_prefix(&format!("sat\n(({term} ")).and_then(|rest| rest.strip_suffix("))\n"));
    value.unwrap_or(&text).to_owned()
}

#[test]
fn a_model_lists_every_declared_constant() {
    let script = "(declare-const |a b| Float16) (declare-fun m () RoundingMode) (declare-const unused Bool)
        (assert (fp.eq |a b| ((_ to_fp 5 11) RNE (- 1.5)))) (assert (= m RTZ)) (check-sat) (get-model)";
    let model = "sat
(
  (define-fun |a b| () (_ FloatingPoint 5 11) (fp #b1 #b01111 #b1000000000))
  (define-fun m () RoundingMode RTZ)
  (define-fun unused () Bool false)
)
";
    assert_eq!(responses(script), model);
}

#[test]
fn terms_have_the_standard_values() {
    for (term, value) in [
        ("((_ to_fp 3 3) RTP (/ 1 3))", "(fp #b0 #b001 #b10)"),
        ("((_ to_fp 3 3) RTN (/ 1 3))", "(fp #b0 #b001 #b01)"),
        ("((_ to_fp 3 3) RNE (- 0.0))", "(fp #b0 #b000 #b00)"),
        ("((_ to_fp 3 3) RNE (- 0.001))", "(fp #b1 #b000 #b00)"),
        ("((_ to_fp 3 3) RNE #b1111)", "(fp #b1 #b011 #b00)"),
        ("((_ to_fp_unsigned 3 3) RNE #b1111)", "(fp #b0 #b111 #b00)"),
        ("((_ fp.to_sbv 4) RNA (fp #b1 #b100 #b01))", "#b1101"),
        ("(fp.rem (fp #b0 #b100 #b10) (fp #b0 #b100 #b00))", "(fp #b1 #b011 #b00)"),
        ("(fp.max (_ NaN 3 3) (_ -oo 3 3))", "(fp #b1 #b111 #b00)"),
        ("(fp.sqrt RNE (_ -oo 3 3))", "(_ NaN 3 3)"),
        ("(= (_ +zero 3 3) (_ -zero 3 3))", "false"),
        ("(bvsmod #b1001 #b0011)", "#b0010"),
        ("(bvsrem #b1001 #b0011)", "#b1111"),
        ("(bvsdiv #b1001 #b0000)", "#b0001"),
        ("((_ rotate_left 5) #b1001)", "#b0011"),
        ("((_ repeat 2) #b01)", "#b0101"),
        ("(_ bv19 4)", "#b0011"),
        ("(=> false false false)", "true"),
        ("(implies true false)", "false"),
        ("(iff false false)", "true"),
        ("(distinct #b0 #b1 #b0)", "false"),
        ("(let ((a true) (b false)) (let ((a b) (b a)) (and b (not a))))", "true"),
    ] {
        assert_eq!(value_of(term), value, "{term}");
    }
}

#[test]
fn unspecified_results_are_free_but_functional() {
    let check = |assertion: &str| {
        responses(format!("{X} (declare-const y Float32) (assert {assertion}) (check-sat)"))
    };
    let least = "(fp.min (_ +zero 8 24) (_ -zero 8 24))";
    assert_eq!(check(&format!("(fp.isNegative {least})")), "sat\n");
    assert_eq!(check(&format!("(fp.isPositive {least})")), "sat\n");
    assert_eq!(check("(and (fp.isNaN x) (= ((_ fp.to_ubv 8) RTZ x) #x2a))"), "sat\n");
    assert_eq!(
        check("(and (= x y) (distinct ((_ fp.to_ubv 8) RTZ x) ((_ fp.to_ubv 8) RTZ y)))"),
        "unsat\n"
    );
}

#[test]
fn conversions_out_of_range_agree_when_their_operands_only_happen_to() {
    let script = |rest: &str| {
        responses(format!(
            "{X} (declare-const y Float32) (define-fun f ((a Float32)) (_ BitVec 8) ((_ fp.to_ubv 8) RTZ a))
            (assert (fp.lt x (_ -zero 8 24))) (assert (fp.leq x y x)) (assert (fp.isInfinite x))
            (assert (= (f x) #x2a)) {rest}"
        ))
    };
    assert_eq!(script("(assert (bvugt (f y) #x2a)) (check-sat)"), "unsat\n");
    let values = "sat\n(((f y) #b00101010) ((f (fp.abs y)) #b00000000))\n";
    for reached in ["", "(assert (bvugt (f y) #x01))"] {
        assert_eq!(
            script(&format!("{reached} (check-sat) (get-value ((f y) (f (fp.abs y))))")),
            values
        );
    }
}

#[test]
fn the_work_on_conversions_grows_linearly() {
    let steps = |count: u32| {
        let one = |n| {
            format!(
                "(declare-const x{n} Float64) (assert (= ((_ fp.to_sbv 32) RTZ x{n}) (_ bv{n} 32))) (assert (fp.lt (fp.abs x{n}) ((_ to_fp 11 53) RNE 9999)))"
            )
        };
        let (script, mut output) =
            ((0..count).map(one).collect::<String>() + "(check-sat)", Vec::new());
        let summary =
            run(script.as_bytes(), &mut output, std::io::sink(), Settings::default()).unwrap();
        assert_eq!(output, b"sat\n");
        summary.statistics.steps
    };
    assert!(steps(1000) < 15 * steps(100));
}

#[test]
fn pop_takes_back_assertions_and_names() {
    let script = format!(
        "{X} (assert (fp.isNaN x)) (push 2) (declare-const y Bool) (assert (fp.isZero x)) (check-sat)
(pop 1) (check-sat) (assert y)
(pop 2) (reset-assertions) (declare-const x Bool) (assert x) (check-sat)"
    );
    let expected = r#"unsat
sat
(error "line 2 column 29: unknown symbol y")
(error "line 3 column 1: cannot pop 2 of 1 levels")
sat
"#;
    assert_eq!(responses(script), expected);
}

#[test]
fn assumptions_last_for_one_check() {
    let script = "(declare-const p Bool) (assert p) (check-sat-assuming ((not p))) (get-unsat-assumptions) (check-sat)";
    assert_eq!(responses(script), "unsat\n((not p))\nsat\n");
}

#[test]
fn the_core_is_the_named_assertions_in_force() {
    let script =
        "(declare-const p Bool) (assert (! p :named a)) (push 1) (assert (! p :named b)) (pop 1)
        (assert (! (not (! p :named inner)) :named c)) (check-sat) (get-unsat-core)";
    assert_eq!(responses(script), "unsat\n(a c)\n");
}

#[test]
fn a_function_sees_its_own_names_and_not_its_callers() {
    let script = "(define-sort Same (T) T) (define-sort Flag () (Same Bool)) (define-fun g () Flag true)
        (define-fun f ((a Flag)) Flag (and a g)) (assert (let ((g false) (a false)) (f true))) (check-sat)";
    assert_eq!(responses(script), "sat\n");
}

#[test]
fn success_is_printed_only_on_request() {
    let script = "(set-logic QF_FPLRA) (set-option :print-success true) (push 1) (set-option :frob 1) (exit) (check-sat)";
    assert_eq!(responses(script), "success\nsuccess\nunsupported\nsuccess\n");
}

#[test]
fn errors_name_their_cause_and_place() {
    for (command, message) in [
        ("(assert (fp.lt x y))", "column 18: unknown symbol y"),
        (
            "(assert x)",
            "column 9: expected a term of sort Bool, found one of sort (_ FloatingPoint 8 24)",
        ),
        (
            "(assert (fp.lt x true))",
            "column 10: fp.lt cannot be applied to ((_ FloatingPoint 8 24) Bool)",
        ),
        (
            "(assert (= #b1 ((_ extract 4 0) #x1)))",
            "column 17: (_ extract 4 0) cannot be applied to ((_ BitVec 4))",
        ),
        ("(declare-const x Bool)", "column 16: x is already declared"),
        ("(declare-const y Float)", "column 18: unknown sort Float"),
        ("(declare-const y (_ BitVec 0))", "column 18: a bit-vector needs at least one bit"),
        ("(assert (= #b12 #b1))", "column 12: #b12 is not a number"),
        ("(assert (let ((a x) (a x)) true))", "column 22: a is bound twice"),
        ("(push -1)", "column 7: expected a numeral below 2^32, found -1"),
        ("(check-sat x)", "column 1: wrong number of arguments for check-sat"),
        ("(|say \"hi\"|)", "column 1: unknown command |say \"\"hi\"\"|"),
        ("  (assert (not true)", "column 3: this parenthesis is never closed"),
        ("(assert |é|é |x)", "column 14: this | is never closed"),
        (")", "column 1: this parenthesis closes nothing"),
    ] {
        assert_eq!(responses(format!("{X}\n{command}")), format!("(error \"line 2 {message}\")\n"));
    }
}

#[test]
fn a_file_ends_at_its_first_error() {
    let settings = Settings { stop_at_error: true, ..Settings::default() };
    let (output, _) = run_with("(assert nothing) (check-sat)", settings);
    assert_eq!(output, "(error \"line 1 column 9: unknown symbol nothing\")\n");
}

#[test]
fn a_model_is_gone_once_the_assertions_change() {
    let output = responses(format!("{X} (check-sat) (assert false) (get-value (x))"));
    assert!(output.starts_with("sat\n(error \"line 1 column 54: there is no model"), "{output}");
}

#[test]
fn what_is_unsupported_is_named_and_gives_unknown() {
    for (commands, what) in [
        ("(assert (< (fp.to_real x) 1.0))", "fp.to_real"),
        ("(assert (forall ((y Bool)) y))", "forall"),
        ("(declare-const r Real) (assert (= x ((_ to_fp 8 24) RNE r)))", "the Real variable r"),
        ("(declare-fun f (Bool) Bool) (assert (f true))", "the uninterpreted function f"),
        ("(declare-const a (Array Bool Bool)) (assert (select a true))", "the sort Array"),
        ("(declare-const w (_ BitVec 129)) (assert (= w w))", "129 bits (the limit is 128)"),
        ("(assert (fp.isNaN (_ NaN 11 118)))", "(_ FloatingPoint 11 118) (the limits are"),
    ] {
        let script = format!("{X} (push 1) {commands} (check-sat) (pop 1) (check-sat)");
        let (output, warnings) = run_with(script, Settings::default());
        assert_eq!(output, "unknown\nsat\n", "{commands}");
        assert!(
            warnings.starts_with("warning: line 1 column") && warnings.contains(what),
            "{warnings}"
        );
    }
}

#[test]
fn the_widest_sorts_are_solved() {
    let script = "(declare-const w (_ BitVec 128)) (define-fun q () Float128 ((_ to_fp 15 113) w))
        (assert (fp.eq (fp.add RNE q q) ((_ to_fp 15 113) RNE 3))) (check-sat) (get-value (((_ extract 127 108) w)))";
    assert_eq!(responses(script), "sat\n((((_ extract 127 108) w) #b00111111111111111000))\n");
}

#[test]
fn a_step_limit_gives_unknown_with_its_reason() {
    let script =
        format!("{X} (assert (fp.lt (fp.mul RNE x x) x)) (check-sat) (get-info :reason-unknown)");
    let (output, _) = run_with(script, Settings { steps: Some(1), ..Settings::default() });
    assert_eq!(output, "unknown\n(:reason-unknown resourceout)\n");
}

#[test]
fn ranges_follow_the_answer_as_comments() {
    let script = format!(
        "{X} (define-fun big () Float32 ((_ to_fp 8 24) RNE 1000000000000))
        (assert (fp.gt x (_ +zero 8 24))) (assert (fp.eq (fp.add RNE x big) big)) (check-sat)"
    );
    let (output, _) = run_with(script, Settings { ranges: true, ..Settings::default() });
    assert_eq!(output, "sat\n; x: [1e-45, 32767.998]\n");
}

#[test]
fn deep_nesting_stays_off_the_stack() {
    let depth = 50_000;
    for (open, core, close) in [
        ("(not ", "(fp.isZero x)", ")"),
        ("(and (fp.isNormal x) ", "true", ")"),
        ("(ite (fp.isNaN x) false ", "(fp.isZero x)", ")"),
        ("(let ((x (fp.add RNE x x))) ", "(fp.isZero x)", ")"),
    ] {
        let script =
            format!("{X} (assert {}{core}{}) (check-sat)", open.repeat(depth), close.repeat(depth));
        assert_eq!(responses(script), "sat\n", "{open}");
    }
    let output = responses(format!("(assert {}{})", "(".repeat(depth), ")".repeat(depth)));
    assert_eq!(
        output,
        format!("(error \"line 1 column 9: expected a term, found {}...\")\n", "(".repeat(60))
    );
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let script = "; café\n(declare-const |é| Bool) (declare-const |è| Bool)\n(assert (xor |é| |è|)) (check-sat)\n  )";
    let utf16 = format!("\u{feff}{script}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let others =
        [script.replace('\n', "\r\n"), script.replace('\n', "\r"), format!("\u{feff}{script}")];
    for bytes in [script.into(), utf16].into_iter().chain(others.map(String::into_bytes)) {
        assert_eq!(
            responses(bytes),
            "sat\n(error \"line 4 column 3: this parenthesis closes nothing\")\n"
        );
    }
}

#[test]
fn latin1_is_fine_in_remarks_but_refused_in_names() {
    let remarks =
        b"; caf\xe9\n(set-info :source |Jos\xe9|) (set-info :author \"Jos\xe9\") (check-sat)";
    assert_eq!(responses(remarks), "sat\n");
    let names = b"(declare-const a Bool)\n(assert (let ((|\xe9| a)) (let ((|\xe8| (not a))) (and a |\xe9|))))";
    assert_eq!(
        responses(names),
        "(error \"line 2 column 16: this symbol is not UTF-8; save the script as UTF-8\")\n"
    );
}

#[test]
fn damaged_scripts_get_responses_and_no_panic() {
    let script = "(define-sort F () (_ FloatingPoint 3 5)) (declare-fun x () F) (declare-const b (_ BitVec 8))
        (define-fun f ((a F) (m RoundingMode)) F (fp.fma m a a ((_ to_fp 3 5) m (/ 1.5 (- 2)))))
        (push 1) (assert (! (let ((y (f x RTZ))) (fp.lt y ((_ to_fp 3 5) b) (as x F))) :named n))
        (assert (= ((_ zero_extend 4) ((_ extract 3 0) b)) ((_ fp.to_sbv 8) RNE (fp #b0 #b100 #xf))))
        (check-sat-assuming (n)) (get-value (x)) (get-info :name) (pop 1) (check-sat)";
    let spaced = script.replace('(', " ( ").replace(')', " ) ");
    let tokens: Vec<&str> = spaced.split_whitespace().collect();
    assert!(responses(script).ends_with("(:name \"floatproof\")\nsat\n"));
    for position in 0..tokens.len() {
        for replacement in ["", "()", "0", "4294967295", "x", "b", "1.5", "_", "\"", "(_ x)"] {
            let mut damaged = tokens.clone();
            damaged[position] = replacement;
            let settings = Settings { steps: Some(20_000), ..Settings::default() };
            assert_ne!(run_with(damaged.join(" "), settings).0, "");
        }
    }
}

#[test]
fn a_command_beyond_a_limit_is_refused() {
    let squares = "(let ((a (* a a))) ".repeat(30);
    let doubling = |level: usize| {
        format!("(define-fun f{} ((a Real)) Real (f{level} (f{level} a)))", level + 1)
    };
    let doublings: String = (0..40).map(doubling).collect();
    for (command, message) in [
        ("(".repeat(500_001) + ")(check-sat)", "at most 500000 levels of parentheses"),
        (format!("(assert (and {}))(check-sat)", "() ".repeat(4_000_001)), "at most 4000000 items"),
        (format!("(echo \"{}\")(check-sat)", "a".repeat(65 << 20)), "at most 67108864 bytes"),
        (format!("(define-const a Real {})", "9".repeat(40_001)), "at most 40000 digits"),
        (
            format!("(define-const a Real (let ((a 3)) {squares}a{}))", ")".repeat(30)),
            "at most 40000 digits",
        ),
        (format!("(assert (distinct {}))", "true ".repeat(1001)), "at most 1000 operands"),
        (
            format!(
                "(define-fun f0 ((a Real)) Real (+ a 1)) {doublings} (define-const b Real (f40 0))"
            ),
            "more than 8000000 parts",
        ),
    ] {
        let output = responses(command);
        assert!(output.ends_with(&format!("{message}\")\n")), "{output}");
    }
}

#[test]
fn a_message_is_one_short_line() {
    let output = responses(format!("(assert |\x1b\n{}|)", "a".repeat(1000)));
    assert_eq!(
        output,
        format!("(error \"line 1 column 9: unknown symbol |??{}...\")\n", "a".repeat(282))
    );
}

#[test]
fn a_failed_command_gives_no_names() {
    let script = "(assert (and (! true :named a) b)) (assert (! false :named a)) (check-sat) (get-unsat-core)";
    assert_eq!(responses(script), "(error \"line 1 column 32: unknown symbol b\")\nunsat\n(a)\n");
}

#[test]
fn after_a_failed_command_no_check_answers_for_another_formula() {
    for (commands, expected) in [
        ("(assert (and false y)) (check-sat) (assert false) (check-sat)", "unknown unsat"),
        ("(push) (assert y) (check-sat) (pop) (check-sat)", "unknown sat"),
        (
            "(define-const a Bool false) (define-const a Bool true) (assert a) (check-sat)",
            "unknown",
        ),
        ("(push) (assert false) (pop 2) (check-sat) (pop) (check-sat)", "unknown unknown"),
        ("(asert false) (check-sat) (reset-assertions) (check-sat)", "unknown sat"),
        ("(get-model) (check-sat-assuming (y)) (set-option :timeout y) (check-sat)", "sat"),
    ] {
        let (output, warnings) = run_with(commands, Settings::default());
        let answers: Vec<&str> = output.lines().filter(|it| !it.starts_with("(error")).collect();
        assert_eq!(answers.join(" "), expected, "{commands}");
        assert_eq!(warnings.contains("the command at line 1"), expected.contains("unknown"));
    }
}

#[test]
fn an_unused_variable_of_an_unsupported_sort_has_a_value() {
    let script = "(declare-const a (Array Bool (_ BitVec 2))) (declare-const n Int)
        (check-sat) (get-value (a true n)) (get-value ((select a true))) (get-model)";
    let array = "((as const (Array Bool (_ BitVec 2))) #b00)";
    let expected = format!(
        "sat\n((a {array}) (true true) (n 0))\nunsupported\n(
  (define-fun a () (Array Bool (_ BitVec 2)) {array})\n  (define-fun n () Int 0)\n)\n"
    );
    assert_eq!(
        run_with(script, Settings { stop_at_error: true, ..Settings::default() }).0,
        expected
    );
}

#[test]
fn a_variable_may_be_used_after_its_assertions_are_reset() {
    let script = "(declare-const p Bool) (declare-const q Bool) (assert (not p)) (reset-assertions)
        (assert p) (check-sat) (get-model)";
    assert_eq!(responses(script), "sat\n(\n  (define-fun p () Bool true)\n)\n");
}

#[test]
fn a_script_cannot_lift_the_time_limit() {
    let script = format!(
        "(set-option :timeout 0) {X} (assert (fp.lt (fp.mul RNE x x) x)) (check-sat) (get-info :reason-unknown)"
    );
    let (output, _) =
        run_with(script, Settings { time: Some(Duration::ZERO), ..Settings::default() });
    assert_eq!(output, "unknown\n(:reason-unknown timeout)\n");
}

#[test]
fn reset_restores_the_options() {
    let ask = "(get-option :random-seed) (get-option :timeout)";
    let script =
        format!("(set-option :random-seed 7) (set-option :timeout 90) {ask} (reset) {ask}");
    assert_eq!(responses(script), "7\n90\n0\n0\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_script_that_does_not_fit_in_memory_gives_unknown() {
    let long = format!("(assert (and {} |)| false))", "(not false) ".repeat(5000));
    for assertion in ["(assert false)", &long] {
        let script = format!("{assertion} (check-sat) (get-info :reason-unknown)");
        let settings = Settings { memory: 1.try_into().ok(), ..Settings::default() };
        let (output, warnings) = run_with(script, settings);
        assert_eq!(output, "unknown\n(:reason-unknown memout)\n");
        assert_eq!(
            warnings,
            "warning: line 1 column 1: the script does not fit in the memory limit\n"
        );
    }
}
