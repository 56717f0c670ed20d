//! The kernel for one element type, order and NaN policy.

use std::hash::{Hash, Hasher};

use bytemuck::NoUninit;
use wavelane_core::{ElementType, Form, KernelSource, Key, NanPolicy, Order, Result, ScalarType, Search};

use super::division::Stage;
use super::render::{CONSTANTS, is_one_rank, render};
use crate::expr::render::include_functions;
use crate::kernel::{Any, Ptr, PtrMut, Slice, SliceMut, kernels, shared, word};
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

    /// A key's first constants, so that a new value needs no new kernel.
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

/// It leaves out the values of the [`Constants`].
impl Hash for Variant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.order.element(), self.nan, std::mem::discriminant(self.order.form())).hash(state);
        self.order.expression().map(|own| (&own.formula, own.constants.get(CONSTANTS..))).hash(state);
        match self.order.form() {
            Form::Key(_, widths) => widths.hash(state),
            Form::Source(body) => body.hash(state),
            Form::Condition(_) => {}
        }
    }
}

impl Variant {
    fn of(element: ElementType, search: Search, nan: NanPolicy) -> Option<Self> {
        Some(Self { order: Order::new(&search, element).ok()?, nan })
    }

    pub(super) fn constants(&self) -> Constants {
        let given = self.order.expression().map_or(&[][..], |expression| &expression.constants);
        Constants { bits: std::array::from_fn(|slot| given.get(slot).copied().unwrap_or(0)) }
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
    let from_bits = if scalar.is_real() { format!("{}_from_bits", scalar.name()) } else { "(number)".into() };
    let is_bits = scalar.is_half() || scalar == ScalarType::Bool;
    let mut source = rank::include(plain_source(machine), scalar)?
        .define("LANES", variant.lanes())
        .define("DEPTH", variant.depth())
        .define("COMPONENTS", element.components())
        .define("NUMBER", if is_bits { word(scalar.size()) } else { scalar.name().into() })
        .define("NUMBER_FROM_BITS", from_bits)
        .define("NAN_WINS", u8::from(variant.nan == NanPolicy::Wins));
    // A caller's own comparison of pairs may use the complex functions.
    let precision = if scalar.is_real() { scalar } else { ScalarType::F64 };
    if variant.order.expression().is_none()
        && element.components() == 2
        && (machine.fp64 || precision == ScalarType::F32)
    {
        source = source.complex(precision);
    }
    Ok(include_functions(source, machine)
        .include(REDUCE)
        .include(include_str!("element.h"))
        .include(&render(&variant.order))
        .include(include_str!("score.h"))
        .include(include_str!("search.h"))
        .include(include_str!("kernel.h")))
}
