//! What a statement does. Constrained floating-point calls are read as the plain operations.

use super::parser::Parser;
use super::{Lexer, NodeId, Operand, Term, Token, Ty};

/// The operation of a statement or of a constant expression. Labels are given by name.
#[derive(Clone, Debug)]
pub enum Operation<'a> {
    /// Arithmetic or logic: the opcode, whether it has `nsw`, and the operands.
    Binary(&'a str, bool, Operand<'a>, Operand<'a>),
    /// `fneg`
    Negate(Operand<'a>),
    /// `icmp` or `fcmp`, with its predicate.
    Compare(&'a str, Operand<'a>, Operand<'a>),
    /// A conversion: the opcode, the value, the new type and how that is written.
    Cast(&'a str, Operand<'a>, Ty, &'a str),
    /// `select`
    Select(Operand<'a>, Operand<'a>, Operand<'a>),
    /// `freeze`
    Freeze(Operand<'a>),
    /// `phi`: the value for each predecessor.
    Phi(Ty, Vec<(Operand<'a>, &'a str)>),
    /// `alloca`, with the number of elements if it is given.
    Allocate(Ty, Option<Operand<'a>>),
    /// `load`: the type, how it is written, the address, and whether it is volatile.
    Load(Ty, &'a str, Operand<'a>, bool),
    /// `store`: the value, the address, and whether it is volatile.
    Store(Operand<'a>, Operand<'a>, bool),
    /// `atomicrmw`: the operation, the address and the operand.
    Update(&'a str, Operand<'a>, Operand<'a>),
    /// `getelementptr`: the element type, the base and the indices.
    Address(Ty, Operand<'a>, Vec<Operand<'a>>),
    /// `extractvalue`, or `extractelement` at a constant index.
    Extract(Operand<'a>, Vec<u64>),
    /// `insertvalue`, or `insertelement` at a constant index.
    Insert(Operand<'a>, Operand<'a>, Vec<u64>),
    /// `shufflevector`
    Shuffle(Operand<'a>, Operand<'a>, Operand<'a>),
    /// `call` or `invoke`.
    Call(Call<'a>),
    /// Debug information: a source variable lies at this address.
    Declare(Term<'a>, NodeId),
    /// Other debug information, or a fence.
    Nothing,
    /// `landingpad`, and whether it has a `catch` clause.
    LandingPad(Ty, bool),
    /// `br` without a condition.
    Jump(&'a str),
    /// `br` with a condition.
    Branch(Operand<'a>, &'a str, &'a str),
    /// `switch`: the value, the default and the cases.
    Switch(Operand<'a>, &'a str, Vec<(i128, &'a str)>),
    /// `ret`
    Return(Option<Operand<'a>>),
    /// `unreachable` or `resume`.
    Leave,
    /// Something that is not understood, by its opcode.
    Unknown(&'a str),
}

/// A `call` or an `invoke`.
#[derive(Clone, Debug)]
pub struct Call<'a> {
    /// The type of the result.
    pub result: Ty,
    /// How that is written.
    pub result_text: &'a str,
    /// What is called.
    pub callee: Operand<'a>,
    /// The arguments, without metadata.
    pub arguments: Vec<Operand<'a>>,
    /// How the attributes of each argument are written.
    pub attributes: Vec<&'a str>,
    /// The arguments that point to a value of which the callee gets a copy, by index.
    pub by_value: Vec<usize>,
    /// For `invoke`, where it returns to and where an exception lands.
    pub labels: Option<(&'a str, &'a str)>,
}

impl<'a> Call<'a> {
    /// The symbol that is called, through any casts.
    pub fn symbol(&self) -> Option<&'a str> {
        self.callee.term.symbol()
    }
}

impl<'a> Term<'a> {
    /// The symbol whose address this is, through any casts.
    pub fn symbol(&self) -> Option<&'a str> {
        match self {
            Term::Global(name) => Some(name),
            Term::Expression(operation) => match &**operation {
                Operation::Cast("bitcast", operand, ..) => operand.term.symbol(),
                _ => None,
            },
            _ => None,
        }
    }
}

fn is_binary(opcode: &str) -> bool {
    matches!(opcode, "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "add" | "sub" | "mul")
        || matches!(opcode, "sdiv" | "udiv" | "srem" | "urem" | "and" | "or" | "xor")
        || matches!(opcode, "shl" | "lshr" | "ashr")
}

fn is_cast(opcode: &str) -> bool {
    matches!(opcode, "fptrunc" | "fpext" | "fptosi" | "fptoui" | "sitofp" | "uitofp")
        || matches!(opcode, "trunc" | "zext" | "sext" | "bitcast" | "addrspacecast")
        || matches!(opcode, "ptrtoint" | "ptrtoaddr" | "inttoptr")
}

impl<'a> Parser<'a> {
    pub fn operation(&mut self, opcode: &'a str) -> Option<Operation<'a>> {
        Some(match opcode {
            "tail" | "musttail" | "notail" => self.word().and_then(|_| self.call())?,
            "call" | "invoke" => self.call()?,
            "load" => {
                let volatile = self.flags("volatile");
                let (ty, text) = self.written_type()?;
                Operation::Load(ty, text, self.next_operand()?, volatile)
            }
            "store" => {
                let volatile = self.flags("volatile");
                Operation::Store(self.operand()?, self.next_operand()?, volatile)
            }
            "atomicrmw" => {
                self.keyword("volatile");
                Operation::Update(self.word()?, self.operand()?, self.next_operand()?)
            }
            "alloca" => {
                self.flags("");
                let ty = self.ty()?;
                let counted = self.sign(',')
                    && matches!(self.lexer.peek(), Token::Word(word) if word.starts_with('i'));
                Operation::Allocate(ty, if counted { Some(self.operand()?) } else { None })
            }
            "phi" => self.phi()?,
            "fence" => Operation::Nothing,
            "landingpad" => {
                Operation::LandingPad(self.ty()?, self.lexer.any(|t| t == Token::Word("catch")))
            }
            "br" if self.lexer.peek() == Token::Word("label") => Operation::Jump(self.label()?),
            "br" => Operation::Branch(self.operand()?, self.label()?, self.label()?),
            "switch" => self.switch()?,
            "ret" if self.bare_void() => Operation::Return(None),
            "ret" => Operation::Return(Some(self.operand()?)),
            "unreachable" | "resume" => Operation::Leave,
            _ => self.computation(opcode)?,
        })
    }

    /// The operations that can also be constant expressions.
    pub fn computation(&mut self, opcode: &'a str) -> Option<Operation<'a>> {
        if matches!(opcode, "icmp" | "fcmp") {
            let start = self.lexer.offset();
            self.flags("");
            let predicate = self.lexer.since(start).rsplit(' ').next()?;
            let (a, b) = self.operand_pair()?;
            return Some(Operation::Compare(predicate, a, b));
        }
        let no_signed_wrap = self.flags("nsw");
        Some(match opcode {
            "getelementptr" => {
                let (ty, base) = (self.ty()?, self.next_operand()?);
                let mut indices = Vec::new();
                while self.more() {
                    self.keyword("inrange");
                    indices.push(self.operand()?);
                }
                Operation::Address(ty, base, indices)
            }
            "fneg" => Operation::Negate(self.operand()?),
            "freeze" => Operation::Freeze(self.operand()?),
            "select" => {
                Operation::Select(self.operand()?, self.next_operand()?, self.next_operand()?)
            }
            "shufflevector" => {
                Operation::Shuffle(self.operand()?, self.next_operand()?, self.next_operand()?)
            }
            "extractvalue" | "extractelement" => Operation::Extract(self.operand()?, self.path()?),
            "insertvalue" | "insertelement" => {
                Operation::Insert(self.operand()?, self.next_operand()?, self.path()?)
            }
            _ if is_binary(opcode) => {
                let (a, b) = self.operand_pair()?;
                Operation::Binary(opcode, no_signed_wrap, a, b)
            }
            _ if is_cast(opcode) => {
                let value = self.operand().filter(|_| self.keyword("to"))?;
                let (ty, text) = self.written_type()?;
                Operation::Cast(opcode, value, ty, text)
            }
            _ => return None,
        })
    }

    /// A `#dbg_declare` record, from its bracket on.
    pub fn declare_record(&mut self) -> Option<Operation<'a>> {
        self.expect('(')?;
        let address = self.metadata_term();
        self.expect(',')?;
        Some(Operation::Declare(address, NodeId::of(self.lexer.token())?))
    }

    /// Takes a comma, unless metadata follows it.
    fn more(&mut self) -> bool {
        self.sign(',') && !matches!(self.lexer.peek(), Token::Metadata(_))
    }

    fn next_operand(&mut self) -> Option<Operand<'a>> {
        self.expect(',')?;
        self.operand()
    }

    /// Two operands of one type, which only a constant expression repeats.
    fn operand_pair(&mut self) -> Option<(Operand<'a>, Operand<'a>)> {
        let first = self.operand()?;
        self.expect(',')?;
        self.keyword(first.type_text);
        let second = self.operand_of(first.ty.clone(), first.type_text)?;
        Some((first, second))
    }

    fn bare_void(&self) -> bool {
        let mut ahead = self.lexer;
        ahead.token() == Token::Word("void") && ahead.token() != Token::Sign('(')
    }

    fn path(&mut self) -> Option<Vec<u64>> {
        let mut path = Vec::new();
        while self.more() {
            let word = self.word()?;
            path.push(if word.starts_with('i') { self.word()? } else { word }.parse().ok()?);
        }
        Some(path)
    }

    fn label(&mut self) -> Option<&'a str> {
        self.sign(',');
        self.keyword("label").then(|| self.local())?
    }

    fn phi(&mut self) -> Option<Operation<'a>> {
        self.flags("");
        let (ty, text) = self.written_type()?;
        let mut incoming = Vec::new();
        while self.sign('[') {
            let value = self.operand_of(ty.clone(), text).filter(|_| self.sign(','))?;
            incoming.push((value, self.local().filter(|_| self.sign(']'))?));
            self.sign(',');
        }
        Some(Operation::Phi(ty, incoming))
    }

    fn switch(&mut self) -> Option<Operation<'a>> {
        let (value, default) = (self.operand()?, self.label()?);
        self.expect('[')?;
        let mut cases = Vec::new();
        while !self.sign(']') {
            let Term::Int(case) = self.operand()?.term else { return None };
            cases.push((case, self.label()?));
        }
        Some(Operation::Switch(value, default, cases))
    }

    fn call(&mut self) -> Option<Operation<'a>> {
        self.flags("");
        let (result, written) = self.written_type()?;
        let callee = self.operand_of(Ty::Pointer, "")?;
        self.expect('(')?;
        let (mut attributes, mut by_value, mut count) = (Vec::new(), Vec::new(), 0);
        let all = self.list(')', |parser| {
            let (ty, text) = parser.written_type()?;
            let start = parser.lexer.offset();
            by_value.extend(parser.attributes().by_value.map(|_| count));
            attributes.extend((ty != Ty::Metadata).then(|| parser.lexer.since(start)));
            count += 1;
            parser.operand_of(ty, text)
        })?;
        let (metadata, arguments): (Vec<_>, _) =
            all.into_iter().partition(|argument| matches!(argument.ty, Ty::Metadata));
        let labels = match self.lexer.find(|&token| token == Token::Word("to")) {
            Some(_) => Some((self.label()?, self.keyword("unwind").then(|| self.label())??)),
            None => None,
        };
        let result_text = without_parameters(written);
        let call = Call { result, result_text, callee, arguments, attributes, by_value, labels };
        plain_form(call, &metadata)
    }
}

/// The result of a function type such as `i32 (ptr, ...)`; any other type as it is.
fn without_parameters(written: &str) -> &str {
    let mut lexer = Lexer::new(written);
    let mut last_group = 0;
    while lexer.peek() != Token::End {
        last_group = lexer.offset();
        lexer.skip_group();
    }
    if written[last_group..].starts_with(" (") { &written[..last_group] } else { written }
}

/// The operation that a call of an intrinsic stands for, or else the call.
fn plain_form<'a>(call: Call<'a>, metadata: &[Operand<'a>]) -> Option<Operation<'a>> {
    let symbol = call.symbol().unwrap_or_default();
    if let Some(kind) = symbol.strip_prefix("llvm.dbg.") {
        let (address, variable) = (metadata.first()?, metadata.get(1));
        return Some(match variable.and_then(|node| NodeId::of(Lexer::new(node.text).token())) {
            Some(variable) if kind == "declare" => {
                Operation::Declare(address.term.clone(), variable)
            }
            _ => Operation::Nothing,
        });
    }
    let constrained = symbol.strip_prefix("llvm.experimental.constrained.");
    let opcode = constrained.and_then(|name| name.split('.').next()).unwrap_or_default();
    Some(match (opcode, &call.arguments[..]) {
        ("fcmp" | "fcmps", [a, b]) => Operation::Compare(
            metadata.first()?.text.trim_matches(['!', '"']),
            a.clone(),
            b.clone(),
        ),
        (_, [a, b]) if is_binary(opcode) => Operation::Binary(opcode, false, a.clone(), b.clone()),
        (_, [a]) if is_cast(opcode) && opcode != "trunc" => {
            Operation::Cast(opcode, a.clone(), call.result, call.result_text)
        }
        _ => Operation::Call(call),
    })
}
