//! Floats as a game gives them: in 32 bits, and now and then not a number.

use serde::{Deserialize, Deserializer};

const POWERS_OF_TEN: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// The short decimal that an `f32` was written as: 0.3 for `0.3f32`, which as it stands is 0.30000001192….
/// It converts back to the same `f32`. One that is no decimal of up to seven digits stays as it is.
#[inline]
pub(crate) fn widen(number: f32) -> f64 {
    let size = f64::from(number.abs());
    // The first scale that puts six digits before the point.
    let first = POWERS_OF_TEN.partition_point(|scale| size * scale < 1e5);
    let mut rounded = POWERS_OF_TEN[first..].iter().take(2).map(|scale| (size * scale + 0.5) as i64 as f64 / scale);
    rounded.find(|&decimal| decimal as f32 == number.abs()).unwrap_or(size).copysign(number.into())
}

/// As [`widen`] for a number that may have been an `f32`. Any other stays as it is.
#[inline]
pub(crate) fn as_written(number: f64) -> f64 {
    if f64::from(number as f32) == number { widen(number as f32) } else { number }
}

/// JSON writes a NaN as `null`.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum NumberOrNull<T> {
    Number(T),
    Null,
}

pub(super) fn read_float<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    if !input.is_human_readable() {
        return f64::deserialize(input);
    }
    Ok(if let NumberOrNull::Number(number) = NumberOrNull::deserialize(input)? { number } else { f64::NAN })
}

pub(super) fn read_vector<'de, D: Deserializer<'de>, const N: usize>(input: D) -> Result<[f32; N], D::Error>
where
    [f32; N]: Deserialize<'de>,
    [NumberOrNull<f32>; N]: Deserialize<'de>,
{
    if !input.is_human_readable() {
        return Deserialize::deserialize(input);
    }
    let parts = <[NumberOrNull<f32>; N]>::deserialize(input)?;
    Ok(parts.map(|part| if let NumberOrNull::Number(number) = part { number } else { f32::NAN }))
}
