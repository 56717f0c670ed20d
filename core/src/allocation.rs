//! Memory on a device, who owns it, and where it lies.

use std::any::Any;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::{Error, Result, at_most};

/// Tells one opened device from every other in the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner(u64);

impl Owner {
    /// An owner equal to no other.
    pub fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A backend's private handle, which only its owner can get back.
pub(crate) struct Owned {
    owner: Owner,
    handle: Box<dyn Any + Send + Sync>,
}

impl Owned {
    pub(crate) fn new(owner: Owner, handle: impl Any + Send + Sync) -> Self {
        Self { owner, handle: Box::new(handle) }
    }

    pub(crate) fn get<H: Any>(&self, owner: Owner) -> Result<&H> {
        self.handle.downcast_ref().filter(|_| self.owner == owner).ok_or(Error::ForeignResource)
    }
}

impl fmt::Debug for Owned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.owner.fmt(f)
    }
}

/// Where an allocation starts. By this, two allocations that wrap the same memory are known to overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    /// 0 for the process's virtual addresses; otherwise the handle of the buffer that `start` counts in.
    pub space: usize,
    /// In bytes.
    pub start: usize,
}

/// Bytes on a device. Clones share them, and dropping the last frees them, after the work queued on them.
#[derive(Clone)]
pub struct Allocation(Arc<Block>);

type GiveBack = Box<dyn FnOnce(Allocation) + Send + Sync>;

struct Block {
    bytes: usize,
    /// More than `bytes` while only a part is lent.
    capacity: usize,
    address: Option<Address>,
    handle: Owned,
    give_back: Option<GiveBack>,
    /// Dropped after the handle.
    kept: Option<Box<dyn Any + Send + Sync>>,
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Some(give_back) = self.give_back.take() {
            let emptied = Owned::new(self.handle.owner, ());
            let handle = std::mem::replace(&mut self.handle, emptied);
            give_back(Allocation::whole(self.capacity, self.address, handle));
        }
    }
}

impl Allocation {
    /// Wraps a backend's own handle to `bytes` bytes that no other allocation can reach.
    pub fn new(owner: Owner, bytes: usize, handle: impl Any + Send + Sync) -> Self {
        Self::whole(bytes, None, Owned::new(owner, handle))
    }

    /// [`new`](Self::new), for a backend that [wraps](crate::Queue::wrap) memory or hands out its own.
    pub fn at(address: Address, owner: Owner, bytes: usize, handle: impl Any + Send + Sync) -> Self {
        Self::whole(bytes, Some(address), Owned::new(owner, handle))
    }

    fn whole(bytes: usize, address: Option<Address>, handle: Owned) -> Self {
        Self(Arc::new(Block { bytes, capacity: bytes, address, handle, give_back: None, kept: None }))
    }

    /// The size asked for.
    pub fn bytes(&self) -> usize {
        self.0.bytes
    }

    /// The device that made it.
    pub fn owner(&self) -> Owner {
        self.0.handle.owner
    }

    /// Whether the two are clones of one allocation.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether these `bytes` of this allocation and `other_bytes` of `other` have a byte in common.
    pub fn overlaps(&self, bytes: Range<usize>, other: &Self, other_bytes: Range<usize>) -> bool {
        let starts = match (self.0.address, other.0.address) {
            (Some(ours), Some(theirs)) if ours.space == theirs.space => [ours.start, theirs.start],
            _ if self.is_same(other) => [0, 0],
            _ => return false,
        };
        let place = |side: usize, offset: usize| starts[side].saturating_add(offset);
        place(0, bytes.start).max(place(1, other_bytes.start))
            < place(0, bytes.end).min(place(1, other_bytes.end))
    }

    /// The handle given to [`new`](Self::new).
    ///
    /// # Errors
    ///
    /// [`Error::ForeignResource`] unless `owner` made this allocation.
    pub fn handle<H: Any>(&self, owner: Owner) -> Result<&H> {
        self.0.handle.get(owner)
    }

    /// [`handle`](Self::handle), for an access to `bytes` bytes from `offset`.
    ///
    /// # Errors
    ///
    /// As for that, and [`Error::OutOfRange`] unless those bytes lie inside the allocation.
    pub fn access<H: Any>(&self, owner: Owner, offset: usize, bytes: usize) -> Result<&H> {
        let handle = self.handle(owner)?;
        self.range(offset, bytes).map(|_| handle)
    }

    /// The range of `bytes` bytes from `offset`.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] unless it lies inside the allocation.
    pub fn range(&self, offset: usize, bytes: usize) -> Result<Range<usize>> {
        match offset.checked_add(bytes) {
            Some(end) if end <= self.bytes() => Ok(offset..end),
            end => {
                Err(Error::OutOfRange { start: offset, end: end.unwrap_or(usize::MAX), len: self.bytes() })
            }
        }
    }

    /// Passes the allocation from one owner to another, and returns its handle for the new one to amend.
    /// If it was [lent](Self::lend), it is no longer given back.
    ///
    /// # Errors
    ///
    /// [`Error::ForeignResource`] unless it is `from`'s, and [`Error::InvalidArgument`] if it has a clone.
    pub fn pass<H: Any>(&mut self, from: Owner, to: Owner) -> Result<&mut H> {
        self.handle::<H>(from)?;
        let block = self.unshared()?;
        if block.kept.is_some() {
            // Its owner waits only for the first engine's work.
            return Err(Error::InvalidArgument("memory with a foreign owner cannot change streams".into()));
        }
        (block.handle.owner, block.give_back) = (to, None);
        block.handle.handle.downcast_mut().ok_or(Error::ForeignResource)
    }

    /// For a pool: shrinks the allocation to its first `bytes`. When the last clone is dropped,
    /// `give_back` gets the whole again.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] if there are not so many bytes, and [`Error::InvalidArgument`] if it has a clone.
    pub fn lend(&mut self, bytes: usize, give_back: impl FnOnce(Self) + Send + Sync + 'static) -> Result<()> {
        at_most("a loan in bytes", bytes as u128, self.bytes() as u128)?;
        let block = self.unshared()?;
        block.bytes = bytes;
        block.give_back = Some(Box::new(give_back));
        Ok(())
    }

    /// Keeps `kept` for as long as the memory is in use.
    pub(crate) fn keep(&mut self, kept: impl Any + Send + Sync) -> Result<()> {
        self.unshared().map(|block| block.kept = Some(Box::new(kept)))
    }

    /// Whether it will be given back to a pool.
    pub fn is_lent(&self) -> bool {
        self.0.give_back.is_some()
    }

    fn unshared(&mut self) -> Result<&mut Block> {
        let shared =
            || Error::InvalidArgument("a raw view, an array or a graph still holds the buffer".into());
        Arc::get_mut(&mut self.0).ok_or_else(shared)
    }
}

impl fmt::Debug for Allocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Allocation").field("bytes", &self.bytes()).field("owner", &self.owner()).finish()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn overlap_is_judged_by_address() {
        let owner = Owner::unique();
        let at = |space, start| Allocation::at(Address { space, start }, owner, 64, ());
        assert!(at(0, 1000).overlaps(16..32, &at(0, 1016), 15..64));
        assert!(!at(0, 1000).overlaps(16..32, &at(0, 1016), 16..64));
        assert!(!at(7, 0).overlaps(0..64, &at(8, 0), 0..64));
        let [first, second] = [(); 2].map(|()| Allocation::new(owner, 64, ()));
        assert!(first.overlaps(0..2, &first.clone(), 1..2) && !first.overlaps(0..64, &second, 0..64));
    }

    #[test]
    fn the_last_clone_of_a_loan_gives_the_whole_back() {
        let (owner, (sender, returned)) = (Owner::unique(), channel());
        let mut lent = Allocation::new(owner, 64, 7u8);
        lent.lend(10, move |whole| sender.send(whole).unwrap()).unwrap();
        assert!(matches!(lent.access::<u8>(owner, 0, 11), Err(Error::OutOfRange { .. })));
        let clone = lent.clone();
        assert!(matches!(lent.pass::<u8>(owner, Owner::unique()), Err(Error::InvalidArgument(_))));
        drop(lent);
        assert!(returned.try_recv().is_err());
        drop(clone);
        assert_eq!(returned.try_recv().unwrap().access(owner, 0, 64), Ok(&7u8));
    }
}
