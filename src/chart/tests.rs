use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::*;
use crate::diagnosis::{MetricGrid, ScatterPoints};
use crate::metrics::Distribution;
use crate::present::{Bar, Chart, Plot, RateBand, ShownClass, Stroke, Trace};

fn plain() -> Look {
    Look::new(true, ThemeName::Mono)
}

fn drawn(plot: Plot, columns: u16, rows: u16) -> Vec<String> {
    let mut buffer = Buffer::empty(Rect::new(0, 0, columns, rows));
    draw(&plain(), &[Chart { title: String::new(), plot }], buffer.area, &mut buffer);
    (0..rows).map(|y| (0..columns).map(|x| buffer[(x, y)].symbol()).collect()).collect()
}

fn classes(names: &[&str]) -> Vec<ShownClass> {
    names.iter().enumerate().map(|(index, &name)| ShownClass { index, name: name.into() }).collect()
}

#[test]
fn text_is_folded_and_clipped_by_cells() {
    assert_eq!(fold("λ ≈ 2·b · café\x07", true), "lambda ~ 2*b | cafe\\u{7}");
    assert_eq!(Look::new(false, ThemeName::Dark).clip("宽度宽度", 6), "宽度…");
    assert_eq!(plain().clip("abc", 0), "");
    assert_eq!(plain().clip_name("measurement_2021", 10), "measu~2021");
}

#[test]
fn bars_take_the_width_asked_for() {
    assert_eq!([1.0, 0.0, 0.001].map(|share| plain().bar(Bar::Share(share), 3)), ["###", "   ", ".  "]);
    let interval =
        Bar::Interval { value: 0.55, interval: [0.35, 0.75], reference: Some(0.1), range: [0.0, 1.0] };
    assert_eq!(plain().bar(interval, 10), " | [-O-]  ");
    assert_eq!(plain().bar(Bar::Share(f64::NAN), 2), "  ");
}

#[test]
fn a_rare_class_is_as_tall_as_a_common_one() {
    let values = vec![Distribution::of(vec![0.0; 9000]), Distribution::of(vec![4.0; 2])];
    let plot =
        Plot::Histograms { classes: classes(&["a", "b"]), values: values.into(), threshold: Some(2.1) };
    assert_eq!(drawn(plot, 10, 3)[..2], ["b     |  #", "a #   |   "]);
}

#[test]
fn any_area_and_any_range_is_survived_in_ascii() {
    let (points, axes) =
        (vec![[0.0, 1.0], [f64::NAN, 2.0], [1e300, -1e300]], ["λ".to_owned(), "é".to_owned()]);
    let scatter = ScatterPoints {
        axes: axes.clone(),
        points: vec![points.clone()],
        centroids: vec![[0.0; 2]],
        ..Default::default()
    };
    let map = MetricGrid {
        thresholds: vec![0.0, 1.0],
        values: vec![vec![0.5, f64::NAN]],
        best: (0, 1),
        near_best: 0.5,
    };
    for (columns, rows) in [(0, 0), (1, 1), (3, 2), (40, 9)] {
        for range in [[0.0, 1.0], [1.0, 1.0], [f64::NAN; 2], [0.0, f64::INFINITY]] {
            let (values, traces) =
                (vec![Distribution::of(vec![0.5])], vec![Trace::new("é", Stroke::Series(0), points.clone())]);
            for plot in [
                Plot::Histograms { classes: classes(&["宽"]), values: values.into(), threshold: Some(7.0) },
                Plot::Scatter { classes: classes(&["宽"]), scatter: &scatter, ranges: [range; 2] },
                Plot::Lines { axes: axes.clone(), ranges: [range; 2], traces },
                Plot::HeatMap { labels: vec!["1".into()], map: &map, worst: range[0], cursor: Some((0, 1)) },
                Plot::Rates {
                    labels: vec!["é".into(), "Tue".into()],
                    bands: vec![RateBand { name: "宽".into(), colour: 1, rates: range.into() }],
                },
                Plot::Boxes { classes: classes(&["a"]), percentiles: vec![[0.0, 0.2, 0.4, 0.6, 9.0]], range },
            ] {
                assert!(drawn(plot, columns, rows).iter().all(|line| line.is_ascii()));
            }
        }
    }
}
