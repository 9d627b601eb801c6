//! Reading clang's coverage mapping: the regions of each function, and what counts each.
//!
//! The format is LLVM's "Code Coverage Mapping Format", version 6 and later.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use crate::llvm::{Lexer, Module, unescape};

/// The top bit of a region's last column marks the space between two statements.
const GAP: u32 = 1 << 31;

/// A region's header is a count, unless its low two bits are zero. Then this bit marks the use of a
/// macro, and the bits above it hold that macro's file number or else the kind of the region.
const EXPANSION: usize = 4;
const SKIPPED_KIND: usize = 2;
const BRANCH_KIND: usize = 4;

/// A line and a column.
pub(crate) type Point = (u32, u32);

/// A stretch of one of the unit's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    pub file: usize,
    pub start: Point,
    pub end: Point,
}

impl Span {
    pub fn contains(&self, other: &Span) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }
}

/// How often something runs, in terms of the function's counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Count {
    Zero,
    Counter(usize),
    /// The difference of the expression with this index.
    Difference(usize),
    Sum(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum RegionKind {
    Code(Count),
    /// How often a condition is false, and how often true.
    Branch([Count; 2]),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Region {
    pub kind: RegionKind,
    /// Where it is spelt, which may be in a macro.
    pub spelling: Span,
    /// The use of the outermost macro that holds it.
    pub expansion: Option<Span>,
}

impl Region {
    /// Where it stands in the function.
    pub fn place(&self) -> Span {
        self.expansion.unwrap_or(self.spelling)
    }
}

#[derive(Debug)]
pub(super) struct Mapping {
    pub expressions: Vec<[Count; 2]>,
    pub regions: Vec<Region>,
}

/// The bytes of the string in a variable's initial value.
fn string_in(module: &Module, variable: &str) -> Option<Vec<u8>> {
    let (_, rest) = module.item_text(module.item(variable)?).split_once(" c\"")?;
    Some(unescape(rest.split('"').next()?))
}

/// The files that the spans of a unit refer to.
pub(super) fn files(module: &Module) -> Option<Vec<PathBuf>> {
    let bytes = string_in(module, "__llvm_coverage_mapping")?;
    let mut reader = Reader(&bytes);
    let (count, _, compressed) = (reader.number()?, reader.number()?, reader.number()?);
    let mut paths: Vec<PathBuf> = Vec::new();
    for _ in 0..count {
        let length = reader.number().filter(|_| compressed == 0)?;
        let name = OsStr::from_bytes(reader.0.split_off(..length)?);
        // The first is the folder that the others are relative to.
        paths.push(paths.first().map_or(name.into(), |folder| folder.join(name)));
    }
    Some(paths)
}

/// The encoded mapping of the function that this increment of a counter belongs to.
pub(super) fn record(module: &Module, increment: &str) -> Option<Vec<u8>> {
    let variable = Lexer::new(increment).globals().find(|name| name.starts_with("__profn_"))?;
    let digest = md5::compute(string_in(module, variable)?);
    let hash = u64::from_le_bytes(*digest.first_chunk()?);
    string_in(module, &format!("__covrec_{hash:X}u"))
}

impl Mapping {
    /// Decodes the record of a function in a unit with so many files.
    pub fn read(record: &[u8], file_count: usize) -> Option<Self> {
        let mapping = Reader(record).mapping()?;
        mapping.regions.iter().all(|region| region.place().file < file_count).then_some(mapping)
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    /// An unsigned LEB128 number.
    fn number(&mut self) -> Option<usize> {
        let length = self.0.iter().take(9).position(|byte| byte & 0x80 == 0)? + 1;
        let bytes = self.0.split_off(..length)?;
        Some(bytes.iter().rev().fold(0, |sum, byte| sum << 7 | usize::from(byte & 0x7f)))
    }

    fn small(&mut self) -> Option<u32> {
        self.number()?.try_into().ok()
    }

    fn count(&mut self) -> Option<Count> {
        self.number().map(decode_count)
    }

    fn list<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| read(self)).collect()
    }

    fn mapping(&mut self) -> Option<Mapping> {
        // Each expansion of a macro has a file number of its own.
        let files = self.list(Self::number)?;
        let expressions = self.list(|reader| Some([reader.count()?, reader.count()?]))?;
        let mut uses: Vec<Option<(usize, Span)>> = vec![None; files.len()];
        let mut found = Vec::new();
        for (number, &file) in files.iter().enumerate() {
            let mut line = 0_u32;
            for _ in 0..self.number()? {
                let head = self.number()?;
                let kind = match head {
                    _ if head == 0 || head & 3 != 0 => Some(RegionKind::Code(decode_count(head))),
                    _ if head & EXPANSION != 0 || head >> 3 == SKIPPED_KIND => None,
                    _ if head >> 3 == BRANCH_KIND => {
                        let (taken, not_taken) = (self.count()?, self.count()?);
                        Some(RegionKind::Branch([not_taken, taken]))
                    }
                    _ => return None,
                };
                line = line.checked_add(self.small()?)?;
                let start = (line, self.small()?);
                let end = (line.checked_add(self.small()?)?, self.small()?);
                let span = Span { file, start, end };
                if head & 7 == EXPANSION {
                    *uses.get_mut(head >> 3)? = Some((number, span));
                }
                found.extend(kind.filter(|_| end.1 & GAP == 0).map(|kind| (number, kind, span)));
            }
        }
        let regions = found.into_iter().map(|(number, kind, spelling)| {
            let outer = std::iter::successors(uses[number], |&(number, _)| uses[number]);
            let expansion = outer.take(files.len()).last().map(|(_, span)| span);
            Region { kind, spelling, expansion }
        });
        Some(Mapping { expressions, regions: regions.collect() })
    }
}

fn decode_count(code: usize) -> Count {
    match code & 3 {
        0 => Count::Zero,
        1 => Count::Counter(code >> 2),
        2 => Count::Difference(code >> 2),
        _ => Count::Sum(code >> 2),
    }
}
