//! The library functions that have bodies in C, in the folder `c`.
//!
//! A call runs such a body if no file of the build defines the function, and if the types agree.
//! Each call of the user's gets a copy of the body.

use std::collections::BTreeSet;

use super::scan;
use super::spelling::{is_listed, plain_name, rust_item};

/// Every function in it is static, so the compiler emits only those that are wanted.
const TEXT: &str = concat!(
    include_str!("c/prelude.h"),
    include_str!("c/ctype.c"),
    include_str!("c/string.c"),
    include_str!("c/numbers.c"),
    include_str!("c/stdlib.c"),
    include_str!("c/stdio.c"),
    include_str!("c/libstdcxx.c"),
    include_str!("c/rust.c"),
);

/// The functions whose result depends on their arguments alone. A native run calls the real ones.
const DETERMINISTIC: &str = "strlen strnlen memcmp bcmp strcmp strncmp strcasecmp strncasecmp \
    strcoll memchr memrchr strchr strrchr strspn strcspn strpbrk strstr strcpy stpcpy strcat \
    strncpy strncat strdup strndup strtok_r strsep mempcpy bzero bcopy isblank iscntrl ispunct \
    isalnum isupper islower isalpha isdigit isxdigit isspace isprint isgraph toupper tolower \
    __ctype_b_loc __ctype_toupper_loc __ctype_tolower_loc strtof strtod strtold strtol strtoul \
    strtoll strtoull atof atoi atol atoll div ldiv lldiv qsort bsearch snprintf sprintf \
    __snprintf_chk __sprintf_chk";

/// Those that take input from outside, or that the host may lack. A native run takes the body.
const OTHERS: &str = "strlcpy strlcat posix_memalign time clock_gettime gettimeofday putchar fputc \
    ungetc fwrite fread __fread_chk read recv recvfrom fgets __fgets_chk";

/// The body that stands in for a library function.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Written {
    /// Its name in the text that [`written_text`] gives.
    pub name: String,
    /// Whether a native run calls the real function in its place. Such a body has no
    /// floating-point operation, since none could be watched, and its runs draw no value.
    pub is_on_host: bool,
    /// Whether a call may pass more arguments than it takes.
    pub ignores_more: bool,
    /// Its definition, if it is written for one format.
    definition: String,
}

impl Written {
    fn named(name: &str, is_on_host: bool, ignores_more: bool) -> Self {
        Self { name: name.to_owned(), is_on_host, ignores_more, definition: String::new() }
    }
}

/// The body for a function, which may depend on the literal format that a call passes.
pub fn written(symbol: &str, format: Option<&[u8]>) -> Option<Written> {
    if let Some(name) = of_cxx(symbol).or_else(|| of_rust(symbol)) {
        let is_on_host =
            ["list_", "tree_", "hash_", "from_chars_"].iter().any(|it| name.starts_with(it));
        return Some(Written::named(name, is_on_host, false));
    }
    let plain = plain_name(symbol);
    if let Some(input) = scan::Input::of(plain) {
        let (name, definition) = scan::body(input, format?)?;
        let is_on_host = input == scan::Input::Text;
        return Some(Written { name, is_on_host, ignores_more: true, definition });
    }
    let name = match plain {
        _ if is_listed(DETERMINISTIC, symbol) || is_listed(OTHERS, symbol) => symbol,
        "vsnprintf" | "vsprintf" if !symbol.ends_with("_chk") => &plain[1..],
        "vsnprintf" => "__snprintf_chk",
        "vsprintf" => "__sprintf_chk",
        "putc" => "fputc",
        "pread" | "pread64" => "read",
        "strtoimax" => "strtoll",
        "strtoumax" => "strtoull",
        "explicit_bzero" => "bzero",
        _ => plain,
    };
    let is_on_host = is_listed(DETERMINISTIC, name);
    let ignores_more = name != symbol || name.contains("printf");
    (is_on_host || is_listed(OTHERS, name)).then(|| Written::named(name, is_on_host, ignores_more))
}

fn of_cxx(symbol: &str) -> Option<&'static str> {
    if let Some(member) = symbol.strip_prefix("_ZNSt8__detail15_List_node_base") {
        return match member {
            "7_M_hookEPS0_" => Some("list_hook"),
            "9_M_unhookEv" => Some("list_unhook"),
            "11_M_transferEPS0_S1_" => Some("list_transfer"),
            "10_M_reverseEv" => Some("list_reverse"),
            "4swapERS0_S1_" => Some("list_swap"),
            _ => None,
        };
    }
    const STARTS: [(&str, &str); 10] = [
        ("_ZSt18_Rb_tree_increment", "tree_increment"),
        ("_ZSt18_Rb_tree_decrement", "tree_decrement"),
        ("_ZSt29_Rb_tree_insert_and_rebalance", "tree_insert"),
        ("_ZSt28_Rb_tree_rebalance_for_erase", "tree_erase"),
        ("_ZSt11_Hash_bytes", "hash_bytes"),
        ("_ZNKSt8__detail20_Prime_rehash_policy11_M_next_bkt", "hash_buckets"),
        ("_ZNKSt8__detail20_Prime_rehash_policy14_M_need_rehash", "hash_growth"),
        ("_ZNSi4readEPc", "stream_read"),
        ("_ZSt10from_charsPKcS0_Rf", "from_chars_float"),
        ("_ZSt10from_charsPKcS0_Rd", "from_chars_double"),
    ];
    const GETLINE: &str = "_ZSt7getlineIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7\
        __cxx1112basic_stringIS4_S5_T1_EE";
    const LIBCXX_EXTRACTION: &str = "_ZNSt3__113basic_istreamIcNS_11char_traitsIcEEErsER";
    const BASE_MANIPULATIONS: &str = "_ZNSolsEPFRSt8ios_baseS0_E _ZNSirsEPFRSt8ios_baseS0_E \
        _ZNSolsEPFRSt9basic_iosIcSt11char_traitsIcEES3_E";
    let after = |start| symbol.strip_prefix(start);
    Some(match (after("_ZNSirsER"), after(LIBCXX_EXTRACTION), after(GETLINE)) {
        (Some("b"), ..) => "extract_bool",
        (Some("s" | "t"), ..) => "extract_short",
        (Some("i" | "j"), ..) => "extract_int",
        (Some("l" | "m"), ..) => "extract_long",
        (Some("x" | "y"), ..) => "extract_long_long",
        (Some("f"), ..) => "extract_finite_float",
        (Some("d"), ..) => "extract_finite_double",
        (Some("e"), ..) => "extract_finite_long_double",
        (_, Some("f"), _) => "extract_float",
        (_, Some("d"), _) => "extract_double",
        (_, Some("e"), _) => "extract_long_double",
        (.., Some("")) => "stream_get_line",
        (.., Some("S4_")) => "stream_get_until",
        _ if matches!(symbol, "_ZNSolsEPFRSoS_E" | "_ZNSirsEPFRSiS_E") => "stream_manipulate",
        _ if is_listed(BASE_MANIPULATIONS, symbol) => "stream_manipulate_base",
        _ => STARTS.iter().find(|(start, _)| symbol.starts_with(start))?.1,
    })
}

fn of_rust(symbol: &str) -> Option<&'static str> {
    // The newer mangling has a letter for the type, and the older one its name.
    let parses = |new, old| symbol.contains(new) || symbol.contains(old);
    match rust_item(symbol)? {
        "__rust_realloc" => Some("rust_realloc"),
        // Libraries with the older mangling may order the fields of a string otherwise.
        "clone"
            if symbol.starts_with("_RNvX") && symbol.contains("5alloc6stringNtB5_6StringNt") =>
        {
            Some("rust_clone_string")
        }
        "from_str" if !symbol.contains("4core3num7dec2flt") => None,
        "from_str" if parses("7dec2fltd", "$f64$") => Some("rust_parse_f64"),
        "from_str" if parses("7dec2fltf", "$f32$") => Some("rust_parse_f32"),
        _ => None,
    }
}

/// C text that defines these bodies.
pub fn written_text(wanted: &BTreeSet<Written>) -> String {
    let definitions: BTreeSet<&str> = wanted.iter().map(|it| it.definition.as_str()).collect();
    let names: Vec<&str> = wanted.iter().map(|it| it.name.as_str()).collect();
    let definitions = String::from_iter(definitions);
    format!("{TEXT}{definitions}void *floatproof_wanted[] = {{{}}};\n", names.join(", "))
}
