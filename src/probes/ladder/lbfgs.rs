//! Limited-memory BFGS, for a smooth convex loss.

use std::collections::VecDeque;

use crate::linear::dot;
use crate::{Result, Task};

/// Recent steps that shape the next one.
const MEMORY: usize = 8;
/// With a preconditioner, the scores have settled long before this.
const MOST_STEPS: usize = 40;
/// A step that lowers the loss by less than this share is the last.
const TOLERANCE: f64 = 2e-4;
/// Armijo's rule: a step is halved until it gains this share of what its slope promises.
const SUFFICIENT_DECREASE: f64 = 1e-4;
const MOST_HALVINGS: i32 = 10;

fn add(sum: &mut [f64], times: f64, other: &[f64]) {
    sum.iter_mut().zip(other).for_each(|(sum, value)| *sum += times * value);
}

/// Descends from `point`. `loss` gives the value and gradient, and `precondition` roughly inverts the Hessian.
pub fn minimise(
    mut point: Vec<f64>,
    loss: impl Fn(&[f64]) -> (f64, Vec<f64>),
    precondition: impl Fn(&[f64]) -> Vec<f64>,
    task: &Task,
) -> Result<Vec<f64>> {
    let (mut value, mut gradient) = loss(&point);
    let mut history = VecDeque::new();
    for _ in 0..MOST_STEPS {
        task.check()?;
        let direction = newton_step(&history, gradient.clone(), &precondition);
        let slope = dot(&direction, &gradient);
        let descend = |halvings: i32| {
            let (length, mut step) = (0.5f64.powi(halvings), vec![0.0; point.len()]);
            add(&mut step, -length, &direction);
            let next: Vec<f64> = point.iter().zip(&step).map(|(at, step)| at + step).collect();
            let (lower, next_gradient) = loss(&next);
            (lower < value - SUFFICIENT_DECREASE * length * slope).then_some((
                step,
                next,
                lower,
                next_gradient,
            ))
        };
        let Some((step, next, lower, next_gradient)) = (0..MOST_HALVINGS).find_map(descend) else { break };
        let change: Vec<f64> = next_gradient.iter().zip(&gradient).map(|(new, old)| new - old).collect();
        if dot(&step, &change) > 0.0 {
            history.push_front((step, change));
            history.truncate(MEMORY);
        }
        let converged = value - lower < TOLERANCE * value;
        (point, value, gradient) = (next, lower, next_gradient);
        if converged {
            break;
        }
    }
    Ok(point)
}

/// H⁻¹·gradient by the two-loop recursion, from recent steps and their changes of gradient, newest first.
fn newton_step(
    history: &VecDeque<(Vec<f64>, Vec<f64>)>,
    mut gradient: Vec<f64>,
    precondition: impl Fn(&[f64]) -> Vec<f64>,
) -> Vec<f64> {
    let mut shares = Vec::new();
    for (step, change) in history {
        let share = dot(step, &gradient) / dot(step, change);
        add(&mut gradient, -share, change);
        shares.push(share);
    }
    let mut direction = precondition(&gradient);
    if let Some((step, change)) = history.front() {
        let scale = dot(step, change) / dot(change, &precondition(change));
        direction.iter_mut().for_each(|value| *value *= scale);
    }
    for ((step, change), share) in history.iter().zip(shares).rev() {
        let back = dot(change, &direction) / dot(step, change);
        add(&mut direction, share - back, step);
    }
    direction
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_bottom_of_a_narrow_valley() {
        let loss = |at: &[f64]| {
            let (a, b) = (at[0] - 3.0, at[0] + at[1]);
            (a * a + 50.0 * b * b, vec![2.0 * a + 100.0 * b, 100.0 * b])
        };
        let found = minimise(vec![0.0, 1.0], loss, <[f64]>::to_vec, &Task::default()).unwrap();
        assert!((found[0] - 3.0).abs() < 1e-6 && (found[1] + 3.0).abs() < 1e-6, "{found:?}");
    }
}
