//! Run-time detection of instructions that only some x86-64 processors have.

/// Proof that the processor has AVX2 and BMI1.
#[derive(Clone, Copy)]
pub struct Avx2Token(());

impl Avx2Token {
    /// `None` if the processor lacks either.
    #[inline]
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi1")).then_some(Self(()))
    }
}
