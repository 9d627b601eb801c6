//! `floatproof replay`

use std::path::PathBuf;

use anyhow::{Context, bail};
use clap::Args;
use floatproof_driver::Budget;
use floatproof_driver::replay::{Replayed, Replayer, TestLanguage, load_again, reproducer};
use floatproof_report::text::render_finding;
use floatproof_report::{Check, Finding, Report, Sources, counted, listed, printable};

use super::files::{ensure_distinct, ensure_no_source, real_path, write_file};
use super::status::Status;
use super::terminal::{print, tell};

#[derive(Args)]
#[command(after_help = "Examples:
  floatproof replay report.json
  floatproof replay report.json 7f3a --emit-c fault.c   # its first comment has the build command

Run it in the folder where the report was made. Exit status: 0 no input raises any more,
1 one still does, 2 bad usage, 3 an input could not be run to its end.")]
pub struct Arguments {
    /// A report of `floatproof check --format json`
    report: PathBuf,
    /// A finding's id, or its start; without one, every finding that is not suppressed
    id: Option<String>,
    /// Write the finding as a stand-alone C program, which fails while the fault is there
    #[arg(long, value_name = "FILE", group = "test")]
    emit_c: Option<PathBuf>,
    /// The same as a C++ program, which uses the classes as a caller would
    #[arg(long, value_name = "FILE", group = "test")]
    emit_cpp: Option<PathBuf>,
    /// The same as a test to add to a Rust crate
    #[arg(long, value_name = "FILE", group = "test")]
    emit_rust: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, budget: &Budget) -> anyhow::Result<Status> {
    let report = Report::read(&arguments.report)?;
    let findings = chosen(&report, arguments.id.as_deref())?;
    let loaded = load_again(&report.header, budget).with_context(|| {
        format!("cannot load the code of {} from this folder", arguments.report.display())
    })?;
    let tests = [
        (TestLanguage::C, &arguments.emit_c),
        (TestLanguage::Cpp, &arguments.emit_cpp),
        (TestLanguage::Rust, &arguments.emit_rust),
    ];
    if let Some((language, path)) =
        tests.into_iter().find_map(|(it, path)| Some((it, path.as_ref()?)))
    {
        let [(check, finding)] = findings[..] else {
            bail!("a test holds one finding, but the report has {}; give an id", findings.len());
        };
        ensure_no_source(&loaded, path)?;
        ensure_distinct([arguments.report.as_path(), path].into_iter())?;
        let text = reproducer(
            &loaded,
            check,
            &finding.witness,
            (language, &std::path::absolute(real_path(path))?),
        )?;
        write_file(path, &text)?;
        tell(format!("wrote {}; its first comment says how to use it", path.display()));
        return Ok(Status::Success);
    }
    let is_late = || budget.is_past_grace_period();
    let replayer = Replayer::new(&loaded, &is_late);
    if let Err(reason) = &replayer.runner {
        tell(format!("warning: only the interpreter runs the inputs: {reason}"));
    }
    let (mut raising, mut clean, sources) = (0, 0, Sources::default());
    for (old, finding) in findings.iter().take_while(|_| budget.stopped().is_none()) {
        let was = printable(&format!("{} {}: {}", old.id, old.place, old.kind));
        print(&match replayer.replay(old, &finding.witness) {
            Replayed::Raises(check) => {
                raising += 1;
                match check.finding() {
                    Some(finding) if findings.len() == 1 => {
                        render_finding(&check, finding, &sources)
                    }
                    _ if check.id == old.id => format!("{was} is still raised\n"),
                    _ => printable(&format!(
                        "{was}: the input now raises {} at {}\n",
                        check.kind, check.place
                    )),
                }
            }
            Replayed::Clean(how) => {
                clean += 1;
                printable(&format!("{was} is no longer raised: {how}\n"))
            }
            Replayed::Undecided(why) => printable(&format!("{was} cannot be replayed: {why}\n")),
        })?;
    }
    let undecided = findings.len() - raising - clean;
    let rest = if undecided == 0 { String::new() } else { format!(", {undecided} not replayed") };
    let total = counted(findings.len(), "input");
    print(&format!("{total}: {raising} still raising, {clean} no longer{rest}\n"))?;
    Ok(match (raising, undecided) {
        (0, 0) => Status::Success,
        (0, _) => Status::Incomplete,
        _ => Status::Findings,
    })
}

fn chosen<'r>(
    report: &'r Report,
    id: Option<&str>,
) -> anyhow::Result<Vec<(&'r Check, &'r Finding)>> {
    let mut findings = report.findings();
    findings
        .retain(|(check, _)| id.map_or(check.suppressed.is_none(), |id| check.id.starts_with(id)));
    let ids = |findings: &[(&Check, &Finding)]| {
        listed(&findings.iter().map(|(check, _)| &check.id).collect::<Vec<_>>())
    };
    match (id, findings.len()) {
        (Some(_), 0) if report.findings().is_empty() => bail!("the report has no finding"),
        (Some(id), 0) => {
            bail!("no finding has the id {id}; the report has {}", ids(&report.findings()))
        }
        (Some(id), 2..) => bail!("{id} is the start of {}; give more of it", ids(&findings)),
        _ => Ok(findings),
    }
}
