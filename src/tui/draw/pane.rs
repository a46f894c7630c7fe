//! A part of the screen that is filled from the top down. All text passes through the look's folding.

use std::cell::RefCell;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::widgets::Widget;

use crate::chart::{self, Look, width, wrap};
use crate::present::{Chart, Fact};

#[derive(Clone)]
pub struct Pane<'a> {
    pub look: &'a Look,
    buffer: &'a RefCell<Buffer>,
    /// What is still free.
    pub area: Rect,
}

impl<'a> Pane<'a> {
    pub fn new(look: &'a Look, buffer: &'a RefCell<Buffer>, area: Rect) -> Self {
        Self { look, buffer, area }
    }

    pub fn width(&self) -> usize {
        self.area.width.into()
    }

    pub fn height(&self) -> usize {
        self.area.height.into()
    }

    /// The cells that a text takes once folded.
    pub fn measure(&self, text: &str) -> usize {
        width(&self.look.text(text))
    }

    pub fn within(&self, area: Rect) -> Self {
        Self { area, ..*self }
    }

    /// Splits off rows from the top.
    pub fn top(&mut self, rows: usize) -> Self {
        let height = rows.min(self.height()) as u16;
        let taken = self.within(Rect { height, ..self.area });
        (self.area.y, self.area.height) = (self.area.y + height, self.area.height - height);
        taken
    }

    pub fn bottom(&mut self, rows: usize) -> Self {
        let rest = self.top(self.height().saturating_sub(rows));
        std::mem::replace(self, rest)
    }

    /// Splits off cells from the left, and drops some blanks after them.
    pub fn left(&mut self, cells: usize, spacing: usize) -> Self {
        let taken = self.within(Rect { width: cells.min(self.width()) as u16, ..self.area });
        let used = (cells + spacing).min(self.width()) as u16;
        (self.area.x, self.area.width) = (self.area.x + used, self.area.width - used);
        taken
    }

    pub fn right(&mut self, cells: usize, spacing: usize) -> Self {
        let rest = self.left(self.width().saturating_sub(cells + spacing), spacing);
        std::mem::replace(self, rest)
    }

    pub fn skip(&mut self) {
        self.top(1);
    }

    /// Writes on the top row and moves right.
    pub fn write(&mut self, text: &str, style: Style) {
        self.look.put(&mut self.buffer.borrow_mut(), self.area, (0, 0), text, style);
        self.left(self.measure(text), 0);
    }

    /// Writes at the right end of the top row, which it takes off the pane.
    pub fn write_right(&mut self, text: &str, style: Style) {
        if !text.is_empty() {
            self.right(self.measure(text), 1).write(text, style);
        }
    }

    pub fn line(&mut self, text: &str, style: Style) {
        self.top(1).write(text, style);
    }

    pub fn wrap(&self, text: &str) -> Vec<String> {
        wrap(self.look, text, self.width())
    }

    /// Wrapped. If it does not fit, its last row ends in an ellipsis.
    pub fn text(&mut self, text: &str, style: Style) {
        let mut lines = self.wrap(text);
        let rest = lines.split_off(self.height().saturating_sub(1).min(lines.len()));
        lines.extend((!rest.is_empty()).then(|| rest.join(" ")));
        lines.iter().for_each(|line| self.line(line, style));
    }

    pub fn say(&mut self, text: &str) {
        self.text(text, self.look.theme.plain);
    }

    pub fn aside(&mut self, text: &str) {
        self.text(text, self.look.theme.faint);
    }

    /// A faint name and its value, the values of several lines being aligned at `indent`.
    pub fn fact(&mut self, name: &str, indent: usize, value: &str, style: Style) {
        let mut rows = self.top(wrap(self.look, value, self.width().saturating_sub(indent + 1)).len());
        rows.left(indent, 1).write(name, self.look.theme.faint);
        rows.text(value, style);
    }

    /// Names with their values, as many to a row as fit. What finds no room is left out.
    pub fn flowing_facts(&mut self, facts: &[Fact]) {
        let (theme, cells) = (self.look.theme, self.width());
        let mut line = self.top(1);
        for Fact { name, value } in facts {
            if line.width() < cells && self.measure(name) + 1 + self.measure(value) > line.width() {
                line = self.top(1);
            }
            line.write(&format!("{name} "), theme.faint);
            line.write(value, theme.plain);
            line.left(2, 0);
        }
    }

    /// Fills the rest of the top row with a rule.
    pub fn rule(&mut self) {
        self.line(&self.look.glyphs.horizontal.to_string().repeat(self.width()), self.look.theme.faint);
    }

    pub fn paint(&self, style: Style) {
        self.buffer.borrow_mut().set_style(self.area, style);
    }

    pub fn charts(&self, charts: &[Chart]) {
        chart::draw(self.look, charts, self.area, &mut self.buffer.borrow_mut());
    }

    pub fn widget(&self, widget: impl Widget) {
        if !self.area.is_empty() {
            widget.render(self.area, &mut self.buffer.borrow_mut());
        }
    }
}
