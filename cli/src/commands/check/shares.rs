//! Shares a device's tests among its workers.

use std::collections::VecDeque;
use std::sync::Mutex;

use super::threads::lock;

/// Each worker starts on a stretch of its own, because neighbouring tests use the same kernels and
/// two workers would both compile them. One that runs out takes half of the longest stretch left.
pub struct Shares<T>(Mutex<Vec<VecDeque<T>>>);

impl<T: Clone> Shares<T> {
    pub fn new(items: &[T], workers: usize) -> Self {
        let bound = |worker| worker * items.len() / workers;
        Self(Mutex::new(
            (0..workers).map(|worker| items[bound(worker)..bound(worker + 1)].to_vec().into()).collect(),
        ))
    }

    pub fn next(&self, worker: usize) -> Option<T> {
        let mut stretches = lock(&self.0);
        if stretches[worker].is_empty() {
            let longest = stretches.iter_mut().max_by_key(|stretch| stretch.len())?;
            stretches[worker] = longest.split_off(longest.len() / 2);
        }
        stretches[worker].pop_front()
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.0).iter().all(VecDeque::is_empty)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_worker_starts_on_its_own_stretch_and_then_gets_everything_once() {
        let shares = Shares::new(&Vec::from_iter(0..11), 3);
        let mut taken: Vec<_> = std::iter::from_fn(|| shares.next(1)).collect();
        assert_eq!(taken[..4], [3, 4, 5, 6]);
        taken.sort_unstable();
        assert_eq!(taken, Vec::from_iter(0..11));
    }
}
