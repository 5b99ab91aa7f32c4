//! A counting sort by bucket.

use super::key::Key;

/// Writes the keys to `grouped` bucket by bucket, and returns where each bucket starts and then
/// where the last one ends. `places` come as each number's bucket, and leave as its position.
pub(super) fn group<K: Key>(
    parts: &[&[K]],
    mut places: &mut [u32],
    buckets: usize,
    grouped: &mut [u64],
) -> Vec<u32> {
    let mut starts = vec![0u32; buckets + 1];
    for &bucket in &*places {
        starts[bucket as usize] += 1;
    }
    let mut end = 0;
    for start in &mut starts {
        end += *start;
        *start = end;
    }
    // Filling each bucket from its end leaves the cursor on its start.
    for part in parts.iter().rev() {
        let places = places.split_off_mut(places.len() - part.len()..).unwrap_or_default();
        for (number, place) in part.iter().zip(places).rev() {
            let start = &mut starts[*place as usize];
            *start -= 1;
            *place = *start;
            grouped[*place as usize] = number.key();
        }
    }
    starts
}
