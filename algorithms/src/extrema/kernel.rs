//! The kernel for one element type, order and NaN policy.

use std::hash::{Hash, Hasher};

use bytemuck::NoUninit;
use wavelane_core::expression::{Form, Kind, Operation, Step};
use wavelane_core::{ElementType, KernelSource, Key, NanPolicy, Order, Result, ScalarType, Search};

use super::division::Stage;
use super::render::{CONSTANTS, is_one_rank, render};
use crate::kernel::{Any, Ptr, PtrMut, Slice, SliceMut, kernels, shared};
use crate::primitives::{REDUCE, plain_source, rank};
use crate::tuning::Machine;

shared! {
    /// Each row is cut into parts, and each part goes to a team of threads.
    #[derive(NoUninit)]
    pub(super) struct Task {
        stride: u64,
        len: u64,
        rows: u64,
        parts: u64,
        part_len: u64,
        first_column: u64,
        team: u32,
        stage: Stage,
        /// A bit for each side.
        wanted: u32,
        /// Whether the input is an earlier stage's winners, with their columns in `origins`.
        is_merging: u32,
    }

    /// A key's first float constants, so that a new value needs no new kernel.
    #[derive(NoUninit)]
    pub(super) struct Constants {
        bits: [u64; CONSTANTS],
    }
}

kernels! {
    pub(super) kernel extrema: FindExtrema<Variant> {
        task: Task,
        constants: Constants,
        /// From the first row's first searched element.
        input: Slice<Any> as element | RESTRICT,
        origins: Ptr<u64>,
        holders: PtrMut<u32>,
        low_values: SliceMut<Any> as element,
        low_indices: SliceMut<u64>,
        high_values: SliceMut<Any> as element,
        high_indices: SliceMut<u64>,
    }
    source = source;
    variants = |element, _| {
        [NanPolicy::Skip, NanPolicy::Wins].into_iter().filter_map(move |nan| Variant::of(element, Search::default(), nan))
    },
    samples = |machine| {
        let by_length = |float| Variant::of(ElementType::Complex(float), Key::value().length().into(), NanPolicy::Wins);
        let by_y = Key::left().y().less_than(Key::right().y());
        let all = [
            Variant::of(ElementType::Scalar(ScalarType::U8), Search::default(), NanPolicy::Skip),
            Variant::of(ElementType::Vector2(ScalarType::I32), by_y.into(), NanPolicy::Skip),
            by_length(ScalarType::F32),
            by_length(ScalarType::F64).filter(|_| machine.fp64),
        ];
        all.into_iter().flatten()
    };
}

pub(crate) struct Variant {
    pub(super) order: Order,
    pub(super) nan: NanPolicy,
}

fn float_constant(step: &Step) -> Option<u64> {
    if let (Operation::Constant(bits), Kind::Float(_)) = (step.operation, step.kind) {
        Some(bits)
    } else {
        None
    }
}

/// It leaves out the values of the [`Constants`].
impl Hash for Variant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.order.element(), self.nan, std::mem::discriminant(self.order.form())).hash(state);
        match self.order.form() {
            Form::Source(body) => body.hash(state),
            Form::Key(expression) | Form::Condition(expression) => {
                expression.results.hash(state);
                let mut slots = 0..CONSTANTS;
                for step in &expression.steps {
                    let is_argument = float_constant(step).is_some() && slots.next().is_some();
                    (step.kind, (!is_argument).then_some(step.operation)).hash(state);
                }
            }
        }
    }
}

impl Variant {
    fn of(element: ElementType, search: Search, nan: NanPolicy) -> Option<Self> {
        Some(Self { order: Order::new(&search, element).ok()?, nan })
    }

    pub(super) fn constants(&self) -> Constants {
        let steps = self.order.expression().into_iter().flat_map(|expression| &expression.steps);
        let mut floats = steps.filter_map(float_constant);
        Constants { bits: std::array::from_fn(|_| floats.next().unwrap_or(0)) }
    }

    fn lanes(&self) -> usize {
        16 / self.order.element().size()
    }

    /// Loads in flight. A comparison of whole elements needs more registers and code than a rank.
    fn depth(&self) -> usize {
        (32 / self.lanes()).min(8) / if is_one_rank(&self.order) { 1 } else { 2 }
    }

    pub(super) fn per_thread(&self) -> u64 {
        (self.lanes() * self.depth()) as u64
    }
}

fn source(variant: &Variant, machine: &Machine) -> Result<KernelSource> {
    let (element, scalar) = (variant.order.element(), variant.order.element().scalar());
    let from_bits =
        if scalar.is_float() { format!("{}_from_bits", scalar.name()) } else { "(number)".into() };
    let mut source = rank::include(plain_source(machine), scalar)?
        .define("LANES", variant.lanes())
        .define("DEPTH", variant.depth())
        .define("COMPONENTS", element.components())
        .define("NUMBER", scalar.name())
        .define("NUMBER_FROM_BITS", from_bits)
        .define("NAN_WINS", u8::from(variant.nan == NanPolicy::Wins));
    // Only a pair has a length, and that of integers is an f64.
    let precision = if scalar.is_float() { scalar } else { ScalarType::F64 };
    if element.components() == 2 && (machine.fp64 || precision == ScalarType::F32) {
        source = source.complex(precision);
    }
    Ok(source
        .include(REDUCE)
        .include(include_str!("element.h"))
        .include(&render(&variant.order))
        .include(include_str!("score.h"))
        .include(include_str!("search.h"))
        .include(include_str!("kernel.h")))
}
