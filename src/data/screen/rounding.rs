//! How finely a column's numbers were written.

/// The grid on which some numbers lie: so many decimals, or so many significant digits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rounding {
    decimals: i32,
    significant: i32,
}

impl Rounding {
    /// The coarsest grid that holds all of these numbers.
    pub fn of(numbers: impl Iterator<Item = f64>) -> Self {
        let mut rounding = Self { decimals: i32::MIN, significant: 0 };
        for number in numbers.filter(|number| number.is_normal()) {
            let shortest = format!("{:e}", number.abs());
            let Some((digits, exponent)) = shortest.split_once('e') else { continue };
            let significant = digits.bytes().filter(u8::is_ascii_digit).count() as i32;
            rounding.significant = rounding.significant.max(significant);
            rounding.decimals = rounding.decimals.max(significant - 1 - exponent.parse::<i32>().unwrap_or(0));
        }
        rounding
    }

    /// The grid's step at this number.
    pub fn step(self, number: f64) -> f64 {
        if self.significant == 0 {
            return 0.0;
        }
        // Nobody rounds to fewer than three digits: 10, 20, 50, 100 were chosen so.
        let by_digits = number.abs().log10().floor() + 1.0 - f64::from(self.significant.max(3));
        10_f64.powf(by_digits.max(-f64::from(self.decimals)))
    }
}
