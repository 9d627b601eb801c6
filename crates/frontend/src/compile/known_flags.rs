//! The flags of GCC and Clang that floatproof knows. It gives any other to clang or flang, which
//! either obeys it or has the run refused.
//!
//! Each list holds patterns. A `*` at the end stands for any text, and `-fname` and `-mname` stand
//! for `-fno-name` and `-mno-name` too, unless [`matches`] is used.

/// Flags that are dropped with the word after them.
pub(super) const HARMLESS_PAIRS: &str = "-o -MF -MT -MQ -MJ -x -Xlinker -Xassembler --param -mllvm \
    -J -module-dir -include-pch -L -l -T -u -z -e -specs --specs -dumpdir -dumpbase -dumpbase-ext \
    -aux-info --serialize-diagnostics -index-store-path -framework -imultilib";

/// Flags that are kept with the word after them, which is a path.
pub(super) const PATH_PAIRS: &str =
    "-isystem -iquote -idirafter -include -imacros -isysroot --sysroot -iprefix -I -F -B";

/// Other flags that are kept with the word after them.
pub(super) const OTHER_PAIRS: &str = "-D -U -target -arch -iwithprefix -iwithprefixbefore";

/// Flags that cannot change what a valid program computes.
pub(super) const HARMLESS: [&str; 7] =
    [OUTPUT, DIAGNOSTICS, INSTRUMENTATION, OPTIMISATION, CODE, MACHINE, FORTRAN];

const OUTPUT: &str = "-c -S -E -P -C -H -Q -v -s -r -- -o* -g* -M* -J* -L* -l* -T* -x* -pipe -shared* \
    -static* -rdynamic -pie -no-pie -nostdlib -nostdlib++ -nostartfiles -nodefaultlibs -nolibc -save-temps* \
    --save-temps* -specs=* --specs=* -fuse-ld=* -fuse-linker-plugin -fsyntax-only -fdump-* \
    -fdebug-* -ffile-prefix-map=* -ffile-compilation-dir=* -fmacro-prefix-map=* -fcanon-prefix-map \
    -fcanonical-system-headers -no-canonical-prefixes -fstandalone-debug -fdwarf* -feliminate-* \
    -femit-class-debug-always -femit-struct-debug-* -fvar-tracking* -fmerge-debug-strings \
    -frecord-gcc-switches -frecord-command-line -frandom-seed* -fident -fverbose-asm -fpch-* \
    -fmodules* -fmodule-mapper* -fdeps-* -fworking-directory -fcallgraph-info* -fintegrated-* \
    -fsave-optimization-record* -fembed-bitcode* -emit-llvm -pass-exit-codes";

const DIAGNOSTICS: &str = "-w -W* -R* -pedantic* --pedantic* -Qunused-arguments -fdiagnostics-* \
    -fcolor-* -fansi-escape-codes -fmessage-length=* -fmax-errors=* -ferror-limit=* -fshow-* \
    -fanalyzer* -fopt-info* -ftime-* -fmem-report* -ftrack-macro-expansion* -fpretty-templates \
    -ftemplate-backtrace-limit=* -fconcepts-diagnostics-depth=* -fconstexpr-ops-limit=* \
    -fconstexpr-loop-limit=* -fconstexpr-cache-depth=* -flarge-source-files -fpermissive";

const INSTRUMENTATION: &str = "-p -pg --coverage -coverage -fsanitize* -fprofile* -fauto-profile* \
    -fcoverage* -ftest-coverage -fcondition-coverage -fstack-* -fsplit-stack -finstrument* \
    -fplugin* -fpass-plugin=* -fcf-protection* -fharden* -ftrivial-auto-var-init* -ftrapv \
    -fzero-call-used-regs=* -fpatchable-function-entry=* -fvtable-verify=* -fasan-* -fxray-*";

/// Those that bear on floats are also read by `arithmetic`.
const OPTIMISATION: &str = "-O* --param=* -flto* -ffat-lto-objects -fwhole-program* -ftree-* -fipa-* \
    -fira-* -flra-* -fsched* -fsel-sched* -fselective-scheduling* -fmodulo-sched* -freschedule-* \
    -floop-* -fgraphite* -fgcse* -fcse-* -frerun-* -falign-* -flimit-function-alignment -finline* \
    -fearly-inlining -findirect-inlining -fpartial-inlining -fdefault-inline -fkeep-* -funroll-* \
    -fpeel-loops -funswitch-loops -fsplit-* -fmove-loop-* -fversion-loops-for-strides \
    -fvariable-expansion-in-unroller -fprefetch-loop-arrays -fpredictive-commoning -fivopts \
    -faggressive-loop-optimizations -funsafe-loop-optimizations -ffinite-loops -fvect* \
    -fslp-vectorize -fsimd-cost-model=* -freorder-* -ftoplevel-reorder -funit-at-a-time -fpeephole* \
    -fif-conversion* -fssa-* -fdevirtualize* -fbranch-* -fguess-branch-probability -fthread-jumps \
    -fcrossjumping -fjump-tables -fbit-tests -fshrink-wrap* -fcaller-saves -fdefer-pop -fdce -fdse \
    -fallocation-dce -flifetime-dse* -fweb -free -ftracer -frename-registers -fcprop-registers \
    -fregmove -fforward-propagate -fcode-hoisting -fhoist-adjacent-loads -fcompare-elim \
    -fcombine-stack-adjustments -fconserve-stack -fauto-inc-dec -fdelayed-branch -fstore-merging \
    -fexpensive-optimizations -foptimize-* -fisolate-erroneous-paths-* -flive-* -ffunction-cse \
    -fmerge-constants -fmerge-all-constants -fstrength-reduce -fforce-addr -fstdarg-opt -fvpt \
    -fprintf-return-value -fallow-store-data-races -fdelete-dead-exceptions -fdeclone-ctor-dtor \
    -ffold-* -fbuiltin* -ffp-contract=* -ffp-model=* -ffp-exception-behavior=* -frounding-math \
    -ftrapping-math -fsignaling-nans -ffp-int-builtin-inexact -ffloat-store -fexcess-precision=* \
    -fopenmp* -fopenacc* -fsingle-precision-constant -fdenormal-fp-math* -fcomplex-arithmetic=*";

const CODE: &str = "-fpic -fPIC -fpie -fPIE -fplt -ffunction-sections -fdata-sections \
    -fsection-anchors -fzero-initialized-in-bss -fomit-frame-pointer -funwind-tables \
    -fasynchronous-unwind-tables -fsemantic-interposition -fgnu-unique -ftls-model=* \
    -fstrict-volatile-bitfields -ffixed-r* -ffixed-x* -fcall-saved-* -fcall-used-* \
    -fenforce-eh-specs -fnothrow-opt -fextern-tls-init -fimplement-inlines -fimplicit-templates \
    -fimplicit-inline-templates -fabi-version=* -fcheck-new -fuse-cxa-get-exception-ptr \
    -fsync-libcalls -ftrampolines -fext-numeric-literals -fzero-init-padding-bits=*";

const MACHINE: &str = "-mtune=* -mfpmath=* -mfpu=auto -mfp16-format=ieee -mthumb-interwork \
    -mlong-calls -mlongcalls -mtext-section-literals -mauto-litpools -mfix-* -mforce-l32 \
    -mdisable-hardware-atomics -mtp=* -mslow-flash-data -mpure-code -mword-relocations \
    -msingle-pic-base -mpic-* -mapcs* -msched-prolog -mpoke-function-name -masm-syntax-unified \
    -munaligned-access -mstrict-align -mrelax -mcall-prologues -mstrict-X -maccumulate-* \
    -msmall-data-limit=* -msave-restore -mcmodel=* -misa-spec=* -mred-zone -mbranch-* \
    -momit-leaf-frame-pointer -mpreferred-stack-boundary=* -mincoming-stack-boundary=* \
    -mindirect-branch* -mfunction-return=* -mharden-* -mstack-protector-guard* -mtls-* \
    -mprefer-* -moutline* -mavx256-split-* -mvzeroupper -mfentry -mrecord-mcount -mieee-fp \
    -mfused-madd -mrecip* -mdaz-ftz -mlow-precision-*";

const FORTRAN: &str = "-fcheck=* -fcheck-array-temporaries -fbounds-check -fbacktrace -ffpe-* \
    -ffree-line-length-* -fallow-argument-mismatch -fallow-invalid-boz -frange-check -frecursive \
    -fmax-* -finit-* -fcray-pointer -fsecond-underscore -ffrontend-* -frealloc-lhs -fdollar-ok \
    -faggressive-function-elimination -fall-intrinsics -frecord-marker=* -frepack-arrays \
    -fcoarray=single -fpreprocessed -fpre-include=* -fprotect-parens";

/// Flags that let the compiler change results, and that `-fno-fast-math` takes back.
pub(super) const FAST_MATH: &str = "-ffast-math -ffinite-math-only -fassociative-math \
    -freciprocal-math -fno-signed-zeros -fno-honor-nans -fno-honor-infinities -fapprox-func \
    -ffp-model=fast* -ffp-model=aggressive";

/// The same, but `-fno-fast-math` does not take back all that they do. With the first, for one, the
/// linker still adds code that flushes subnormal numbers.
pub(super) const OTHER_UNSAFE_MATH: &str = "-funsafe-math-optimizations -fcx-limited-range \
    -fcx-fortran-rules -fcomplex-arithmetic=basic -fcomplex-arithmetic=improved \
    -fcomplex-arithmetic=promoted -mdaz-ftz -mrecip -mrecip=* -mlow-precision-* \
    -fdenormal-fp-math=p* -fdenormal-fp-math=ieee,p* -fdenormal-fp-math-f32=p* \
    -fno-protect-parens -freal-4-real-* -freal-8-real-* -ffp-eval-method=double \
    -ffp-eval-method=extended -menable-unsafe-fp-math -menable-no-* -mreassociate";

/// Whether a word matches a pattern of a list.
pub(super) fn matches(list: &str, word: &str) -> bool {
    list.split(' ').any(|pattern| match pattern.strip_suffix('*') {
        Some(start) => word.starts_with(start),
        None => word == pattern,
    })
}

/// `-fno-name` for `-fname`, and the reverse.
pub(super) fn opposite(word: &str) -> Option<String> {
    let (start, name) = word.split_at_checked(2).filter(|it| matches!(it.0, "-f" | "-m"))?;
    Some(match name.strip_prefix("no-") {
        Some(name) => format!("{start}{name}"),
        None => format!("{start}no-{name}"),
    })
}

/// Whether the translation can do without a flag.
pub(super) fn is_dropped(word: &str) -> bool {
    let is_listed = |word: &str| {
        HARMLESS.iter().chain(&[FAST_MATH, OTHER_UNSAFE_MATH]).any(|list| matches(list, word))
    };
    is_listed(word) || opposite(word).is_some_and(|it| is_listed(&it))
}
