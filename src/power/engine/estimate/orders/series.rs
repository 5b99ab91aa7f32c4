//! Power series for "dust": voters whose weight `w` is small beside the wavelength.
//!
//! With `x = i t w / 2`, a voter's factor in the transform is `cosh x + mean * sinh x`, and its
//! ratio is `sinh x` over that factor. The ratio is below 2.2 in size wherever `|x| <= 0.6`, so by
//! Cauchy's estimate the terms left out here come to less than 3e-10.

/// A voter is dust where `|x|` is at most this.
pub(super) const DUST: f64 = 0.1;

/// Each series has the powers of `x` below this.
pub(super) const TERMS: usize = 14;

/// Coefficients, by ascending power.
pub(super) type Terms<T = f64> = [T; TERMS];

pub(super) struct Series {
    pub ratio: Terms,
    pub log_factor: Terms,
}

impl Series {
    /// The ratio `r` has the slope `1 - 2 mean r - variance r^2`, and the logarithm of the factor
    /// has the slope `mean + variance r`. Both start at zero.
    pub fn new(mean: f64, variance: f64) -> Self {
        let mut ratio = [0.0; TERMS];
        let mut log_factor = [0.0; TERMS];
        ratio[1] = 1.0;
        log_factor[1] = mean;
        for power in 1..TERMS - 1 {
            let square: f64 = (0..=power).map(|i| ratio[i] * ratio[power - i]).sum();
            let next = (power + 1) as f64;
            ratio[power + 1] = -(2.0 * mean * ratio[power] + variance * square) / next;
            log_factor[power + 1] = variance * ratio[power] / next;
        }
        Self { ratio, log_factor }
    }
}

#[cfg(test)]
mod tests {
    use num_complex::Complex64 as Complex;

    use super::*;

    #[test]
    fn the_series_match_their_functions_for_the_heaviest_dust() {
        let x = Complex::new(0.0, DUST);
        let value = |terms: Terms| terms.iter().rfold(Complex::ZERO, |rest, term| term + x * rest);
        for mean in [-0.999, -0.4, 0.001, 0.7] {
            let series = Series::new(mean, 1.0 - mean * mean);
            let factor = x.cosh() + mean * x.sinh();
            assert!((value(series.ratio) - x.sinh() / factor).norm() < 1e-14);
            assert!((value(series.log_factor) - factor.ln()).norm() < 1e-14);
        }
    }
}
