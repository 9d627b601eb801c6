//! The assembly that may change the rounding mode or flushing.

/// Words by which assembly does so, on x86, Arm and RISC-V.
const SETTING_WORDS: &str = "ldmxcsr fldcw fldenv rstor finit fninit fpcr fpscr fcsr fsrm frm";

pub(crate) fn may_set_mode(assembly: &str) -> bool {
    let text = assembly.to_ascii_lowercase();
    SETTING_WORDS.split(' ').any(|word| text.contains(word))
}
