//! What the kernels take from the hardware: vector instructions, bit masks and large pages.

use std::ops::{Deref, DerefMut};
use std::sync::LazyLock;

use bytemuck::Pod;
use memmap2::MmapMut;
use pulp::Arch;

/// Runs `kernel` with the widest vector instructions that this processor has.
///
/// Only code inlined into the closure gains, so mark the closure and the loops that it calls
/// `#[inline(always)]`. `RECKON_SIMD=off` in the environment forces the portable build.
#[inline(always)]
pub(crate) fn vectorised<R>(kernel: impl FnOnce() -> R) -> R {
    static ARCH: LazyLock<Arch> = LazyLock::new(|| match std::env::var_os("RECKON_SIMD") {
        Some(setting) if setting == "off" => Arch::Scalar,
        _ => Arch::new(),
    });
    ARCH.dispatch(kernel)
}

/// Whether one lane of a vector holds a `T`.
pub(crate) const fn fits_a_lane<T>() -> bool {
    size_of::<T>() <= size_of::<u64>()
}

/// The values that are compared together, with a bit for each in one mask.
pub(crate) const MASK_BITS: usize = u64::BITS as usize;

/// A bit for each value that passes `test`. With no branch, this compiles to vector comparisons.
#[inline(always)]
pub(crate) fn mask_of<T: Copy>(block: &[T; MASK_BITS], test: impl Fn(T) -> bool) -> u64 {
    let mut mask = 0;
    for (place, &value) in block.iter().enumerate() {
        mask |= u64::from(test(value)) << place;
    }
    mask
}

/// The positions of the bits that are set.
#[inline(always)]
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

const PAGE_BYTES: usize = 2 << 20;

/// A little over one page, which is the most that rounding up to whole pages adds.
const MAX_ROUNDING_BYTES: f64 = 2.1e6;

/// A zeroed buffer, on 2 MiB pages where it is large and the system offers them.
///
/// With 4 KiB pages, the faults on a fresh table can cost as much as filling it.
pub(crate) enum Buffer<T> {
    Heap(Vec<T>),
    /// The map is whole pages, of which only the first `bytes` are used.
    Mapped {
        map: MmapMut,
        bytes: usize,
    },
}

impl<T: Pod> Buffer<T> {
    pub fn zeroed(len: usize) -> Self {
        let bytes = len * size_of::<T>();
        if bytes >= PAGE_BYTES
            && let Ok(map) = MmapMut::map_anon(bytes.next_multiple_of(PAGE_BYTES))
        {
            // This is only advice: where it is refused, small pages give the same answer.
            #[cfg(target_os = "linux")]
            let _ = map.advise(memmap2::Advice::HugePage);
            return Self::Mapped { map, bytes };
        }
        Self::Heap(vec![T::zeroed(); len])
    }

    /// An upper bound on the memory behind a buffer of `len` items.
    pub fn bytes(len: f64) -> f64 {
        let bytes = len * size_of::<T>() as f64;
        bytes + bytes.min(MAX_ROUNDING_BYTES)
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match self {
            Self::Heap(items) => items,
            Self::Mapped { map, bytes } => bytemuck::cast_slice(&map[..*bytes]),
        }
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Heap(items) => items,
            Self::Mapped { map, bytes } => bytemuck::cast_slice_mut(&mut map[..*bytes]),
        }
    }
}
