//! The types that a request's constructors accept as numbers.

use std::borrow::Cow;
use std::fmt::Display;
use std::num::NonZero;
use std::rc::Rc;
use std::sync::Arc;

/// A number that is written exactly: an integer, or text such as `"100.00"`, `"2/3"` or `">50%"`.
///
/// ```
/// use reckon::{power, split};
///
/// assert_eq!(split::Request::new("100.00", [1, 2]).payment, "100.00");
/// assert_eq!(power::Request::new("2/3", &[4u64, 3, 2]).weights, ["4", "3", "2"]);
/// ```
///
/// A float does not compile, because it loses what was meant. `100.00` would be paid out in whole
/// units, and `2.0 / 3.0` would be a fraction of one vote.
///
/// ```compile_fail,E0277
/// reckon::split::Request::new(100.00, [1, 2]);
/// ```
///
/// ```compile_fail,E0277
/// reckon::power::Request::new("2/3", &[0.4, 0.3, 0.2]);
/// ```
///
/// For a big integer or a decimal from another crate, pass `number.to_string()`. A type of your own
/// can implement this trait, if it displays as such text.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an exact number",
    label = "use an integer or text here",
    note = "write money and shares as text, such as \"100.00\" or \"2/3\"",
    note = "round a float with `format!(\"{{x:.2}}\")`, and convert a big integer or a decimal type with `.to_string()`"
)]
pub trait ExactNumber: Display {}

macro_rules! exact_integers {
    ($($integer:ty),*) => {$(
        impl ExactNumber for $integer {}
        impl ExactNumber for NonZero<$integer> {}
    )*};
}

exact_integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

impl ExactNumber for str {}
impl ExactNumber for String {}
impl ExactNumber for Cow<'_, str> {}
impl ExactNumber for Box<str> {}
impl ExactNumber for Rc<str> {}
impl ExactNumber for Arc<str> {}
impl<T: ExactNumber + ?Sized> ExactNumber for &T {}
impl<T: ExactNumber + ?Sized> ExactNumber for &mut T {}
