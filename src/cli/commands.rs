//! What each command does with its arguments.

use std::io::{self, IsTerminal};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use rayon::ThreadPoolBuilder;

use super::Status;
use super::arguments::{
    AnalysisArgs, DemoArgs, ExportArgs, FitArgs, ReportArgs, Resources, Showing, TableOutput, WorkbenchArgs,
};
use super::console::{self, say, with_progress};
use super::destination::Destination;
use super::pages::{allow_huge_pages, suit_pages_to};
use crate::diagnosis::{Diagnosis, Session, Severity, Stage};
use crate::error::refuse;
use crate::export::{self, Contents, ResultTable, TableExport};
use crate::options::{command, command_line, flag, quoted_path};
use crate::report::{self, Format, TextStyle};
use crate::setting::Setting;
use crate::spec::Spec;
use crate::table::{self, Source};
use crate::text::counted;
use crate::{Error, Result, samples, store, tui};

/// Reading more short columns than this leaves the allocator pages that the fit's matrices cannot reuse.
const MANY_COLUMNS: usize = 1000;
/// Huge pages and freed memory that is kept for reuse save time, and cost up to 200 MB. Under this budget that
/// would be more than the fifth by which it may be exceeded.
const TIGHT_BUDGET: u64 = 1 << 30;

pub fn open(files: Vec<PathBuf>, workbench: WorkbenchArgs) -> Result<Status> {
    let piped = files.is_empty() && !io::stdin().is_terminal();
    launch(if piped { vec![Source::Stdin] } else { sources_of(&files) }, workbench)
}

pub fn demo(demo: DemoArgs) -> Result<Status> {
    launch(vec![samples::find(&demo.name)?.source()], demo.workbench)
}

fn launch(sources: Vec<Source>, workbench: WorkbenchArgs) -> Result<Status> {
    if !io::stdout().is_terminal() {
        let instead = command_line(&sources, &workbench.options.0.alone());
        refuse!(Usage, "the workbench needs a terminal; without one, run: {instead}");
    }
    let WorkbenchArgs { options, resources, showing } = workbench;
    tui::run(tui::Launch {
        sources,
        overrides: options.0,
        config: store::Config::load()?,
        memory: resources.claim_with(ThreadPoolBuilder::new())?,
        ascii: showing.ascii || console::lacks_unicode(&io::stdout()),
        color: console::settle_color(showing.color, true),
        theme: showing.theme,
        compare: !showing.no_compare,
    })?;
    Ok(Status::Done)
}

pub fn report(arguments: ReportArgs) -> Result<Status> {
    let (sources, spec) = arguments.analysis.request()?;
    let path = arguments.output.as_deref();
    let named = path.and_then(Format::for_path).unwrap_or(Format::Text);
    let output = Destination::checked(path, Contents::Report(named), &export::inputs(&sources, &spec));
    if let (Err(Error::Usage(_)), Some(path)) = (&output, path) {
        if export::check_name(path, Contents::Table).is_ok() {
            let instead = export_instead(path, &sources, &spec);
            refuse!(
                Usage,
                "a report is not a table, as the name {} promises; for one, run: {instead}",
                path.display()
            );
        }
        refuse!(
            Usage,
            "a report cannot be written as {}; end the name in .html, .md, .json or .txt",
            path.display()
        );
    }
    let (output, format) = (output?, arguments.format.unwrap_or(named));
    let diagnosis = diagnose(&sources, &spec, arguments.analysis.resources.claim()?, |stage| {
        stage != Stage::Models || !arguments.showing.no_compare
    })?;
    let style = arguments.showing.style(output);
    output.write(|out| report::write(&diagnosis, &sources, format, style, out))?;
    Ok(gate(&diagnosis, arguments.analysis.fail_under))
}

pub fn fit(arguments: FitArgs) -> Result<Status> {
    let (sources, spec) = arguments.analysis.request()?;
    let output =
        Destination::checked(Some(&arguments.output), Contents::Model, &export::inputs(&sources, &spec))?;
    let diagnosis =
        diagnose(&sources, &spec, arguments.analysis.resources.claim()?, |stage| stage == Stage::Findings)?;
    tell_of_guess(&diagnosis);
    say(&crate::present::summary(&diagnosis));
    for finding in diagnosis.findings.iter().filter(|finding| finding.severity == Severity::Warning) {
        say(&format!("warning ({}): {}", finding.code.name(), finding.message));
    }
    // A model that fails the gate must not replace one that passed it.
    let status = gate(&diagnosis, arguments.analysis.fail_under);
    match status {
        Status::Done => output.write(|out| export::write_model(&diagnosis, &sources, out))?,
        _ => say("no model was written"),
    }
    Ok(status)
}

pub fn export(arguments: ExportArgs) -> Result<Status> {
    let ExportArgs { table, analysis, output: TableOutput { keep, path } } = arguments;
    if !keep.is_empty() && !table.is_by_row() {
        refuse!(Usage, "--keep adds to the rows of the data, so it goes with scores, table or discriminants");
    }
    let (sources, spec) = analysis.request()?;
    let output = Destination::checked(path.as_deref(), Contents::Table, &export::inputs(&sources, &spec))?;
    let memory = analysis.resources.claim()?;
    let diagnosis = diagnose(&sources, &spec, memory, |stage| table.needs(stage))?;
    tell_of_guess(&diagnosis);
    output.write_table(|format, task, out| {
        TableExport { diagnosis: &diagnosis, sources: &sources, keep: &keep, format, memory, task }
            .write(table, out)
    })?;
    Ok(gate(&diagnosis, analysis.fail_under))
}

fn tell_of_guess(diagnosis: &Diagnosis) {
    if diagnosis.data.label_guessed {
        say(&format!(
            "took '{}' as the label; name another with {}",
            diagnosis.data.label,
            flag(Setting::Label)
        ));
    }
}

/// The `export` command that writes the table which a report's output name seems to ask for.
fn export_instead(path: &Path, sources: &[Source], spec: &Spec) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let tables = ResultTable::value_variants().iter().filter_map(ValueEnum::to_possible_value);
    let named = tables
        .map(|table| table.get_name().to_owned())
        .find(|name| stem.contains(name.trim_end_matches('s')));
    let verb = format!("export {}", named.as_deref().unwrap_or("scores"));
    format!("{} -o {}", command(&verb, sources, spec), quoted_path(path))
}

/// The result is never dropped: the process is about to end, and freeing a large table takes time.
fn diagnose(
    sources: &[Source],
    spec: &Spec,
    memory: u64,
    wanted: impl Fn(Stage) -> bool,
) -> Result<ManuallyDrop<Diagnosis>> {
    suit_pages_to(sources);
    let session = with_progress("reading", |task| Session::open(sources, spec, memory, task))?;
    let session = ManuallyDrop::new(session.needing_probes(wanted(Stage::Models)));
    if session.table().columns.len() > MANY_COLUMNS {
        crate::budget::release_freed_memory();
        if session.table().rows() < session.table().columns.len() {
            // Its many short arrays would leave much of each huge page unused.
            allow_huge_pages(false);
        }
    }
    with_progress("fitting", |task| {
        let mut diagnosis = session.diagnose(spec, task, &mut |_| {})?;
        diagnosis.pending.retain(|&stage| wanted(stage));
        session.complete(&mut diagnosis, task, &mut |_| {})?;
        Ok(ManuallyDrop::new(diagnosis))
    })
}

fn gate(diagnosis: &Diagnosis, bar: Option<f64>) -> Status {
    match (bar, &diagnosis.held_out) {
        (Some(bar), Some(held_out)) if held_out.auc < bar => {
            say(&format!("the held-out AUC of {:.4} is under {bar}", held_out.auc))
        }
        (Some(bar), None) => {
            say(&format!("too few rows to hold any out, so an AUC of {bar} cannot be shown"))
        }
        _ => return Status::Done,
    }
    Status::UnderTheBar
}

pub fn sources_of(files: &[PathBuf]) -> Vec<Source> {
    files
        .iter()
        .map(|path| if path.as_os_str() == "-" { Source::Stdin } else { Source::Path(path.clone()) })
        .collect()
}

impl AnalysisArgs {
    fn request(&self) -> Result<(Vec<Source>, Spec)> {
        let sample = self.sample.as_deref().map(samples::find).transpose()?;
        let mut spec = Spec { label: sample.map(|sample| sample.label.into()), ..Spec::default() };
        self.options.0.apply(&mut spec);
        Ok((sample.map_or_else(|| sources_of(&self.files), |sample| vec![sample.source()]), spec))
    }
}

impl Resources {
    /// Starts the threads, and returns the memory budget. This thread is one of them, or each parallel step would
    /// have to wake the others and then sleep.
    pub fn claim(&self) -> Result<u64> {
        self.claim_with(ThreadPoolBuilder::new().use_current_thread())
    }

    fn claim_with(&self, pool: ThreadPoolBuilder) -> Result<u64> {
        // rayon takes 0 for as many as there are cores.
        let started = pool.num_threads(self.threads.unwrap_or(0)).build_global();
        started.map_err(|error| {
            let threads = self.threads.map_or("the threads".into(), |threads| counted(threads, "thread"));
            Error::Usage(format!("cannot start {threads}: {error}").into())
        })?;
        let memory = self.memory.unwrap_or_else(table::default_memory);
        if memory < TIGHT_BUDGET {
            mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
        }
        allow_huge_pages(memory >= TIGHT_BUDGET);
        Ok(memory)
    }
}

impl Showing {
    fn style(&self, output: Destination) -> TextStyle {
        let window = output.is_terminal().then(crossterm::terminal::size).and_then(Result::ok);
        TextStyle {
            width: window.map(|(columns, _)| columns),
            ascii: self.ascii || (output.0.is_none() && console::lacks_unicode(&io::stdout())),
            theme: console::settle_color(self.color, output.is_terminal())
                .then(|| self.theme.unwrap_or_default()),
        }
    }
}
