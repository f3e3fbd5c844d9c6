//! Vector arithmetic, written so that the compiler vectorises it.

/// Adds `factor` times `row` to `sum`.
#[inline]
pub fn add_scaled<const N: usize>(sum: &mut [f32; N], row: &[f32; N], factor: f32) {
    for (sum, weight) in sum.iter_mut().zip(row) {
        *sum += factor * weight;
    }
}

/// The dot product. It keeps eight running sums, which fit one vector register: the compiler may
/// not reorder a single float sum. The order of the additions is the same on every processor.
#[inline(always)]
pub fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    const LANES: usize = 8;
    let mut sums = [0.0; LANES];
    for (a, b) in a
        .as_chunks::<LANES>()
        .0
        .iter()
        .zip(b.as_chunks::<LANES>().0)
    {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let remainder = (N - N % LANES..N).map(|index| a[index] * b[index]);
    sums.into_iter().chain(remainder).sum()
}

/// The larger of `a` and `b`, or `b` if either is NaN. This is one instruction, which `f32::max`
/// is not, because of its rules for NaN.
#[inline]
pub fn fast_max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
