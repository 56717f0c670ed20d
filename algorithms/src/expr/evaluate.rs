//! Writes an expression to an array, in one pass.

use wavelane_core::formula::Expression;
use wavelane_core::{ElementType, EvaluateRequest, KernelSource, Operand, Result, named_operations};

use super::operands::{Operands, Reader, Step};
use super::render::cost;
use crate::kernel::cache::Job;
use crate::kernel::{Kernels, PtrMut, kernels};
use crate::primitives::plain_source;
use crate::program::Program;
use crate::tuning::Machine;

kernels! {
    kernel expression: Evaluate<Reader> {
        packets: u64,
        len: u64,
        output: PtrMut<u8>,
        operands: Operands,
    }
    source = source;
    // There are too many of those that `jobs` compiles ahead to try every compiler on each.
    variants = |element, machine| named_readers(element, machine).into_iter().step_by(12);
}

/// How much a thread takes at once.
struct Unrolling {
    /// Elements in one load.
    packet: usize,
    /// Loads in flight: of packets, and of single elements.
    depth: usize,
    singles: usize,
}

impl Unrolling {
    fn of(reader: &Reader, machine: &Machine) -> Self {
        let (tuning, output) = (machine.tuning.streaming, reader.operands[reader.operands.len() - 1]);
        let widest = reader.operands.iter().map(|&(size, _)| size).max().unwrap_or(16);
        let elements = (tuning.unrolled_instructions / cost(&reader.formula)).clamp(1, 32);
        let packet = if output.1 == Step::Contiguous { (16 / widest).min(1 << elements.ilog2()) } else { 1 };
        let depth = |lanes: usize| {
            let in_flight = (16 * tuning.packets).div_ceil(lanes * reader.input_bytes(1));
            in_flight.min(elements / lanes).clamp(1, tuning.numbers as usize)
        };
        Self { packet, depth: depth(packet), singles: depth(1) }
    }
}

fn source(reader: &Reader, machine: &Machine) -> Result<KernelSource> {
    let (Unrolling { packet, depth, singles }, formula) = (Unrolling::of(reader, machine), &reader.formula);
    let mut source = plain_source(machine);
    // Many inputs or long functions need the registers more than the device needs threads.
    source.resident_groups = source.resident_groups.div_ceil(1 + u32::from(reader.is_large()));
    Ok(reader
        .include(source, packet, machine)
        .define("DEPTH", depth)
        .define("SINGLES", singles)
        .define("PART_BYTES", formula.scalar(formula.results[0]).size())
        .include(include_str!("kernel.h")))
}

/// What the operations that have names need for `element`, on flat buffers.
fn named_readers(element: ElementType, machine: &Machine) -> Vec<Reader> {
    let readers = |(Expression { formula, .. }, to, is_of_rows): (Expression, ElementType, bool)| {
        let operands =
            Vec::from_iter(formula.inputs.iter().chain([&to]).map(|own| (own.size(), Step::Contiguous)));
        let flat = Reader { formula, axes: 1, operands };
        let mut of_one_factor = flat.clone();
        of_one_factor.operands[1].1 = Step::Stays;
        let of_rows = [Reader { axes: 2, ..flat.clone() }, of_one_factor];
        of_rows.into_iter().filter(move |_| is_of_rows).chain([flat])
    };
    let is_possible = |reader: &Reader| {
        machine.fp64 || reader.formula.steps.iter().all(|step| step.scalar != wavelane_core::ScalarType::F64)
    };
    named_operations(element).flat_map(readers).filter(is_possible).collect()
}

pub(crate) fn jobs(element: ElementType, machine: &Machine) -> impl Iterator<Item = Job> {
    let job = |reader| Box::new(move |kernels: &Kernels| kernels.get::<Evaluate>(&reader).map(drop)) as Job;
    named_readers(element, machine).into_iter().map(job)
}

pub(crate) fn plan(
    kernels: &Kernels,
    EvaluateRequest { values, output }: &EvaluateRequest,
) -> Result<Program> {
    let step_of = |own: &Operand| match own.strides[0] {
        0 => Step::Stays,
        1 => Step::Contiguous,
        _ => Step::Any,
    };
    let (reader, mut program) = (Reader::new(values, Some(output), step_of), Program::default());
    let (kernel, Unrolling { packet, depth, singles }) =
        (kernels.get(&reader)?, Unrolling::of(&reader, &kernels.machine));

    let is_aligned = |own: &Operand| {
        let Some(view) = own.memory.as_ref().filter(|_| own.strides[0] == 1) else { return true };
        let steps = own.strides[1..].iter().map(|stride| stride.unsigned_abs());
        steps.chain([view.offset() + own.first]).all(|count| count.is_multiple_of(packet))
    };
    let has_whole_packets = values.lengths.len() == 1 || values.lengths[0].is_multiple_of(packet);
    let are_aligned = has_whole_packets && values.operands.iter().chain([output]).all(is_aligned);
    let (len, packet) = (values.count() as u64, packet as u64);
    let packets = if are_aligned { len / packet } else { 0 };
    let groups =
        kernel.tiles(packets, depth as u32).max(kernel.tiles(len - packets * packet, singles as u32));

    let operands = Operands::new(&mut program, kernels, values, Some(output))?;
    let output = output.memory.as_ref().map(|view| program.bind(view.allocation())).unwrap_or_default();
    // SAFETY: a checked request's strides stay inside its views, and packets are aligned and lie within a row.
    unsafe { program.launch(&kernel, groups, Evaluate { packets, len, output, operands }) };
    Ok(program)
}
