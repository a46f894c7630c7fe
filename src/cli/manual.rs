//! The completions and the man page, both made from the definition of the command line.

use std::io::{self, Write};

use clap_complete::Shell;
use clap_mangen::Man;

use super::{Status, console, definition};
use crate::Result;

pub fn completions(shell: Shell) -> Result<Status> {
    // The generator panics on a failed write, such as a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut definition(), "sepscope", &mut script);
    console::print(|out| out.write_all(&script))?;
    Ok(Status::Done)
}

pub fn man_page() -> Result<Status> {
    console::print(write_man_page)?;
    Ok(Status::Done)
}

/// One page for all commands: the options that they share come first, then what each adds.
fn write_man_page(out: &mut dyn Write) -> io::Result<()> {
    let mut program = definition().disable_help_subcommand(true);
    program.build();
    let page = Man::new(program.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    writeln!(out, ".SH SYNOPSIS\n.nf\nsepscope [OPTIONS] [FILE]...")?;
    for command in program.get_subcommands() {
        let usage = command.clone().render_usage().to_string();
        writeln!(out, "{}", usage.trim_start_matches("Usage: ").replace('-', "\\-"))?;
    }
    writeln!(out, ".fi")?;
    page.render_options_section(out)?;
    for command in program.get_subcommands() {
        let about = command.get_about().unwrap_or_default();
        writeln!(out, ".SH \"SEPSCOPE {}\"\n{about}.", command.get_name().to_uppercase())?;
        let shared = |arg: &clap::Arg| arg.get_help_heading().is_some() || arg.get_id() == "help";
        let mut section = Vec::new();
        let own = command.clone().mut_args(|arg| if shared(&arg) { arg.hide(true) } else { arg });
        Man::new(own).render_options_section(&mut section)?;
        out.write_all(String::from_utf8_lossy(&section).replace(".SH OPTIONS\n", "").as_bytes())?;
    }
    let epilogue = program.get_after_help().unwrap_or_default().to_string();
    writeln!(out, ".SH NOTES\n.nf\n{}\n.fi", epilogue.replace('-', "\\-").replace('\'', "\\(aq"))
}
