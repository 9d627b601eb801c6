//! The C text of one stub.

use super::values::declare;

/// A stub, and the statements for the calls that matter.
pub(super) struct Stub {
    /// The C type of its result.
    pub result: String,
    pub parameters: Vec<String>,
    pub answers: Vec<String>,
}

impl Stub {
    pub fn answer(&mut self, scenario: usize, call: usize, statements: &[String]) {
        let block = statements.iter().map(|line| format!("        {line}\n")).collect::<String>();
        self.answers.push(format!(
            "    if (floatproof_scenario == {scenario} && call == {call}) {{\n{block}    }}\n"
        ));
    }

    pub fn text(&self, number: usize, symbol: &str) -> String {
        let plain = symbol.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        let name = if plain { format!("stub_{symbol}") } else { format!("stub_{number}") };
        let list =
            if self.parameters.is_empty() { "void".to_owned() } else { self.parameters.join(", ") };
        let head = declare(&self.result, &format!("{name}({list})"));
        let counter = if self.answers.is_empty() {
            ""
        } else {
            "    static int call;\n    call += floatproof_scenario != 0;\n"
        };
        let end = if self.result == "void" {
            String::new()
        } else {
            format!("    return ({}){{0}};\n", self.result)
        };
        format!(
            "{head} __asm__({symbol:?});\n{head} {{\n{counter}{}{end}}}\n",
            self.answers.concat()
        )
    }
}
