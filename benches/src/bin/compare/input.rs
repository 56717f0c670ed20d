//! Data that is made, and sent to each contender, once and only if a row needs it.

use std::cell::{LazyCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use wavelane::{Buffer, Element};

use crate::device::Device;
use crate::peer::Payload;

type Make<'a, T> = Box<dyn FnOnce() -> Vec<T> + 'a>;

pub struct Input<'a, T> {
    id: u64,
    values: LazyCell<Vec<T>, Make<'a, T>>,
    copies: RefCell<HashMap<*const Device, Rc<Buffer<T>>>>,
}

impl<'a, T: Element> Input<'a, T> {
    pub fn new(make: impl FnOnce() -> Vec<T> + 'a) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let id = MADE.fetch_add(1, Ordering::Relaxed);
        Self { id, values: LazyCell::new(Box::new(make)), copies: RefCell::default() }
    }

    pub fn values(&self) -> &[T] {
        &self.values
    }

    pub fn on(&self, device: &Device) -> Result<Rc<Buffer<T>>> {
        let (mut copies, key) = (self.copies.borrow_mut(), std::ptr::from_ref(device));
        if let Some(copy) = copies.get(&key) {
            return Ok(copy.clone());
        }
        let copy = Rc::new(device.engine.upload(self.values())?);
        Ok(copies.entry(key).or_insert(copy).clone())
    }

    /// As a peer's input of this number.
    pub fn in_slot(&self, slot: usize) -> Payload<'_> {
        Payload { slot, id: self.id, bytes: bytemuck::cast_slice(self.values()) }
    }
}
