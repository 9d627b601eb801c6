#!/bin/sh
# Cargo runs this in place of rustc, which is the first argument.
case " $* " in
    *" --emit=dep-info,metadata "*) ;;
    # Build scripts and macros run on the host, so they are built as usual.
    *) exec "$@" ;;
esac

for word; do
    case $previous in
        --out-dir) folder=$word ;;
        --crate-name) name=$word ;;
        --crate-type) types=$types$word ;;
        -C) case $word in extra-filename=*) hash=${word#*=} ;; esac ;;
    esac
    previous=$word
done
rustc=$1
shift

# The folder, what macros may ask the environment for, an empty word, and the arguments.
printf '%s\0' "$PWD" "CARGO_MANIFEST_DIR=$CARGO_MANIFEST_DIR" "CARGO_CRATE_NAME=$CARGO_CRATE_NAME" \
    "CARGO_PKG_NAME=$CARGO_PKG_NAME" "CARGO_PKG_VERSION=$CARGO_PKG_VERSION" \
    ${OUT_DIR:+"OUT_DIR=$OUT_DIR"} ${RUSTUP_TOOLCHAIN:+"RUSTUP_TOOLCHAIN=$RUSTUP_TOOLCHAIN"} \
    "" "$@" > "$folder/$name$hash.command" || exit

# Every function is left to the crate that calls it, so only those in use are ever translated.
# What remains in a library's own LLVM text is its statics, and what it exports by a fixed name.
case $types in lib | rlib) emit=--emit=llvm-ir ;; *) emit=-Zalways-encode-mir ;; esac
RUSTC_BOOTSTRAP=1 exec "$rustc" -Cdebug-assertions=off "$@" "$emit" -Awarnings -Copt-level=0 \
    -Cdebuginfo=2 -Ccodegen-units=1 -Zshare-generics=no -Zcross-crate-inline-threshold=always
