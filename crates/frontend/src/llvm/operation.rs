//! What a statement does. Constrained floating-point calls are read as the plain operations.

use super::parser::Parser;
use super::{Call, Lexer, NodeId, Operand, Operation, Term, Token, Ty};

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
                let (atomic, volatile) = (self.keyword("atomic"), self.flags("volatile"));
                let (ty, text) = self.written_type()?;
                Operation::Load(atomic, ty, text, self.next_operand()?, volatile)
            }
            "store" => {
                let volatile = self.flags("volatile");
                Operation::Store(self.operand()?, self.next_operand()?, volatile)
            }
            "atomicrmw" => {
                self.keyword("volatile");
                Operation::Update(self.word()?, self.operand()?, self.next_operand()?)
            }
            "cmpxchg" => {
                let is_weak = self.keyword("weak");
                self.keyword("volatile");
                Operation::Exchange(
                    is_weak,
                    self.operand()?,
                    self.next_operand()?,
                    self.next_operand()?,
                )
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
