//! The files in `examples/` do what their comments say.

use crate::sandbox::{NONE, Sandbox, assert_has, unproved};

#[test]
fn the_angle_fails_on_ordinary_input_and_its_repair_is_proved() {
    let sandbox = Sandbox::with_example("angle.c");
    let report = sandbox.report("angle.c");
    assert_eq!(unproved(&report), ["24 invalid raises"]);
    let finding = report.findings()[0].1;
    assert!(finding.ordinary && finding.escapes, "{finding:?}");
    assert_has(&finding.message, "1.0000001) is NaN");
    assert_eq!(sandbox.run("check angle.c --require-proof -- -DREPAIRED").status, 0);
}

#[test]
fn in_sterbenzs_average_only_the_three_halvings_underflow() {
    let sandbox = Sandbox::with_example("average.c");
    let report = sandbox.report("average.c --kinds default,underflow");
    let expected = ["7 underflow raises", "12 underflow raises", "18 underflow raises"];
    assert_eq!(unproved(&report), expected);
    assert!(report.findings().iter().all(|(check, _)| check.operation == "/"));
}

#[test]
fn with_infinite_inputs_the_average_has_four_invalid_operations() {
    let report = Sandbox::with_example("average.c").report("average.c --non-finite");
    let lines = [6, 7, 12, 17];
    assert_eq!(unproved(&report), lines.map(|line| format!("{line} invalid raises")));
}

#[test]
fn the_camera_is_safe_but_for_some_definitions_of_its_macro() {
    let sandbox = Sandbox::with_example("camera.c");
    assert_eq!(unproved(&sandbox.report("camera.c")), NONE);
    let ran = sandbox.run("check camera.c --symbolic-macro PAN_NEUTRAL:float");
    assert_has(&ran.output, "PAN_NEUTRAL = 90");
}

#[test]
fn the_collision_task_overflows_when_barely_closing() {
    let report =
        Sandbox::with_example("collision.c").report("collision.c --function collision_task");
    assert!(unproved(&report).contains(&"53 overflow raises".into()), "{:?}", unproved(&report));
}
