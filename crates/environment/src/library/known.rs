//! The library functions that stay stubs, but that are known to keep to their arguments.

use floatproof_program::{Function, Program, Type};

use super::print::OWN_STREAMS;
use super::spelling::{begins, is_listed, plain_name, rust_item};
use super::table::changes_nothing;
use crate::{Assumption, Subject};

/// What a known stub may write. It keeps no pointer that matters, and calls nothing back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Writes {
    Nothing,
    /// What the argument with this index leads to.
    Argument(usize),
    /// What any argument leads to.
    Arguments,
}

/// These change only the library's own state, such as a `FILE`, or the world outside.
///
/// Programs use many of these names for functions of their own, so each has a slash after it,
/// the parameters, a colon and the result, with `p` for a pointer, `i` for an integer and `f` for a float.
const WRITE_NOTHING: &str = "fopen/pp:p fopen64/pp:p fdopen/ip:p freopen/ppp:p tmpfile/:p popen/pp:p \
    pclose/p:i fseek/pii:i fseeko/pii:i ftell/p:i ftello/p:i rewind/p: clearerr/p: fileno/p:i \
    remove/p:i rename/pp:i unlink/p:i mkdir/pi:i rmdir/p:i access/pi:i chdir/p:i open/pi:i \
    open/pii:i open64/pi:i open64/pii:i creat/pi:i close/i:i write/ipi:i pwrite/ipii:i send/ipii:i \
    sendto/ipiipi:i lseek/iii:i lseek64/iii:i fsync/i:i isatty/i:i dup/i:i dup2/ii:i socket/iii:i \
    bind/ipi:i listen/ii:i connect/ipi:i shutdown/ii:i setsockopt/iiipi:i getenv/p:p \
    secure_getenv/p:p system/p:i strerror/i:p getpid/:i getuid/:i sysconf/i:i getpagesize/:i \
    setlocale/ip:p openlog/pii: closelog/: drand48/:f mrand48/:i srand48/i: htons/i:i htonl/i:i \
    ntohs/i:i ntohl/i:i inet_addr/p:i opendir/p:p closedir/p:i __getreent/:p pthread_self/:i \
    __cxa_free_exception/p:";

const WRITE_FIRST: &str = "erand48/p:f nrand48/p:i jrand48/p:i rand_r/p:i mktime/p:i strftime/pipp:i \
    getcwd/pi:p pipe/p:i gethostname/pi:i sigemptyset/p:i sigfillset/p:i sigaddset/pi:i \
    pthread_mutex_init/pp:i pthread_mutex_destroy/p:i pthread_cond_init/pp:i pthread_cond_destroy/p:i";

const WRITE_SECOND: &str = "stat/pp:i stat64/pp:i lstat/pp:i lstat64/pp:i fstat/ip:i fstat64/ip:i \
    localtime_r/pp:p gmtime_r/pp:p ctime_r/pp:p nanosleep/pp:i getrusage/ip:i fgetpos/pp:i \
    clock_getres/ip:i";

const WRITE_ANY: &str = "getline/ppp:i getdelim/ppip:i poll/pii:i select/ipppp:i accept/ipp:i";

/// Streams keep their state to themselves: all that tells it is a stub too.
const STREAM_OUTPUT: &str = "_ZNSols _ZNSo3put _ZNSo5flush _ZNSo5write _ZNSo9_M_insert _ZSt4endl \
    _ZSt5flush _ZSt16__ostream_insert _ZStlsISt11char_traitsIcEERSt13basic_ostream \
    _ZStlsIcSt11char_traitsIcEERSt13basic_ostream _ZStlsIcSt11char_traitsIcESaIcEERSt13basic_ostream \
    _ZStrsIcSt11char_traitsIcEERSt13basic_istreamIT_T0_ES6_St _ZNSi4peek _ZNSi3getEv _ZNSi6ignore \
    _ZNSi5seekg _ZNSi5tellg _ZNKSi6gcount _ZNKSt9basic_iosIc _ZNSt9basic_iosIcSt11char_traitsIcEE5clear";

/// Members that write the object, or the result that they construct.
const CXX_WRITE_FIRST: &str = "_ZNSt14basic_ifstreamIc _ZNSt14basic_ofstreamIc _ZNSt13basic_fstreamIc \
    _ZNSt7__cxx1119basic_istringstreamIc _ZNSt7__cxx1119basic_ostringstreamIc \
    _ZNSt7__cxx1118basic_stringstreamIc _ZNKSt7__cxx1119basic_ostringstreamIc \
    _ZNKSt7__cxx1118basic_stringstreamIc _ZNSt13runtime_error _ZNSt11logic_error \
    _ZNSt16invalid_argument _ZNSt12domain_error _ZNSt12out_of_range _ZNSt12length_error \
    _ZNSt11range_error _ZNSt14overflow_error _ZNSt15underflow_error _ZNSt9exception \
    _ZNSt13random_device";

const CXX_WRITE_NOTHING: &str = "_ZNSt6chrono3_V212steady_clock3now _ZNSt6chrono3_V212system_clock3now \
    _ZNSt8ios_base4Init _ZNSt8ios_base15sync_with_stdio";

/// A function's name and types, as the lists of C's functions spell them.
fn signature(function: &Function) -> String {
    let letter = |ty: &Type| match ty {
        Type::Pointer => 'p',
        Type::Int(_) => 'i',
        Type::Float(_) => 'f',
    };
    let [parameters, results] = [&function.parameters, &function.results]
        .map(|it| String::from_iter(it.iter().map(letter)));
    format!("{}/{parameters}:{results}", plain_name(&function.symbol))
}

/// What is known of the stubs of one program.
pub(crate) struct KnownStubs {
    /// Whether a stream may call a `std::streambuf` of the program's.
    has_own_buffer: bool,
    /// Whether a `FILE` may write the program's memory.
    has_own_stream: bool,
    /// Whether Rust's formatting may call a `Display` or the like of the program's.
    has_own_formatting: bool,
}

impl KnownStubs {
    pub fn of(program: &Program) -> Self {
        let any = |test: fn(&Function) -> bool| program.functions.iter().any(test);
        Self {
            has_own_buffer: any(|it| it.symbol.starts_with("_ZNSt15basic_streambuf")),
            has_own_stream: any(|it| OWN_STREAMS.contains(&it.symbol.as_str())),
            has_own_formatting: any(formats_own_type),
        }
    }

    /// What a stub may write, if it is a known one.
    pub fn writes(&self, stub: &Function) -> Option<Writes> {
        let (symbol, name) = (stub.symbol.as_str(), plain_name(&stub.symbol));
        if let Some(item) = rust_item(symbol) {
            return self.of_rust(item, &stub.name);
        }
        let signature = signature(stub);
        let flushes = is_listed("fseek fseeko rewind freopen", name);
        if self.has_own_stream && (changes_nothing(symbol) || flushes) {
            return None;
        }
        Some(match name {
            _ if is_listed(WRITE_NOTHING, &signature) || changes_nothing(symbol) => Writes::Nothing,
            _ if is_listed(WRITE_FIRST, &signature) => Writes::Argument(0),
            _ if is_listed(WRITE_SECOND, &signature) => Writes::Argument(1),
            _ if is_listed(WRITE_ANY, &signature) => Writes::Arguments,
            _ if begins(CXX_WRITE_NOTHING, name) => Writes::Nothing,
            _ if begins(STREAM_OUTPUT, name) && !self.has_own_buffer => Writes::Nothing,
            _ if begins(CXX_WRITE_FIRST, name) => Writes::Argument(0),
            _ if begins(
                "_FortranAioInputInteger _FortranAioInputLogical _FortranAioInputAscii",
                name,
            ) =>
            {
                Writes::Argument(1)
            }
            _ if name.starts_with("_FortranA") => Writes::Arguments,
            _ => return None,
        })
    }

    fn of_rust(&self, item: &str, path: &str) -> Option<Writes> {
        let formats = !self.has_own_formatting;
        match item {
            "_print" | "_eprint" if formats => Some(Writes::Nothing),
            "format_inner" if formats => Some(Writes::Argument(0)),
            "clone" if path.starts_with("<alloc::string::String as") => Some(Writes::Argument(0)),
            "from_utf8" | "from_utf8_lossy" => Some(Writes::Arguments),
            "sqrt_approx"
            | "now"
            | "elapsed"
            | "memchr_aligned"
            | "do_count_chars"
            | "char_count_general_case" => Some(Writes::Nothing),
            _ => None,
        }
    }
}

/// Whether a function of Rust implements a trait of `core::fmt` for a type that is not the library's.
fn formats_own_type(function: &Function) -> bool {
    let name = &function.name;
    let subject = (name.split_once(" as core::fmt::").map(|it| it.0)).or_else(|| {
        name.split_once("impl core::fmt::")?.1.split_once(" for ")?.1.split('>').next()
    });
    let is_own = |ty: &str| {
        ty.contains("::") && !begins("core:: alloc:: std::", ty) || ty.starts_with("dyn ")
    };
    subject.is_some_and(|it| is_own(it.trim_start_matches(['<', '&'])) || it.contains("FromFn"))
}

/// Whether a witness may have a stub write through its arguments. What a function of C++'s or
/// Rust's library writes obeys rules that made-up bytes would break. But a file may hold anything.
pub(crate) fn may_invent_writes(stub: &Function) -> bool {
    let is_standard = begins("_ZSt _ZNS _ZNKS", &stub.symbol) || rust_item(&stub.symbol).is_some();
    !is_standard || begins("_ZNSt14basic_ifstreamIc _ZNSt13basic_fstreamIc", &stub.symbol)
}

/// Whether a stub makes or reads a text that runs do not compute, so that no witness may pass it.
pub(crate) fn is_beyond_witnesses(stub: &Function) -> bool {
    let symbol = &stub.symbol;
    let is_of_text = symbol.contains("stringstreamIcSt11char_traitsIcESaIcEE");
    is_of_text && (symbol.contains("3strE") || symbol.contains("C1ERKNS_12basic_string"))
        || matches!(
            rust_item(symbol),
            Some("format_inner" | "clone" | "from_utf8" | "from_utf8_lossy")
        )
}

/// What the standards promise of the results of the known stubs of a program.
pub(crate) fn contracts(program: &Program) -> Vec<Assumption> {
    let known = KnownStubs::of(program);
    let stubs = program.functions.iter().filter(|it| it.is_stub() && known.writes(it).is_some());
    let contracts = stubs.filter_map(|stub| {
        let expression = match plain_name(&stub.symbol) {
            "drand48" | "erand48" => "result == 0 || result >= 0x1p-48 && result < 1",
            "mrand48" | "jrand48" => "result >= -0x1p31 && result < 0x1p31",
            "nrand48" | "rand_r" => "result >= 0 && result < 0x1p31",
            "isatty" => "result == 0 || result == 1",
            "write" | "pwrite" | "send" | "sendto" => {
                "result == -1 || result >= 0 && result <= argument3"
            }
            "strftime" => "result == 0 || result < argument2",
            "open" | "open64" | "creat" | "dup" | "dup2" | "socket" | "accept" | "fileno"
            | "ftell" | "ftello" | "lseek" | "lseek64" | "getline" | "getdelim" | "poll"
            | "select" => "result >= -1",
            "close" | "unlink" | "mkdir" | "rmdir" | "access" | "chdir" | "fsync" | "bind"
            | "listen" | "connect" | "stat" | "stat64" | "lstat" | "lstat64" | "fstat"
            | "fstat64" | "pipe" | "nanosleep" | "fseek" | "fseeko" | "remove" | "rename" => {
                "result == 0 || result == -1"
            }
            "_ZNSt6chrono3_V212steady_clock3nowEv" => "result >= 0",
            "_ZNSi3getEv" | "_ZNSi4peekEv" => "result >= -1 && result <= 255",
            _ => return None,
        };
        let subject = Subject::Stub(stub.symbol.clone());
        Some(Assumption { subject, expression: expression.to_owned() })
    });
    contracts.collect()
}
