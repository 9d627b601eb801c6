//! An input by its names in the source.

use floatproof_program::{Call, Datum, Input, Passing, Shape, Signedness};
use floatproof_report::{Assignment, Witness};

use crate::load::Loaded;

impl Loaded {
    /// The reverse of [`Loaded::witness`].
    pub fn input(&self, witness: &Witness) -> anyhow::Result<Input> {
        anyhow::bail!("cannot read {}", witness.text)
    }

    /// An input as reports give it.
    pub fn witness(&self, input: &Input) -> Witness {
        let program = &self.project.program;
        let Some(Call { function, arguments }) = input.calls.last() else {
            return Witness::default();
        };
        let function = &program.functions[*function];
        let (mut inputs, mut shown) = (Vec::new(), Vec::new());
        for parameter in &function.source_parameters {
            let Passing::Direct(parts) = &parameter.passing else { continue };
            let shape = &program.source_types[parameter.source_type].shape;
            let (value, short) = match parts.first().and_then(|&(index, _)| arguments.get(index)) {
                Some(Datum::Float(value)) => (value.to_hex(), value.to_string()),
                Some(&Datum::Int { width, bits }) => {
                    let text = if *shape == Shape::Int(Signedness::Unsigned) {
                        bits.to_string()
                    } else {
                        ((bits << (128 - width)) as i128 >> (128 - width)).to_string()
                    };
                    (text.clone(), text)
                }
                _ => continue,
            };
            shown.push(format!("{} = {short}", parameter.name));
            inputs.push(Assignment { name: parameter.name.clone(), value });
        }
        let text = format!("{}({})", function.name, shown.join(", "));
        Witness { function: function.name.clone(), inputs, text, ..Witness::default() }
    }
}
