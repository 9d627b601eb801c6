//! The symbols by which libraries spell one function.

/// Whether a list that is separated by spaces has a word.
pub(super) fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Whether such a list has the start of a word.
pub(super) fn begins(list: &str, word: &str) -> bool {
    list.split(' ').any(|start| word.starts_with(start))
}

/// The standard name of a function of the C library. Its variants check a size, skip a lock, take a
/// locale, follow a newer standard or, in newlib, leave out floats.
pub(super) fn plain_name(symbol: &str) -> &str {
    const UNLOCKED: &str = "getc getchar fgetc putc putchar fputc fputs fgets fread fwrite fflush \
        feof ferror fileno clearerr";
    let checked = symbol.strip_prefix("__").and_then(|name| name.strip_suffix("_chk"));
    let standard = || ["__isoc99_", "__isoc23_"].iter().find_map(|it| symbol.strip_prefix(it));
    let name = checked.or_else(standard).unwrap_or(symbol);
    match name {
        "strtod_l" | "strtof_l" | "strtold_l" => name.trim_end_matches("_l"),
        "_IO_getc" | "_IO_putc" => name.trim_start_matches("_IO_"),
        "iprintf" => "printf",
        "fiprintf" => "fprintf",
        _ => name.strip_suffix("_unlocked").filter(|it| is_listed(UNLOCKED, it)).unwrap_or(name),
    }
}

/// The last part of the path of a function of Rust's `core`, `alloc` or `std`, or of its allocator.
pub(super) fn rust_item(symbol: &str) -> Option<&str> {
    if symbol.starts_with("__rust_") {
        return Some(symbol);
    }
    let crates = ["4core", "5alloc", "3std", "7___rustc"];
    let path = if let Some(path) = symbol.strip_prefix("_R") {
        // The first crate that is named owns the item. Its name follows a hash.
        let (_, named) = path.split_once("Cs")?.1.split_once('_')?;
        crates.iter().any(|it| named.starts_with(it)).then_some(path)?
    } else {
        let (path, hash) = symbol.strip_prefix("_ZN")?.rsplit_once("17h")?;
        let is_hash = hash.len() == 17 && hash.ends_with('E');
        (is_hash && crates.iter().any(|it| path.starts_with(it))).then_some(path)?
    };
    // A part is its length and its text, with an underscore between if the text begins with one.
    (1..path.len()).find_map(|length| {
        let (before, item) = path.split_at_checked(path.len() - length)?;
        let before =
            if item.starts_with('_') { before.strip_suffix('_').unwrap_or(before) } else { before };
        let is_word = !item.starts_with(|it: char| it.is_ascii_digit());
        (is_word && before.ends_with(&length.to_string())).then_some(item)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rust_items_are_found_in_both_manglings() {
        let item = rust_item;
        assert_eq!(item("_RNvCsfLfy6EI15iL_7___rustc12___rust_alloc"), Some("__rust_alloc"));
        assert_eq!(item("_RNvNtNtCsjrHSEGnQ3l9_3std2io5stdio6__print"), Some("_print"));
        assert_eq!(item("_RNvNtCsgEmfK2I1SDS_4core6result13unwrap_failed"), Some("unwrap_failed"));
        assert_eq!(
            item("_ZN4core6option13expect_failed17h0123456789abcdefE"),
            Some("expect_failed")
        );
        assert_eq!(item("_RNvNtCsgEmfK2I1SDS_4mine4core13unwrap_failed"), None);
        assert_eq!(item("_ZN4core13unwrap_failedEv"), None);
    }
}
