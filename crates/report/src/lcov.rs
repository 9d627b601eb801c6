//! The lcov tracefile, which `genhtml` and editors read.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::{CoverReport, Coverage, Criterion, FileLines, Objective};

/// One record for each source file. A count is 1 if a test meets the objective, else 0: the format
/// has no word for "infeasible".
pub fn render(report: &CoverReport) -> String {
    let mut files: BTreeMap<&str, Vec<&Objective>> = BTreeMap::new();
    for objective in &report.objectives {
        files.entry(&objective.place.file).or_default().push(objective);
    }
    let mut out = String::new();
    for lines in &report.files {
        let objectives = files.get(lines.file.as_str()).map_or(&[][..], Vec::as_slice);
        let _ = writeln!(out, "TN:floatproof\nSF:{}", lines.file);
        push_functions(&mut out, objectives);
        push_branches(&mut out, objectives);
        push_lines(&mut out, lines);
        out.push_str("end_of_record\n");
    }
    out
}

fn hits(objective: &Objective) -> usize {
    usize::from(matches!(objective.verdict, Coverage::Covered { .. }))
}

fn push_functions(out: &mut String, objectives: &[&Objective]) {
    let mut functions: BTreeMap<&str, (u32, usize)> = BTreeMap::new();
    for objective in objectives {
        let (line, count) = functions.entry(&objective.function).or_insert((u32::MAX, 0));
        *line = objective.place.line.min(*line);
        *count = hits(objective).max(*count);
    }
    for (name, (line, count)) in &functions {
        let _ = writeln!(out, "FN:{line},{name}\nFNDA:{count},{name}");
    }
    let hit: usize = functions.values().map(|&(_, count)| count).sum();
    let _ = writeln!(out, "FNF:{}\nFNH:{hit}", functions.len());
}

fn push_branches(out: &mut String, objectives: &[&Objective]) {
    let is_branch = |kind| matches!(kind, Criterion::Branch | Criterion::Mcdc | Criterion::Path);
    let branches: Vec<_> = objectives.iter().filter(|each| is_branch(each.kind)).collect();
    for on_line in branches.chunk_by(|a, b| a.place.line == b.place.line) {
        for (index, branch) in on_line.iter().enumerate() {
            let _ = writeln!(out, "BRDA:{},0,{index},{}", branch.place.line, hits(branch));
        }
    }
    let hit: usize = branches.iter().map(|branch| hits(branch)).sum();
    let _ = writeln!(out, "BRF:{}\nBRH:{hit}", branches.len());
}

fn push_lines(out: &mut String, FileLines { run, missed, .. }: &FileLines) {
    let counts = run.iter().map(|line| (line, 1)).chain(missed.iter().map(|line| (line, 0)));
    for (line, count) in counts.collect::<BTreeMap<_, _>>() {
        let _ = writeln!(out, "DA:{line},{count}");
    }
    let _ = writeln!(out, "LF:{}\nLH:{}", run.len() + missed.len(), run.len());
}
