//! The commands of real build systems, and databases that were written elsewhere.

use std::os::unix::fs::symlink;
use std::path::Path;

use floatproof_frontend::{Error, Project, Request, Warning, load};
use serde_json::json;

use crate::{call, folder, result};

const SOURCE: &[u8] = b"#include \"board.h\"\nint f(void) { return PERIOD + EXTRA; }";

/// Loads a source of a checkout whose `build` has a database of directories, files and commands.
fn with_rows(
    home: &Path,
    rows: &[[&str; 3]],
    source: &str,
    more: Request,
) -> Result<Project, Error> {
    let rows = rows.iter().map(|[directory, file, command]| {
        json!({"directory": directory, "file": file, "command": command})
    });
    std::fs::create_dir_all(home.join("build")).unwrap();
    std::fs::write(
        home.join("build/compile_commands.json"),
        json!(Vec::from_iter(rows)).to_string(),
    )
    .unwrap();
    load(&Request { sources: vec![home.join(source)], database: Some(home.join("build")), ..more })
}

fn with_command(command: &str, more: Request) -> Result<Project, Error> {
    let home = folder(&[("a.c", b"double f(double x) { return x * x - 1; }")]);
    with_rows(home.path(), &[["..", "a.c", &format!("{command} a.c")]], "a.c", more)
}

fn value(project: &Project) -> f64 {
    result(project, &call(project, "f", &[]))
}

#[test]
fn the_commands_of_common_builds_are_understood() {
    // With each: whether it may fuse, and whether it may change results otherwise.
    for (command, expected) in [
        (
            "/usr/bin/cc -O3 -DNDEBUG -std=gnu11 -flto=auto -fno-fat-lto-objects -fPIC -pthread -fvisibility=hidden -Wp,-D_FORTIFY_SOURCE=2 -mtune=generic -o a.o -c",
            (false, false),
        ),
        (
            "avr-gcc -c -g -Os -w -std=gnu11 -fpermissive -fno-exceptions -ffunction-sections -fno-threadsafe-statics -MMD -flto -mmcu=atmega328p -DF_CPU=16000000L",
            (false, false),
        ),
        (
            "arm-zephyr-eabi-gcc -fno-strict-aliasing -Os -fno-printf-return-value -fno-common -gdwarf-4 -mcpu=cortex-m33 -mthumb -mabi=aapcs -mfpu=fpv5-sp-d16 -mfloat-abi=hard -mfp16-format=ieee -mtp=soft -fno-pie -fno-reorder-functions --param=min-pagesize=0 -fno-defer-pop --specs=picolibc.specs -ftls-model=local-exec -ffreestanding -c",
            (true, false),
        ),
        (
            "xtensa-esp32-elf-gcc -mlongcalls -fno-builtin-memcpy -Og -fno-shrink-wrap -fstrict-volatile-bitfields -fno-jump-tables -fno-tree-switch-conversion -mfix-esp32-psram-cache-issue -std=gnu17 -c",
            (true, false),
        ),
        ("riscv32-esp-elf-gcc -march=rv32imc -nostartfiles -ggdb -c", (false, false)),
        (
            "riscv64-unknown-elf-gcc -march=rv32imafc -mabi=ilp32f -mcmodel=medany -msmall-data-limit=8 -c",
            (true, false),
        ),
        (
            "arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -mthumb-interwork -nostdlib -c",
            (false, false),
        ),
        ("powerpc64le-linux-gnu-gcc -c", (true, false)),
        ("armclang --target=arm-arm-none-eabi -mcpu=cortex-m7 -mfloat-abi=hard -c", (true, true)),
        ("iccarm --cpu=Cortex-M4 --fpu=VFPv4_sp -e -Oh --silent -o a.o", (true, false)),
        ("cl.exe /nologo /DWIN32 /O2 /MD /fp:fast /Foa.obj /c", (false, true)),
        ("icx -O2 -xHost -c", (true, true)),
        ("icx -fp-model precise -no-fma -c", (false, false)),
        ("gcc -ffast-math -fno-fast-math -Ofast -O2 -c", (false, false)),
        ("gcc -ffinite-math-only -c", (false, true)),
        ("gcc -m32 -c", (false, true)),
        ("gcc -m32 -msse2 -mfpmath=sse -c", (false, false)),
    ] {
        let project = with_command(command, Request::default())
            .unwrap_or_else(|it| panic!("{command}: {it}"));
        assert_eq!((project.may_fuse, project.program.licence.unsafe_math), expected, "{command}");
    }
}

#[test]
fn what_is_not_known_is_refused_until_the_user_says_what_it_is() {
    for (command, flag) in [
        ("gcc -fshort-double", "-fshort-double"),
        ("gcc -fsso-struct=big-endian", "-fsso-struct=big-endian"),
        ("gcc -mthumb", "-mthumb"),
        ("gcc -march=tomorrow", "-march=tomorrow"),
        ("armcl --float_operations=32", "--float_operations=32"),
    ] {
        let error = with_command(command, Request::default()).unwrap_err();
        assert!(
            matches!(&error, Error::UnknownFlag { flag: named, .. } if named == flag),
            "{error}"
        );
        with_command(command, Request { ignored_flags: vec![flag.into()], ..Request::default() })
            .unwrap();
    }
    let unknown = |command| with_command(command, Request::default()).unwrap_err();
    assert!(
        matches!(unknown("sdcc"), Error::UnknownCompiler { compiler, .. } if compiler == "sdcc")
    );
    assert!(matches!(unknown("rl78-none-elf-gcc"), Error::UnknownTarget { .. }));
    with_command("sdcc", Request { compiler: Some("avr-gcc".into()), ..Request::default() })
        .unwrap();
}

#[test]
fn a_database_from_elsewhere_leads_to_the_files_here() {
    let files: &[(&str, &[u8])] = &[("src/a.c", SOURCE), ("my inc/board.h", b"#define PERIOD 4")];
    let other = folder(&[files[0], ("my inc/board.h", b"#define PERIOD 8")]);
    let other = other.path().display();
    for row in [
        ["/ci/app/out", "../src/a.c", "cc '-I../my inc' -DEXTRA=1 ../src/a.c"],
        ["/ci/app/build", "/ci/app/src/a.c", "cc '-I/ci/app/my inc' -DEXTRA=1 /ci/app/src/a.c"],
        [
            r"c:\app\build",
            r"C:\app\src\a.c",
            r#"C:\bin\gcc.exe "-IC:\app\my inc" -DEXTRA=1 ..\src\a.c"#,
        ],
        [
            &format!("{other}"),
            "src/a.c",
            &format!("cc -isystem '{other}/my inc' -DEXTRA=1 src/a.c"),
        ],
    ] {
        let home = folder(files);
        let project = with_rows(home.path(), &[row], "src/a.c", Request::default()).unwrap();
        assert_eq!(value(&project), 5.0, "{row:?}");
        assert!(matches!(project.warnings[..], [Warning::MovedDatabase { .. }]), "{row:?}");
    }
}

#[test]
fn a_link_includes_the_header_beside_it() {
    let home = folder(&[
        ("common/a.c", SOURCE),
        ("common/board.h", b"#define PERIOD 2"),
        ("one/board.h", b"#define PERIOD 4"),
    ]);
    symlink("../common/a.c", home.path().join("one/a.c")).unwrap();
    for named in ["one/a.c", "common/a.c", "one"] {
        let rows = [["..", "one/a.c", "cc -DEXTRA=1 one/a.c"]];
        assert_eq!(value(&with_rows(home.path(), &rows, named, Request::default()).unwrap()), 5.0);
    }
}

#[test]
fn no_row_is_passed_over_in_silence() {
    let home = folder(&[
        ("a.c", SOURCE),
        ("board.h", b"#define PERIOD 2"),
        ("new/b.c", SOURCE),
        ("s.ino", SOURCE),
    ]);
    let rows = [
        ["..", "a.c", "cc -I. -DEXTRA=1 a.c"],
        ["..", "a.c", "cc -I. -DEXTRA=1 -DUNUSED -fPIC a.c"],
        ["..", "a.c", "cc -I. -DEXTRA=2 a.c"],
        ["..", "s.ino.cpp", "g++ -DEXTRA=3 s.ino.cpp"],
        ["..", "k.cu", "nvcc k.cu"],
    ];
    let load = |source| with_rows(home.path(), &rows, source, Request::default()).unwrap();
    let twice = load("a.c");
    assert_eq!(twice.entries.len(), 2);
    assert!(
        matches!(&twice.warnings[..], [Warning::UnreadFiles(files)] if files[0].ends_with("k.cu"))
    );
    assert_eq!(value(&load("s.ino")), 5.0);
    let unlisted = load("new/b.c");
    assert_eq!(value(&unlisted), 3.0);
    assert!(
        unlisted
            .warnings
            .iter()
            .any(|it| matches!(it, Warning::UnlistedFile { lender: Some(_), .. }))
    );
}
