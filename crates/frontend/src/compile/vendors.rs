//! The flags of other compilers, in GCC's spelling.

use super::compiler::Family;

/// Patterns, and the words that replace them. A `*` stands for the rest of the word, and a `_` for
/// the next word, unless that is a flag; in a replacement, `*` is that text. The first match counts.
type Table = &'static [(&'static str, &'static str)];

/// A replacement that says that the flag is not known, though a pattern further on covers it.
const UNKNOWN: &str = "?";

const INTEL: Table = &[
    ("-fp-model=source -fp-model=precise", "-ffp-model=precise"),
    ("-fp-model=strict -fp-model=consistent", "-ffp-model=strict"),
    ("-fp-model=except -fp-model=no-except", ""),
    ("-fp-model=* -fast", "-ffast-math"),
    ("-ftz", "-mdaz-ftz"),
    ("-no-ftz", "-mno-daz-ftz"),
    ("-no-prec-div -no-prec-sqrt -fast-transcendentals -fimf-*", "-funsafe-math-optimizations"),
    ("-complex-limited-range", "-fcx-limited-range"),
    ("-fma", "-ffp-contract=fast"),
    ("-no-fma", "-ffp-contract=off"),
    ("-r8 -autodouble -real-size=64", "-fdefault-real-8 -fdefault-double-8"),
    ("-i8 -integer-size=64", "-fdefault-integer-8"),
    ("-fpp", "-cpp"),
    ("-free -FR", "-ffree-form"),
    ("-fixed -FI", "-ffixed-form"),
    ("-132 -extend-source -extend-source=132", "-ffixed-line-length=132"),
    ("-save -noauto", "-fno-automatic"),
    ("-qopenmp -fiopenmp -openmp", "-fopenmp"),
    ("-no-ansi-alias", "-fno-strict-aliasing"),
    ("-fpconstant -assume=* -double-size=128", UNKNOWN),
    (
        "-r4 -i4 -real-size=32 -integer-size=32 -double-size=64 -module_ -warn_ -check_ -debug_ \
         -stand_ -align_ -heap-arrays_ -convert_ -traceback -nologo -implicitnone -auto -recursive \
         -fpe* -init=* -diag-* -qopt-* -qopenmp-* -qmkl* -mkl* -ipo* -ip -ax* -unroll* -vec* -no-vec \
         -prec-div -prec-sqrt -fp-speculation* -ansi-alias -restrict -sox -gen-interfaces",
        "",
    ),
];

/// Intel's flags whose value may be the next word, or follow a `=`.
const INTEL_PAIRS: &str = "-fp-model -real-size -integer-size -double-size -extend-source -assume";
/// The values of Intel's `-assume` that leave arithmetic and types alone.
const HARMLESS_ASSUMPTIONS: &str = "byterecl buffered_io protect_parens minus0 realloc_lhs";

const NVIDIA: Table = &[
    ("-Kieee", "-ffp-model=precise"),
    ("-Knoieee -fast -Mfprelaxed* -Mfpapprox*", "-ffast-math"),
    ("-Mflushz -Mdaz", "-mdaz-ftz"),
    ("-Mnofma -nofma", "-ffp-contract=off"),
    ("-r8 -Mr8", "-fdefault-real-8 -fdefault-double-8"),
    ("-i8", "-fdefault-integer-8"),
    ("-Mpreprocess", "-cpp"),
    ("-Mfree -Mfreeform", "-ffree-form"),
    ("-Mfixed", "-ffixed-form"),
    ("-Mextend", "-ffixed-line-length=132"),
    ("-Msave", "-fno-automatic"),
    ("-mp -mp=*", "-fopenmp"),
    ("-acc -acc=*", "-fopenacc"),
    ("-module_ -tp_ -tp=* -gpu=* -Minfo* -Mbounds -Mvect* -Mfma -Mnoflushz -Mnodaz -Ktrap=*", ""),
    ("-traceback -MD -MMD -MP -MF_ -MT_", ""),
    ("-M*", UNKNOWN),
];

const ARM_CLANG: Table = &[
    ("-ffp-mode=full", "-ffp-model=precise"),
    ("-ffp-mode=*", "-ffast-math"),
    ("--target=arm-arm-none-eabi", ""),
    ("--target=aarch64-arm-none-eabi", "--target=aarch64-none-elf"),
];

const TEXAS_INSTRUMENTS: Table = &[
    ("--define=* --define_ -D* -d*", "-D*"),
    ("--undefine=* --undefine_ -U*", "-U*"),
    ("--include_path=* --include_path_ -I* -i*", "-I*"),
    ("--preinclude=*", "-include *"),
    ("--c89", "-std=gnu89"),
    ("--c99", "-std=gnu99"),
    ("--c11", "-std=gnu11"),
    ("--c++14", "-std=gnu++14"),
    ("-mv7M4 --silicon_version=7M4", "-mcpu=cortex-m4"),
    ("-mv7M3 --silicon_version=7M3", "-mcpu=cortex-m3"),
    ("-mv6M0 --silicon_version=6M0", "-mcpu=cortex-m0"),
    ("-mv7R4 --silicon_version=7R4", "-mcpu=cortex-r4f"),
    ("-mv7R5 --silicon_version=7R5", "-mcpu=cortex-r5"),
    ("-mv7A8 --silicon_version=7A8", "-mcpu=cortex-a8"),
    ("--float_support=none --float_support=vfplib", "-mfloat-abi=soft"),
    ("--float_support=*", "-mfloat-abi=hard"),
    ("--fp_mode=relaxed", "-funsafe-math-optimizations"),
    ("--fp_reassoc=on", "-fassociative-math"),
    ("--fp_reassoc=off --strict_ansi", "-fno-fast-math"),
    ("--enum_type=packed", "-fshort-enums"),
    ("--enum_type=int", "-fno-short-enums"),
    ("--plain_char=signed", "-fsigned-char"),
    ("--plain_char=unsigned", "-funsigned-char"),
    (
        "-c -g -me -O* -o_ -q -vmsp* --little_endian --endian=little --compile_only --abi=eabi \
         --code_state=* --fp_mode=strict --opt_* --symdebug:* --diag_* --display_error_number \
         --gen_func_subsections* --preproc_* --obj_* --output_file=* --gcc --relaxed_ansi \
         --emit_warnings_as_errors --printf_support=* --silicon_errata=* --advice:* --use_hw_mpy=*",
        "",
    ),
];

const IAR: Table = &[
    ("-D_ -D*", "-D*"),
    ("-I_ -I*", "-I*"),
    ("--preinclude_ --preinclude=*", "-include *"),
    ("--cpu_ --cpu=*", "-mcpu=*"),
    ("--fpu=none --fpu=None", "-mfloat-abi=soft"),
    ("--fpu_ --fpu=*", "-mfloat-abi=hard"),
    ("--c89", "-std=gnu89"),
    ("--c++", "-xc++"),
    ("--relaxed_fp", "-funsafe-math-optimizations"),
    ("--char_is_signed", "-fsigned-char"),
    ("--enum_is_int", "-fno-short-enums"),
    (
        "-c -e -r -O* -o_ -l_ --debug --silent --endian=little --thumb --arm --cpu_mode_ \
         --cpu_mode=* --char_is_unsigned --dlib_config_ --dlib_config=* --diag_* --dependencies_ \
         --dependencies=*_ --warnings_are_errors --no_cse --no_unroll --no_inline --no_code_motion \
         --no_tbaa --no_clustering --no_scheduling --no_exceptions --no_rtti --vla --use_c++_inline",
        "",
    ),
];

/// These may also start with `/`.
const MICROSOFT: Table = &[
    ("-D_ -D*", "-D*"),
    ("-U_ -U*", "-U*"),
    ("-I_ -I*", "-I*"),
    ("-external:I_ -external:I* -imsvc_ -imsvc*", "-isystem *"),
    ("-FI_ -FI*", "-include *"),
    ("-std:c++latest", "-std=c++2b"),
    ("-std:*", "-std=*"),
    ("-TP", "-xc++"),
    ("-TC", "-xc"),
    ("-J", "-funsigned-char"),
    ("-fp:fast", "-ffast-math"),
    ("-fp:precise", "-ffp-model=precise"),
    ("-fp:strict", "-ffp-model=strict"),
    ("-arch:AVX2", "-march=haswell"),
    ("-arch:AVX512", "-march=skylake-avx512"),
    ("-arch:AVX", "-mavx"),
    ("-openmp*", "-fopenmp"),
    ("-MDd -MTd", "-D_DEBUG"),
    (
        "-c -- -nologo -O* -W* -w* -Z7 -Zi -ZI -Zc:* -EH* -MD -MT -MP* -RTC* -G* -Fo* -Fd* -Fp* -FS \
         -FC -Yu* -Yc* -showIncludes -utf-8 -bigobj -permissive* -sdl* -diagnostics:* -external:* \
         -errorReport:* -JMC -fp:except* -fp:contract -arch:SSE2",
        "",
    ),
];

/// A build's flags as GCC would spell them, or else the first that is not known.
pub(super) fn in_gcc_spelling(family: Family, flags: &[String]) -> Result<Vec<String>, String> {
    // The last says whether it takes GCC's flags besides its own.
    let (table, defaults, takes_others): (Table, &[&str], bool) = match family {
        Family::Unspecified | Family::Gcc | Family::Clang => return Ok(flags.to_vec()),
        Family::ArmClang => (ARM_CLANG, &[], true),
        Family::Intel => (INTEL, &[], true),
        Family::Nvidia => (NVIDIA, &[], true),
        Family::TexasInstruments => (TEXAS_INSTRUMENTS, &[], false),
        Family::Iar => (IAR, &[], false),
        Family::Microsoft => (MICROSOFT, &["-fno-strict-aliasing"], false),
    };
    let mut spelled: Vec<String> = defaults.iter().map(|&it| it.into()).collect();
    let mut words = flags.iter().peekable();
    while let Some(given) = words.next() {
        let mut value = || words.next_if(|it| !it.starts_with('-')).map_or("", String::as_str);
        let word = match given.strip_prefix('/') {
            Some(rest) if family == Family::Microsoft => format!("-{rest}"),
            _ if family == Family::Intel && INTEL_PAIRS.split(' ').any(|it| it == given) => {
                format!("{given}={}", value()).trim_end_matches('=').to_owned()
            }
            _ => given.clone(),
        };
        let is_harmless = |name| HARMLESS_ASSUMPTIONS.split(' ').any(|it| it == name);
        if word.strip_prefix("-assume=").is_some_and(|list| list.split(',').all(is_harmless)) {
            continue;
        }
        let found = table.iter().find_map(|(patterns, replacement)| {
            Some((patterns.split(' ').find_map(|it| matched(it, &word))?, *replacement))
        });
        match found {
            Some((_, UNKNOWN)) => return Err(given.clone()),
            Some(((rest, takes_value), replacement)) => {
                let text = if takes_value { value() } else { rest };
                let text = if replacement == "-mcpu=*" { &text.to_lowercase() } else { text };
                spelled.extend(replacement.split_whitespace().map(|it| it.replace('*', text)));
            }
            None if takes_others => spelled.push(given.clone()),
            None => return Err(given.clone()),
        }
    }
    Ok(spelled)
}

/// If a word matches a pattern: what the `*` stands for, and whether a value may follow.
fn matched<'w>(pattern: &str, word: &'w str) -> Option<(&'w str, bool)> {
    let (pattern, takes_value) =
        pattern.strip_suffix('_').map_or((pattern, false), |it| (it, true));
    let rest = match pattern.strip_suffix('*') {
        Some(start) => word.strip_prefix(start)?,
        None => (word == pattern).then_some("")?,
    };
    Some((rest, takes_value))
}
