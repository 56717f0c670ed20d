//! The sort of long rows: one counting read, and then one sweep for each digit at which the keys differ.

mod buffers;
pub(crate) mod kernels;

use wavelane_core::Result;

use self::buffers::Buffers;
use self::kernels::{CountDigits, Counting, FindStarts, Pass, Scatter, scatter_for};
use super::{Buckets, Column, Sorting};
use crate::kernel::Kernels;
use crate::primitives::MOST_PER_GROUP;
use crate::program::Program;

/// What the count of a status holds.
const MOST_IN_PORTION: u32 = (1 << 30) - 1;

pub(super) fn plan(sorting: &Sorting, program: &mut Program, kernels: &Kernels) -> Result<()> {
    let (machine, widths, rows, len) = (&kernels.machine, sorting.widths(), sorting.rows, sorting.row_len());
    let (scatter, group, tile_len) = scatter_for(kernels, widths, sorting.keys.len)?;
    let counting = Counting { key_bytes: widths.key, digit_bits: group.digit_bits };
    let (count, digits) = (kernels.get::<CountDigits>(&counting)?, sorting.digits(group.digit_bits)?);

    let mut buffers = |column, size| Buffers::new(program, column, size, sorting.keys.len, digits.places);
    let keys = Column { element_size: widths.key, input: Some(sorting.keys), output: sorting.sorted };
    let keys = buffers(keys, widths.key);
    let values = sorting.payload.map(|payload| buffers(payload, widths.payload)).unwrap_or_default();
    let tiles = len.div_ceil(tile_len.into());
    let status_words = (rows * tiles) << group.digit_bits;
    let statuses = program.scratch(status_words);
    let tables = program.zeros(rows * ((u64::from(digits.places) << group.digit_bits) + 1));

    let chunk = u64::from(count.group_size() * counting.depth());
    let groups = machine.tuning.sort.counting_fillings * machine.filling(count.group_size());
    let share_len = sorting.keys.len.div_ceil(groups).next_multiple_of(chunk).min(MOST_PER_GROUP);
    let shares = len.div_ceil(share_len);
    let arguments = CountDigits {
        digits,
        rows,
        len,
        shares,
        share_len,
        keys: sorting.keys,
        tables,
        statuses,
        status_words,
    };
    // SAFETY: there is a table for each row, and so many statuses.
    unsafe { program.launch(&count, rows * shares, arguments) };

    let most_tiles = scatter.groups_for(u64::MAX);
    let pass = Pass {
        len,
        tiles: tiles as u32,
        portion_shift: (MOST_IN_PORTION / tile_len).min(most_tiles).ilog2(),
        number: digits.places - 1,
        // The buckets' starts come from the top digit's pass.
        forced: if sorting.buckets.is_some() { (1 << digits.places) - 1 } else { 0 },
        is_in_place: (keys.is_in_place || values.is_in_place).into(),
        writes_keys: sorting.sorted.is_some().into(),
        numbers_payload: sorting.numbers_payload().into(),
        widens: sorting.widens().into(),
        polls: machine.tuning.sort.polls,
        tile_len,
        lookahead: machine.compute_units.div_ceil(2).into(),
    };
    let (tables, portion_tiles) = (tables.read_only(), 1 << pass.portion_shift);
    for number in 0..digits.places {
        let mut next = 0;
        while next < rows * tiles {
            // A portion reads the totals of the earlier ones, so their launch must be over.
            let most = if tiles > portion_tiles {
                portion_tiles.min(tiles - next % tiles)
            } else {
                most_tiles.into()
            };
            let arguments = Scatter {
                digits,
                pass: Pass { number, ..pass },
                tables,
                statuses,
                keys: keys.input,
                spare_keys: keys.spare.base,
                sorted: keys.last,
                values: values.input,
                spare_values: values.spare.base,
                moved: values.last,
                first_tile: next as u32,
            };
            // SAFETY: the passes move the very keys that were counted, since a program is submitted whole, so their
            // places are a permutation of their indices.
            unsafe { program.launch(&scatter, most.min(rows * tiles - next), arguments) };
            next += most;
        }
    }
    if let Some(Buckets { starts, .. }) = sorting.buckets {
        let keys = if digits.places > 1 { keys.spare.read_only() } else { keys.input };
        let arguments = FindStarts { digits, pass, tables, statuses, keys, starts };
        // SAFETY: it writes one more start than there are buckets.
        unsafe {
            program.launch(
                &kernels.get(&group.digit_bits)?,
                1 << (pass.number * digits.early_bits),
                arguments,
            )
        };
    }
    for Buffers { last, copied, .. } in [keys, values] {
        if let Some((output, size)) = copied {
            program.copy(last.read_only(), output, size);
        }
    }
    Ok(())
}
