//! Which functions callers can name, and which types only their own code can write.

mod handed_out;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use floatproof_program::UnitId;

use crate::compile::{Build, RustFile, member_functions, member_key};
use crate::debug_info::is_in_library;
use crate::llvm::{Item, ItemKind, Linkage, Node};
use crate::names::{demangled, file_path, qualified_name};
use crate::records::{Access, access, field_accesses, identity, is_own, is_record, signature};
use crate::{Language, Unit};

/// Who can call a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Visibility {
    Public,
    /// Any caller that has its header, from which it is compiled wherever it is used.
    Inline,
    /// Only its own library, but perhaps code of that which is not in the program.
    Restricted,
    /// Only code that is in the program.
    Private,
}

/// A function with a body.
#[derive(Clone, Copy)]
pub(crate) struct Defined<'b> {
    pub unit: UnitId,
    pub item: &'b Item,
    pub debug: Option<Node<'b>>,
}

pub(crate) struct Visibilities<'b> {
    build: &'b Build,
    /// The functions of all units.
    pub functions: Vec<Defined<'b>>,
    /// The text of Rust's files.
    texts: HashMap<PathBuf, Vec<u8>>,
    /// For each member function of the user's classes, the first unit that has its body.
    members: OnceCell<HashMap<String, UnitId>>,
    with_member_pointers: OnceCell<HashSet<String>>,
}

/// The class that declares a function, and that declaration.
pub(crate) fn declaration(debug: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let member = debug.link("declaration")?;
    Some((member.link("scope").filter(|&it| is_record(it) && is_own(it))?, member))
}

impl<'b> Visibilities<'b> {
    pub fn new(build: &'b Build) -> Self {
        let (mut functions, mut texts) = (Vec::new(), HashMap::new());
        for (id, unit) in build.units.enumerated() {
            let all = unit.module.items.iter().filter(|item| item.kind == ItemKind::Function);
            for item in all.filter(|item| item.linkage != Linkage::Declared) {
                let debug = unit.module.subprogram(item);
                let is_rust =
                    |it: &Node<'_>| unit.recipe.language == Language::Rust && !is_in_library(*it);
                if let Some(file) = debug.filter(is_rust).and_then(|it| it.link("file")) {
                    let read = |path: &PathBuf| std::fs::read(path).unwrap_or_default();
                    texts.entry(file_path(unit, file)).or_insert_with_key(read);
                }
                functions.push(Defined { unit: id, item, debug });
            }
        }
        Self {
            build,
            functions,
            texts,
            members: OnceCell::new(),
            with_member_pointers: OnceCell::new(),
        }
    }

    /// That of each of [`Visibilities::functions`].
    pub fn all(&self) -> Vec<Visibility> {
        let files: HashMap<&Path, RustFile<'_>> =
            self.texts.iter().map(|(path, text)| (path.as_path(), RustFile::new(text))).collect();
        let mut complete = HashMap::new();
        let of = |&Defined { unit, item, debug }: &Defined<'b>| {
            let unit = &self.build.units[unit];
            let is_exported = item.linkage >= Linkage::Weak || unit.module.has_external_alias(item);
            let plain = if is_exported { Visibility::Public } else { Visibility::Private };
            match (debug, unit.recipe.language) {
                // Compilers also export some instances of the standard library's generic functions.
                (Some(debug), _) if is_in_library(debug) || unit.is_built_in() => {
                    Visibility::Private
                }
                (Some(debug), Language::Rust) if is_exported => of_rust(unit, item, debug, &files),
                (Some(debug), Language::Cpp)
                    if item.linkage != Linkage::Internal || is_exported =>
                {
                    let Some((class, member)) = declaration(debug) else {
                        return if is_exported { plain } else { Visibility::Inline };
                    };
                    let mut is_complete = || {
                        *complete
                            .entry(identity(class))
                            .or_insert_with(|| self.is_complete(class, self.build.source_count))
                    };
                    match access(class, member) {
                        Access::Private if !member.has_flag("DISPFlagVirtual") && is_complete() => {
                            Visibility::Private
                        }
                        Access::Private if !member.has_flag("DISPFlagVirtual") => {
                            Visibility::Restricted
                        }
                        _ if is_exported => plain,
                        _ => Visibility::Inline,
                    }
                }
                _ => plain,
            }
        };
        let mut all = Vec::from_iter(self.functions.iter().map(of));
        self.unhide(&mut all);
        self.publish_closures(&mut all);
        all
    }

    /// Whether any unit has a pointer to a field of a class, through which other code can write that.
    fn has_member_pointer(&self, class: Node<'_>) -> bool {
        let classes = self.with_member_pointers.get_or_init(|| {
            let modules = self.build.units.iter().filter(|it| it.recipe.language == Language::Cpp);
            let all = modules
                .flat_map(|it| it.module.all_of("DIDerivedType(tag: DW_TAG_ptr_to_member_type"));
            let to_fields = all
                .filter(|it| it.link("baseType").is_none_or(|it| it.class != "DISubroutineType"));
            to_fields.filter_map(|it| Some(qualified_name(it.link("extraData")?))).collect()
        });
        classes.contains(&qualified_name(class))
    }

    /// Whether the first so many units have all code that can name the private members of a class.
    fn is_complete(&self, class: Node<'_>, units: usize) -> bool {
        let bodies = self.members.get_or_init(|| {
            let own =
                self.functions.iter().filter_map(|it| Some((declaration(it.debug?)?, it.unit)));
            own.rev().map(|((class, member), unit)| (member_key(class, member), unit)).collect()
        });
        let classes = &self.build.classes;
        let is_called = |member: Node<'_>| {
            let symbol = String::from_utf8_lossy(&member.bytes("linkageName")).into_owned();
            self.build.units.iter().any(|unit| unit.module.item(&symbol).is_some())
        };
        let has_body = |member: Node<'_>| {
            let key = member_key(class, member);
            // A private member that no body calls, or the compiler's own copy, changes nothing.
            bodies.get(&key).is_some_and(|unit| (unit.0 as usize) < units)
                || classes.trivial.contains(&key)
                || member.has_flag("DIFlagArtificial")
                || access(class, member) == Access::Private
                    && !member.has_flag("DISPFlagVirtual")
                    && !bodies.contains_key(&key)
                    && !is_called(member)
        };
        classes.closed.contains(&identity(class)) && member_functions(class).all(has_body)
    }

    /// Whether only the code of the program can name the fields of a record, which a unit declares.
    /// For C and Rust, `home` is a function in the file that does.
    pub fn seals(&self, unit: UnitId, record: Node<'b>, home: Option<Defined<'b>>) -> bool {
        let unit = &self.build.units[unit];
        let is_private = field_accesses(record).iter().all(|&it| it == Access::Private);
        match unit.recipe.language {
            Language::Cpp => {
                is_private
                    && self.is_complete(record, self.build.units.len())
                    && self.has_own_default(record)
                    && !self.has_member_pointer(record)
            }
            Language::Rust => {
                let file = home.and_then(|it| it.debug?.link("file"));
                let text = file.and_then(|it| self.texts.get(&file_path(unit, it)));
                is_private && text.is_some_and(|it| RustFile::new(it).seals(&record.name()))
            }
            Language::C => {
                let is_header = unit.recipe.path.extension().is_some_and(|it| it != "c");
                !is_header
                    && record
                        .link("file")
                        .is_some_and(|it| file_path(unit, it).ends_with(&unit.recipe.path))
            }
            Language::Fortran => false,
        }
    }

    /// Without a constructor of its own, a class has one that the compiler writes. If that does
    /// nothing, no code shows it.
    fn has_own_default(&self, class: Node<'_>) -> bool {
        let name = class.name();
        let is_constructor = |it: Node<'_>| Some(&*it.name()) == name.split('<').next();
        let mut all = class.list("elements").into_iter().flatten();
        all.any(|it| {
            it.class == "DISubprogram"
                && is_constructor(it)
                && (!it.has_flag("DIFlagArtificial") || signature(it).len() == 2)
        })
    }
}

/// Whether a Rust function is compiled again wherever it is used.
fn is_copied(unit: &Unit, item: &Item, debug: Node<'_>) -> bool {
    debug.name().contains('<') || unit.module.has_attribute(item, &["inlinehint", "alwaysinline"])
}

/// rustc marks what no other crate links to. That is all that is private or inline, except what
/// inline and generic functions call.
fn of_rust(
    unit: &Unit,
    item: &Item,
    debug: Node<'_>,
    files: &HashMap<&Path, RustFile<'_>>,
) -> Visibility {
    let (name, is_local) = (debug.name(), debug.has_flag("DISPFlagLocalToUnit"));
    let plain = name.split('<').next().unwrap_or_default();
    let file = debug.link("file").and_then(|it| files.get(file_path(unit, it).as_path()));
    let says_public =
        file.zip(debug.number("line")).and_then(|(file, line)| file.says_public(plain, line));
    let is_of_trait = [" as ", " for "].iter().any(|word| demangled(&item.name).contains(word));
    match says_public {
        _ if name.starts_with('{') => Visibility::Private,
        _ if item.name == name || name == "main" => Visibility::Public,
        _ if is_local && !is_copied(unit, item, debug) => Visibility::Private,
        Some(false) if !is_of_trait && is_local => Visibility::Private,
        Some(false) if !is_of_trait => Visibility::Restricted,
        _ => Visibility::Public,
    }
}
