//! A positive definite quadratic form, written as a sum of squares (Cholesky's method).
//!
//! The form `z' A z` becomes the sum over `k` of `scale[k] * (z[k] - middle(k, z))^2`, where
//! `middle(k, z)` depends only on the coordinates before `k`. For example:
//!
//! ```text
//! 3 x^2 + 4 x y + 2 y^2  =  1 (x - 0)^2  +  2 (y + x)^2
//! ```
//!
//! Once the first coordinates are chosen, their squares are the least that the form can be.

pub(super) struct Quadratic {
    scales: Vec<f64>,
    /// For each coordinate, how far its middle moves with each earlier coordinate.
    slopes: Vec<Vec<f64>>,
}

impl Quadratic {
    /// Takes a symmetric matrix, each row as far as the diagonal. `None` unless it is positive definite.
    pub fn new(mut rows: Vec<Vec<f64>>) -> Option<Self> {
        let mut scales = Vec::new();
        let mut slopes = Vec::new();
        // Completing the square of the last coordinate leaves a form in the others.
        while let Some(mut last) = rows.pop() {
            let scale = last.pop().filter(|&scale| scale > 0.0)?;
            let slope: Vec<f64> = last.iter().map(|entry| -entry / scale).collect();
            for (row, factor) in rows.iter_mut().zip(&slope) {
                for (entry, other) in row.iter_mut().zip(&last) {
                    *entry += factor * other;
                }
            }
            scales.push(scale);
            slopes.push(slope);
        }
        scales.reverse();
        slopes.reverse();
        Some(Self { scales, slopes })
    }

    #[inline(always)]
    pub fn scale(&self, coordinate: usize) -> f64 {
        self.scales[coordinate]
    }

    /// The best value of a coordinate, given those before it.
    #[inline(always)]
    pub fn middle(&self, coordinate: usize, earlier: &[f64]) -> f64 {
        self.slopes[coordinate].iter().zip(earlier).map(|(slope, value)| slope * value).sum()
    }

    /// The `z` for which `A z` is `right`.
    pub fn solve(&self, mut right: Vec<f64>) -> Vec<f64> {
        for (last, slopes) in self.slopes.iter().enumerate().rev() {
            for (earlier, slope) in slopes.iter().enumerate() {
                right[earlier] += slope * right[last];
            }
        }
        let mut solution = Vec::new();
        for (coordinate, value) in right.iter().enumerate() {
            solution.push(value / self.scale(coordinate) + self.middle(coordinate, &solution));
        }
        solution
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_squares_add_up_to_the_form_and_solve_its_equations() {
        let form = Quadratic::new(vec![vec![9.0], vec![2.0, 3.0], vec![-4.0, 2.0, 8.0]]).unwrap();
        let point = [1.0, -2.0, 3.0];
        let square = |k: usize| form.scale(k) * (point[k] - form.middle(k, &point)).powi(2);
        // The matrix times the point is (-7, 2, 16), and the point times that is 37.
        assert!(((0..3).map(square).sum::<f64>() - 37.0).abs() < 1e-12);
        let solution = form.solve(vec![-7.0, 2.0, 16.0]);
        assert!(solution.iter().zip(point).all(|(got, want)| (got - want).abs() < 1e-12));
        assert!(Quadratic::new(vec![vec![1.0], vec![2.0, 1.0]]).is_none());
    }
}
