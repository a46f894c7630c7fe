use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::Widget;

use super::*;

fn plain() -> Look {
    Look::new(true, ThemeName::Mono)
}

fn drawn(widget: impl Widget, columns: u16, rows: u16) -> Vec<String> {
    let mut buffer = Buffer::empty(Rect::new(0, 0, columns, rows));
    widget.render(buffer.area, &mut buffer);
    (0..rows).map(|y| (0..columns).map(|x| buffer[(x, y)].symbol()).collect()).collect()
}

#[test]
fn text_is_folded_and_clipped_by_cells() {
    assert_eq!(fold("λ ≈ 2·b · café\x07", true), "lambda ~ 2*b | cafe\\u{7}");
    assert_eq!(Look::new(false, ThemeName::Dark).clip("宽度宽度", 6), "宽度…");
    assert_eq!(plain().clip("abc", 0), "");
}

#[test]
fn bars_take_the_width_asked_for() {
    assert_eq!([-1.0, 0.0, 0.001].map(|value| plain().signed_bar(value, 6)), ["##|   ", "  |   ", "  |.  "]);
    assert_eq!(plain().interval_bar(0.55, [0.35, 0.75], Some(0.1), [0.0, 1.0], 10), " | [-O-]  ");
    assert_eq!(plain().bar(f64::NAN, 2), "  ");
}

#[test]
fn a_rare_class_is_as_tall_as_a_common_one_and_a_lone_row_shows() {
    let series = [("a", vec![9000, 1, 0, 0]), ("b", vec![0, 0, 0, 2])].map(|(name, counts)| Series {
        name,
        counts,
        ..Series::default()
    });
    let chart = Histogram { look: &plain(), series: &series, range: [0.0, 4.0], threshold: Some(2.0) };
    assert_eq!(drawn(chart, 10, 3), ["a ##__|   ", "b     | ##", "  0---2--4"]);
}

#[test]
fn any_area_and_any_range_is_survived_in_ascii() {
    let (look, points) = (&plain(), [vec![[0.0, 1.0], [f64::NAN, 2.0], [1e300, -1e300]]]);
    for (columns, rows) in [(0, 0), (1, 1), (3, 2), (40, 9)] {
        for range in [[0.0, 1.0], [1.0, 1.0], [f64::NAN; 2], [0.0, f64::INFINITY]] {
            let (titles, ranges) = (["λ", "é"], [range; 2]);
            let series = [Series { name: "宽", class: 0, counts: vec![1, 2], marks: &[0.5] }];
            let traces = [Trace { points: &points[0], style: look.theme.plain, mark: Some('o') }];
            let (labels, values, best) = (&["1".into()], &[vec![0.5, f64::NAN]], Some((0, 1)));
            let boxes = [BoxRow { name: "a", class: 0, five: [0.0, 0.2, 0.4, 0.6, 9.0] }];
            let charts = [
                drawn(Histogram { look, series: &series, range, threshold: Some(7.0) }, columns, rows),
                drawn(
                    Scatter { look, points: &points, centroids: &[[0.0; 2]], titles, ranges },
                    columns,
                    rows,
                ),
                drawn(Curve { look, traces: &traces, titles, ranges }, columns, rows),
                drawn(
                    HeatMap { look, labels, values, range, scale: range, best, cursor: best },
                    columns,
                    rows,
                ),
                drawn(BoxPlot { look, rows: &boxes, range }, columns, rows),
            ];
            assert!(charts.iter().flatten().all(|line| line.is_ascii()));
        }
    }
}
