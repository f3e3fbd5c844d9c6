//! Large tables that all threads share: huge-page allocation, atomic floats and prefetching.

use std::{
    io,
    marker::PhantomData,
    ops::Deref,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use memmap2::MmapMut;

/// A type that a [`HugePageSlice`] can hold.
///
/// # Safety
/// The all-zero bit pattern must be a valid value. The type must need no drop, and no more than a
/// page's alignment.
#[allow(unsafe_code)]
pub unsafe trait Zeroable: Sync {}

/// Zeroed memory, on huge pages where the system has them. With small pages, nearly every random
/// access to a large table also misses the TLB.
pub struct HugePageSlice<T> {
    /// Keeps the memory mapped. It is never borrowed again: all access goes through `start`.
    _map: MmapMut,
    start: *const T,
    len: usize,
    owns: PhantomData<T>,
}

// SAFETY: it owns its memory as a box would, and hands out only shared references to a `Sync`
// type.
#[allow(unsafe_code)]
unsafe impl<T: Zeroable> Send for HugePageSlice<T> {}
#[allow(unsafe_code)]
unsafe impl<T: Zeroable> Sync for HugePageSlice<T> {}

const HUGE_PAGE_BYTES: usize = 2 << 20;

impl<T: Zeroable> HugePageSlice<T> {
    /// Maps `len` zeroed values, aligned to a huge page. Fails if the system refuses the memory.
    pub fn new(len: usize) -> io::Result<Self> {
        let size = len
            .checked_mul(size_of::<T>())
            .and_then(|size| size.checked_add(HUGE_PAGE_BYTES));
        let mut map = MmapMut::map_anon(size.ok_or(io::ErrorKind::OutOfMemory)?)?;
        // Only advice: without it the memory is merely slower.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        let padding = map.as_ptr().addr().wrapping_neg() % HUGE_PAGE_BYTES;
        Ok(Self {
            start: map[padding..].as_mut_ptr().cast(),
            _map: map,
            len,
            owns: PhantomData,
        })
    }
}

impl<T: Zeroable> Deref for HugePageSlice<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: `new` left room for `len` aligned values, zeros are valid ones, and the map lives
        // as long as `self`.
        #[allow(unsafe_code)]
        unsafe {
            std::slice::from_raw_parts(self.start, self.len)
        }
    }
}

/// An `f32` that threads read and write without locks. There is no atomic read-modify-write, so one
/// of two concurrent updates may be lost.
#[derive(Default)]
pub struct AtomicF32(AtomicU32);

// SAFETY: it is a plain integer.
#[allow(unsafe_code)]
unsafe impl Zeroable for AtomicF32 {}
// SAFETY: an array is just its elements.
#[allow(unsafe_code)]
unsafe impl<T: Zeroable, const N: usize> Zeroable for [T; N] {}

impl AtomicF32 {
    #[inline]
    pub fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }

    #[inline]
    pub fn set(&self, value: f32) {
        self.0.store(value.to_bits(), Relaxed);
    }
}

/// Starts to load `value` into the cache. It does nothing except on x86-64.
#[inline]
pub fn prefetch<T>(value: &T) {
    prefetch_at(std::slice::from_ref(value), 0);
}

/// Like [`prefetch`] for `table[index]`, with no bounds check: a wrong address does no harm.
#[inline]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn prefetch_at<T>(table: &[T], index: usize) {
    // SAFETY: every x86-64 processor has the instruction, and it changes nothing but timing.
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(table.as_ptr().wrapping_add(index).cast());
    }
}
