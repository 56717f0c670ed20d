//! The stable sort of each row: on the chip if a row fits a tile, and otherwise by the radix sort.

use wavelane_core::{KernelSource, Result, ScalarType, SortOrder, SortRowsRequest};

use super::tile::{RowTiles, Slot, TILE, Tiled};
use crate::kernel::{Any, Kernels, Slice, SliceMut, kernels};
use crate::primitives::{bitonic, rank};
use crate::program::Program;
use crate::sort::coding::{self, Coding};
use crate::sort::{Column, Sorting};
use crate::tuning::Machine;

#[derive(Clone, Copy, Hash)]
pub(crate) struct Variant {
    slot: Slot,
    threads: u32,
}

kernels! {
    /// `index_bytes` is 4, 8, or 0 for no indices. `key_bits` is an argument so that the rounds stay a loop.
    kernel sort_rows: SortRows<Variant> {
        tiles: RowTiles,
        coding: Coding,
        key_bits: u32,
        writes_keys: u32,
        index_bytes: u32,
        keys: Slice<Any> as stored | RESTRICT,
        sorted: SliceMut<Any> as stored | RESTRICT,
        indices: SliceMut<Any> as u32 | RESTRICT,
    }
    source = source;
    variants = |element, machine| {
        let both = |scalar: ScalarType| [false, true].map(|has_indices| Variant::new(scalar, has_indices, 1, machine));
        Vec::from_iter(rank::number(element, machine).into_iter().flat_map(both))
    },
    samples = |machine| [Variant::new(ScalarType::F32, true, u64::MAX, machine)];
}

impl Variant {
    /// The one with the smallest tile that holds a row of `len`, or else the largest.
    fn new(scalar: ScalarType, has_indices: bool, len: u64, machine: &Machine) -> Self {
        // Narrower keys take one round anyway, and the network is slow on wider ones.
        let is_alone = !has_indices && scalar.size() == 4;
        let slot =
            Slot { cell_bytes: scalar.size(), more_bytes: if is_alone { 0 } else { size_of::<u16>() } };
        let [least, most] = machine.tuning.lines.sorting_group_sizes;
        let wanted = len.div_ceil(slot.depth(machine).into()).clamp(least.into(), most.into()) as u32;
        Self { slot, threads: slot.threads(wanted.next_power_of_two(), machine) }
    }
}

fn source(&Variant { slot, threads }: &Variant, machine: &Machine) -> Result<KernelSource> {
    let mut source = slot.source(threads, machine);
    source.resident_groups = (machine.tuning.lines.sorting_resident_threads / source.group_size).max(1);
    let source = bitonic::include(source, size_of::<u32>(), slot.depth(machine), machine);
    Ok(coding::include(source, slot.cell_bytes)?
        .define("KEYS_ALONE", u8::from(slot.more_bytes == 0))
        .include(TILE)
        .include(include_str!("sort.h")))
}

/// Whole rows of keys, and the order that they are wanted in.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub(super) keys: Slice<Any>,
    pub(super) len: u64,
    pub(super) scalar: ScalarType,
    pub(super) order: SortOrder,
}

/// Where indices go, and the size of each.
pub(super) type Indices = (SliceMut<Any>, usize);

impl Rows {
    pub(super) fn count(self) -> u64 {
        self.keys.len / self.len
    }

    /// Each output is as long as the keys, and apart from them.
    pub(super) fn sort(
        self,
        program: &mut Program,
        kernels: &Kernels,
        sorted: Option<SliceMut<Any>>,
        indices: Option<Indices>,
    ) -> Result<()> {
        let Self { keys, len, scalar, order } = self;
        let variant = Variant::new(scalar, indices.is_some(), len, &kernels.machine);
        let depth = variant.slot.depth(&kernels.machine);
        let kernel =
            (len <= u64::from(variant.threads * depth)).then(|| kernels.get(&variant)).transpose()?;
        // The compiler may have lowered the group size.
        let tiled = kernel.map(|kernel| Tiled::new(kernel, depth, self.count(), len));
        let Some(tiled) = tiled.filter(|tiled| tiled.tiles.parts == 1) else {
            let payload = indices.map(|(output, element_size)| Column {
                element_size,
                input: None,
                output: Some(output),
            });
            return Sorting { keys, rows: self.count(), scalar, buckets: None, order, sorted, payload }
                .plan(program, kernels);
        };
        let (coding, (indices, index_bytes)) = (Coding::new(scalar, order)?, indices.unwrap_or_default());
        let arguments = |tiles| SortRows {
            tiles,
            coding,
            key_bits: 8 * scalar.size() as u32,
            writes_keys: sorted.is_some().into(),
            index_bytes: index_bytes as u32,
            keys,
            sorted: sorted.unwrap_or_default(),
            indices,
        };
        // SAFETY: it touches only the rows' own places, in views that hold them all.
        unsafe { tiled.launch(program, arguments) };
        Ok(())
    }
}

pub(super) fn plan(kernels: &Kernels, request: &SortRowsRequest) -> Result<Program> {
    let (SortRowsRequest { keys, len, order, sorted, indices }, mut program) = (request, Program::default());
    let rows =
        Rows { keys: program.input(keys), len: *len as u64, scalar: keys.element().scalar(), order: *order };
    let sorted = sorted.as_ref().map(|sorted| program.output(sorted));
    let indices = indices.as_ref().map(|indices| (program.output(indices), indices.element().size()));
    rows.sort(&mut program, kernels, sorted, indices).map(|()| program)
}
