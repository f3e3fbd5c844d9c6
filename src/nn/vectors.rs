//! Arithmetic that the small networks share.

#[inline]
pub fn add_scaled<const N: usize>(sum: &mut [f32; N], row: &[f32; N], factor: f32) {
    sum.iter_mut()
        .zip(row)
        .for_each(|(sum, weight)| *sum += factor * weight);
}

/// The larger of `value` and 0, in one instruction.
#[inline(always)]
pub fn relu(value: f32) -> f32 {
    if value > 0.0 { value } else { 0.0 }
}

/// `N` is a multiple of 8. The products are added in eight running sums, which fit one vector.
#[inline(always)]
pub fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        for at in 0..8 {
            sums[at] += a[at] * b[at];
        }
    }
    sums.iter().sum()
}

/// One instruction, which `f32::max` is not, as it must care for NaN.
#[inline]
pub fn fast_max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
