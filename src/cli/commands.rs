//! What each command does with its arguments.

use std::io::{self, IsTerminal, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use super::Status;
use super::arguments::{
    AnalysisArgs, DemoArgs, FitArgs, PredictArgs, ReportArgs, Resources, Showing, WorkbenchArgs,
};
use super::console::{self, say, with_progress};
use crate::diagnosis::{Diagnosis, Session, Severity, Stage};
use crate::error::refuse;
use crate::export::{self, TableFormat};
use crate::model::Doubt;
use crate::options::{command_line, flag};
use crate::report::{self, Format, TextStyle};
use crate::setting::Setting;
use crate::spec::Spec;
use crate::store::{self, Access};
use crate::table::{self, Source};
use crate::text::counted;
use crate::{Error, Result, Task, samples, tui};

/// Reading more short columns than this leaves the allocator pages that the fit's matrices cannot reuse.
const MANY_COLUMNS: usize = 1000;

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
        memory: resources.claim()?,
        ascii: showing.ascii || console::lacks_unicode(&io::stdout()),
        color: console::settle_color(showing.color, true),
        theme: showing.theme,
        compare: !showing.no_compare,
    })?;
    Ok(Status::Done)
}

pub fn report(arguments: ReportArgs) -> Result<Status> {
    let (sources, spec) = arguments.analysis.request()?;
    let output = Destination::checked(arguments.output.as_deref(), &export::inputs(&sources, &spec))?;
    let format = arguments.format.or_else(|| Format::for_path(output.0?)).unwrap_or(Format::Text);
    let diagnosis = diagnose(&sources, &spec, &arguments.analysis.resources, |stage| {
        stage != Stage::Models || !arguments.showing.no_compare
    })?;
    let style = arguments.showing.style(output);
    output.write(|out| report::write(&diagnosis, &sources, format, style, out))?;
    Ok(gate(&diagnosis, arguments.analysis.fail_under))
}

pub fn fit(arguments: FitArgs) -> Result<Status> {
    let (sources, spec) = arguments.analysis.request()?;
    let output = Destination::checked(Some(&arguments.output), &export::inputs(&sources, &spec))?;
    let diagnosis =
        diagnose(&sources, &spec, &arguments.analysis.resources, |stage| stage == Stage::Findings)?;
    if diagnosis.data.label_guessed {
        say(&format!(
            "took '{}' as the label; name another with {}",
            diagnosis.data.label,
            flag(Setting::Label)
        ));
    }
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

pub fn predict(arguments: PredictArgs) -> Result<Status> {
    let sources = sources_of(&arguments.files);
    let inputs = [&sources[..], &[Source::Path(arguments.model.clone())]].concat();
    let output = Destination::checked(arguments.output.as_deref(), &inputs)?;
    let memory = arguments.resources.claim()?;
    let model = store::load_model(&arguments.model)?;
    let mut reading = arguments.reading.0.alone().reading;
    reading.na.extend(model.na.iter().cloned());
    let table = with_progress("reading", |task| {
        table::read_further(&sources, &reading, &model.reading, memory, task)
    })?;
    let table = ManuallyDrop::new(table);

    let format = match output.0 {
        Some(path) => TableFormat::for_path(path),
        None if output.is_terminal() => TableFormat::Screen,
        None => TableFormat::Csv,
    };
    let mut doubts = Vec::new();
    let mut classify = |task: &Task| {
        output.write(|out| {
            export::write_predictions(&model, &table, format, task, out).map(|found| doubts = found)
        })
    };
    // A bar would be drawn across the rows as they scroll by.
    if output.is_terminal() { classify(&Task::default()) } else { with_progress("predicting", classify) }?;

    tell_of_unused(&table.reading, &doubts);
    Ok(Status::Done)
}

/// Says which lines and cells the predictions could not use.
fn tell_of_unused(reading: &table::Reading, doubts: &[Doubt]) {
    reading.notes.iter().for_each(|note| say(&format!("{} {}", note.message, note.advice)));
    if !reading.broken.is_empty() {
        say(&format!(
            "left {} of the output empty, for lines that were empty or broken",
            counted(reading.broken.len(), "row")
        ));
    }
    doubts.iter().for_each(|doubt| say(&doubt.to_string()));
}

/// The result is never dropped: the process is about to end, and freeing a large table takes time.
fn diagnose(
    sources: &[Source],
    spec: &Spec,
    resources: &Resources,
    wanted: impl Fn(Stage) -> bool,
) -> Result<ManuallyDrop<Diagnosis>> {
    suit_pages_to(sources);
    let memory = resources.claim()?;
    let session =
        ManuallyDrop::new(with_progress("reading", |task| Session::open(sources, spec, memory, task))?);
    if session.table().columns.len() > MANY_COLUMNS {
        mimalloc::collect(true);
    }
    with_progress("fitting", |task| {
        let mut diagnosis = session.diagnose(spec, task, &mut |_| {})?;
        diagnosis.pending.retain(|&stage| wanted(stage));
        session.complete(&mut diagnosis, task, &mut |_| {})?;
        Ok(ManuallyDrop::new(diagnosis))
    })
}

/// Huge pages speed up a large table, but clearing them would take longer than all the work on a small one.
#[cfg(target_os = "linux")]
fn suit_pages_to(sources: &[Source]) {
    /// A quarter of one huge page.
    const SMALL_FILE_BYTES: u64 = 1 << 19;
    let is_small = |file: std::fs::Metadata| file.is_file() && file.len() < SMALL_FILE_BYTES;
    if let [Source::Path(path)] = sources
        && path.metadata().is_ok_and(is_small)
    {
        // A refusal costs only time.
        let _ = rustix::thread::disable_transparent_huge_pages(true);
    }
}

#[cfg(not(target_os = "linux"))]
fn suit_pages_to(_: &[Source]) {}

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

fn sources_of(files: &[PathBuf]) -> Vec<Source> {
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
    /// Starts the threads, and returns the memory budget.
    fn claim(&self) -> Result<u64> {
        if let Some(threads) = self.threads {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
            pool.map_err(|error| {
                Error::Usage(format!("cannot start {}: {error}", counted(threads, "thread")).into())
            })?;
        }
        Ok(self.memory.unwrap_or_else(table::default_memory))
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

/// A file, or standard output.
#[derive(Clone, Copy)]
struct Destination<'a>(Option<&'a Path>);

impl<'a> Destination<'a> {
    /// Checked before the work, so that a slip does not cost the wait.
    fn checked(path: Option<&'a Path>, inputs: &[Source]) -> Result<Self> {
        let path = path.filter(|path| path.as_os_str() != "-");
        path.map_or(Ok(()), |path| export::check_destination(path, inputs))?;
        Ok(Self(path))
    }

    fn is_terminal(self) -> bool {
        self.0.is_none() && io::stdout().is_terminal()
    }

    fn write(self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        match self.0 {
            Some(path) => store::write_atomically(path, Access::Shared, write),
            None => console::print(write),
        }
    }
}
