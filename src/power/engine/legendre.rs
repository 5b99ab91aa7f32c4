//! The nodes and weights of Gauss-Legendre quadrature on [-1, 1].
//!
//! The nodes are the roots of the Legendre polynomial `P_n`. Each is found by Newton's method on its
//! angle, `x = cos(angle)`, which keeps its digits near the ends. Time is O(n^2).

use std::f64::consts::PI;

/// From the first guess, this many steps reach the precision of a double.
const NEWTON_STEPS: usize = 3;

/// Each node with its weight, ascending. They integrate any polynomial of degree below `2 * count`.
pub(super) fn nodes(count: usize) -> Vec<(f64, f64)> {
    let n = count as f64;
    // Tricomi's approximation of the roots from 1 down to 0.
    let first_guess = |root: usize| {
        let angle = PI * (root as f64 + 0.75) / (n + 0.5);
        angle + (n - 1.0) / (8.0 * n.powi(3) * angle.tan())
    };
    let mut angles: Vec<f64> = (0..count.div_ceil(2)).map(first_guess).collect();
    for _ in 0..NEWTON_STEPS {
        let at_angles = values_and_slopes(count, &angles);
        for (angle, (value, slope)) in angles.iter_mut().zip(at_angles) {
            *angle -= value / slope;
        }
    }

    let at_roots = values_and_slopes(count, &angles);
    let node = |(angle, (_, slope)): (&f64, (f64, f64))| (angle.cos(), 2.0 / (slope * slope));
    let upper: Vec<(f64, f64)> = angles.iter().zip(at_roots).map(node).collect();
    let lower = upper[..count / 2].iter().map(|&(x, weight)| (-x, weight));
    lower.chain(upper.iter().rev().copied()).collect()
}

/// `P_n(cos(angle))` and its derivative by the angle, at each angle.
///
/// Bonnet's recurrence is run on the differences `P_k - P_(k-1)` and on `1 - x`, which lose no digits
/// where `x` is near 1.
fn values_and_slopes(degree: usize, angles: &[f64]) -> Vec<(f64, f64)> {
    let gaps: Vec<f64> = angles.iter().map(|angle| 2.0 * (angle / 2.0).sin().powi(2)).collect();
    let mut values = vec![1.0; angles.len()];
    let mut differences = vec![0.0; angles.len()];
    for k in 0..degree {
        let kept = k as f64 / (k + 1) as f64;
        for ((value, difference), gap) in values.iter_mut().zip(&mut differences).zip(&gaps) {
            *difference = kept * *difference - (1.0 + kept) * gap * *value;
            *value += *difference;
        }
    }

    let with_slope = |root: usize| {
        let slope = degree as f64 * (differences[root] - gaps[root] * values[root]);
        (values[root], slope / angles[root].sin())
    };
    (0..angles.len()).map(with_slope).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_power_below_twice_the_count_is_integrated() {
        for count in [1, 2, 3, 8, 41, 500, 3000] {
            let nodes = nodes(count);
            assert!(nodes.len() == count && nodes.is_sorted());
            for power in [0, 1, count - 1, 2 * count - 2, 2 * count - 1] {
                // The integral of p^power over [0, 1].
                let term =
                    |&(x, weight): &(f64, f64)| weight / 2.0 * x.midpoint(1.0).powi(power as i32);
                let integral: f64 = nodes.iter().map(term).sum();
                let error = integral * (power + 1) as f64 - 1.0;
                assert!(error.abs() < 1e-11, "{count} nodes, power {power}: {error}");
            }
        }
    }
}
