//! `floatproof solve` as a program: behind a real client on a pipe, and on files.

use assert_cmd::Command;
use easy_smt::{ContextBuilder, Response};

const PROGRAM: &str = env!("CARGO_BIN_EXE_floatproof");

/// The exit status, standard output and standard error for a file with this script.
fn solve(script: &str, options: &[&str]) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("query.smt2");
    std::fs::write(&file, script).unwrap();
    let output = Command::new(PROGRAM).arg("solve").args(options).arg(file).output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

#[test]
fn a_client_drives_it_over_a_pipe() -> std::io::Result<()> {
    let mut client = ContextBuilder::new().solver(PROGRAM).solver_args(["solve"]).build()?;
    client.set_logic("QF_BVFP")?;
    let bits = client.declare_const("bits", client.bit_vec_sort(client.numeral(32)))?;
    let x = client.declare_const("x", client.atom("Float32"))?;
    let cast = client.list(["_", "to_fp", "8", "24"].map(|word| client.atom(word)).to_vec());
    let square = client.list(vec![client.atom("fp.mul"), client.atom("RNE"), x, x]);
    let constant = |text| client.list(vec![cast, client.atom("RNE"), client.atom(text)]);
    let [two, nine] = ["2.0", "9.0"].map(|text| client.eq(square, constant(text)));
    client.assert(client.eq(x, client.list(vec![cast, bits])))?;
    client.assert(client.list(vec![client.atom("fp.isPositive"), x]))?;

    client.push()?;
    client.assert(two)?;
    assert_eq!(client.check()?, Response::Unsat);
    assert!(client.assert(x).is_err());
    client.pop()?;
    assert_eq!(client.check_assuming([nine])?, Response::Sat);
    let value = client.get_value(vec![bits])?[0].1;
    assert_eq!(client.get_u32(value), Some(3f32.to_bits()));
    client.exit()
}

#[test]
fn an_error_in_a_file_ends_it_with_status_2() {
    let (status, output, _) = solve("(check-sat)\n(assert y)\n(check-sat)", &[]);
    assert_eq!((status, &*output), (2, "sat\n(error \"line 2 column 9: unknown symbol y\")\n"));
}

#[test]
fn the_statistics_show_the_effect_of_a_switch() {
    let script = "(declare-const x Float32) (declare-const y Float32)
        (assert (fp.eq (fp.add RNE x y) ((_ to_fp 8 24) RNE 1))) (check-sat)";
    let prunings = |options: &[&str]| {
        let (_, output, statistics) = solve(script, &[options, &["--stats"]].concat());
        assert_eq!(output, "sat\n");
        let row = statistics.lines().find_map(|row| row.strip_prefix("propagate.max-ulp-prunings"));
        row.unwrap().trim().parse::<u64>().unwrap()
    };
    assert!(prunings(&["--order", "static"]) > 0);
    assert_eq!(prunings(&["--no-max-ulp", "--epsilon", "0"]), 0);
}

#[test]
fn bad_options_are_refused() {
    for options in
        [["--time", "0"], ["--time", "nan"], ["--epsilon", "2"], ["--jobs", "0"], ["--memory", "5"]]
    {
        let (status, _, message) = solve("(check-sat)", &options);
        assert!(status == 2 && message.contains(options[0]), "{message}");
    }
}
