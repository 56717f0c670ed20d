//! Keys and conditions, each beside a plain function that ranks elements as it should.

use num_complex::Complex64;
use wavelane_core::ElementType::{self, Complex, Scalar, Vector2};
use wavelane_core::ScalarType::{self, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use wavelane_core::{ComplexOp, Key, Search};

use crate::bits::Bits;
use crate::checks::Test;
use crate::context::{Context, hash};
use crate::failure::Verdict;
use crate::generate::Recipe;
use crate::oracle::complex::Formulas;
use crate::oracle::extrema::Rank;

/// Takes an element's first and last component, and the case's constant.
type Ranking = fn(ScalarType, [u64; 2], f64) -> Rank;

/// One way to compare elements of one type.
#[derive(Clone, Copy)]
pub(super) struct Subject {
    pub name: &'static str,
    pub element: ElementType,
    pub search: fn(f64) -> Search,
    pub rank: Ranking,
    /// The float type that the key rounds in, if it does.
    pub computes_in: Option<ScalarType>,
    pub essential: bool,
    pub in_rows: bool,
}

impl Subject {
    pub fn plain(ty: ScalarType) -> Self {
        Self::new("value", Scalar(ty), |_| Search::default(), |ty, [x, _], _| one(ty.order(x)))
    }

    fn new(name: &'static str, element: ElementType, search: fn(f64) -> Search, rank: Ranking) -> Self {
        Self { name, element, search, rank, computes_in: None, essential: false, in_rows: false }
    }

    pub fn named(name: &str, element: ElementType) -> Self {
        all()
            .into_iter()
            .find(|subject| (subject.name, subject.element) == (name, element))
            .expect("it is in the table")
    }

    pub fn is_source(&self) -> bool {
        self.name.starts_with("source")
    }

    pub fn test(self, family: &str, body: fn(&Context, &Self) -> Verdict) -> Test {
        let shape = match self.element {
            Vector2(_) => "_of_vector",
            Complex(_) => "_of_complex",
            _ => "",
        };
        let test =
            Test::on(self.element.scalar(), &format!("{family}/{}{shape}", self.name), move |context| {
                body(context, &self)
            });
        let test =
            Test { fp64: test.fp64 || self.computes_in == Some(F64), ..test }.essential(self.essential);
        if self.is_source() { test.only_on(|device| device.backend != "cpu") } else { test }
    }

    /// A device that declares loose f32 arithmetic gets values on which that cannot matter.
    pub fn data(&self, context: &Context, recipe: &Recipe, len: usize) -> Vec<u64> {
        let (ty, device) = (self.element.scalar(), &context.engine.info().capabilities);
        let mut scalars = recipe.make(ty, len * self.element.components());
        if ty == F32 && self.computes_in == Some(F32) && !(device.f32_subnormals && device.f32_exact_division)
        {
            let tame =
                |bits: u64| ty.encode([1.0, -1.0, 2.0, -2.0, 4.0, -8.0, 0.5][hash([bits]) as usize % 7]);
            scalars.iter_mut().filter(|bits| !ty.is_nan(**bits)).for_each(|bits| *bits = tame(*bits));
        }
        scalars
    }
}

fn one(rank: Option<i128>) -> Rank {
    Some([rank?, 0, 0])
}

fn float(value: f64) -> Option<i128> {
    F64.order(value.to_bits())
}

/// Integers have their length and quotient in f64.
fn precision(ty: ScalarType) -> ScalarType {
    if ty == F32 { F32 } else { F64 }
}

fn length(ty: ScalarType, [x, y]: [u64; 2]) -> Option<i128> {
    let evaluate = if ty == F32 { Formulas::<f32>::evaluate } else { Formulas::<f64>::evaluate };
    float(
        evaluate(
            ComplexOp::AbsScaled,
            [Complex64::new(ty.decode(x), ty.decode(y)), 0.0.into(), 0.0.into()],
            1.0,
        )?
        .0
        .re,
    )
}

/// `a × b + c × d`, exactly for integers and with each step rounded for floats.
fn products(ty: ScalarType, [a, b, c, d]: [u64; 4]) -> Option<i128> {
    let product = |a, b| ty.round(ty.decode(a) * ty.decode(b));
    if ty.is_float() {
        float(ty.round(product(a, b) + product(c, d)))
    } else {
        Some(ty.rank(a) * ty.rank(b) + ty.rank(c) * ty.rank(d))
    }
}

fn source(body: &str) -> Search {
    // SAFETY: each body below is one comparison of its arguments.
    unsafe { Search::from_device_source(body) }
}

/// The first element type of each row is tried on every device at the quick level if the row is
/// marked essential.
pub(super) fn all() -> Vec<Subject> {
    use Key as K;
    let mut subjects = Vec::new();
    let mut add =
        |name, traits: &[Trait], elements: &[ElementType], search: fn(f64) -> Search, rank: Ranking| {
            subjects.extend(elements.iter().enumerate().map(|(place, &element)| {
                let (ty, has) = (element.scalar(), |wanted| traits.contains(&wanted));
                let computes_in = (has(Divides) || has(Multiplies) && ty.is_float()).then(|| precision(ty));
                let (essential, in_rows) = (place == 0 && has(Essential), place == 0 && has(InRows));
                Subject { computes_in, essential, in_rows, ..Subject::new(name, element, search, rank) }
            }));
        };
    #[derive(Clone, Copy, PartialEq)]
    enum Trait {
        Essential,
        InRows,
        /// It rounds if the elements are floats.
        Multiplies,
        /// It rounds whatever they are.
        Divides,
    }
    use Trait::*;

    let pairs =
        [Complex(F32), Complex(F64), Vector2(U8), Vector2(I16), Vector2(I32), Vector2(U64), Vector2(F32)];
    add(
        "key/value",
        &[],
        &pairs,
        |_| Search::default(),
        |ty, [x, y], _| Some([ty.order(x)?, ty.order(y)?, 0]),
    );
    add(
        "key/abs",
        &[Essential],
        &[I8, I64, F32, F64].map(Scalar),
        |_| K::value().abs().into(),
        |ty, [x, _], _| one(ty.order(x).map(i128::abs)),
    );
    add(
        "key/negated",
        &[],
        &[U32, I32, F64].map(Scalar),
        |_| (-K::value()).into(),
        |ty, [x, _], _| one(Some(-ty.order(x)?)),
    );
    add(
        "key/count_ones",
        &[Essential],
        &[U32, I8, I64].map(Scalar),
        |_| K::value().count_ones().into(),
        |_, [x, _], _| one(Some(x.count_ones().into())),
    );
    add(
        "key/nearest",
        &[Multiplies],
        &[F32, F64].map(Scalar),
        |target| (K::value() - target).abs().into(),
        |ty, [x, _], target| one(float(ty.round(ty.decode(x) - target).abs())),
    );
    add(
        "key/quadratic",
        &[Multiplies],
        &[F32, I16].map(Scalar),
        |_| (K::value() * K::value() + K::value() * -3).into(),
        |ty, [x, _], _| one(products(ty, [x, x, x, ty.encode(-3.0)])),
    );
    add(
        "key/y",
        &[Essential],
        &[Vector2(I32), Vector2(U8), Complex(F64)],
        |_| K::value().y().into(),
        |ty, [_, y], _| one(ty.order(y)),
    );
    add(
        "key/length",
        &[Essential, InRows, Divides],
        &[Vector2(F32), Complex(F64), Vector2(I16)],
        |_| K::value().length().into(),
        |ty, parts, _| one(length(ty, parts)),
    );
    add(
        "key/length_squared",
        &[InRows, Multiplies],
        &[Complex(F32), Vector2(I16)],
        |_| K::value().length_squared().into(),
        |ty, [x, y], _| one(products(ty, [x, x, y, y])),
    );
    add(
        "key/slope",
        &[Divides],
        &[Vector2(F32), Vector2(I32)],
        |_| (K::value().y() / K::value().x()).into(),
        |ty, [x, y], _| one(float(precision(ty).round(ty.decode(y) / ty.decode(x)))),
    );
    add(
        "key/to_f32",
        &[],
        &[Scalar(I64)],
        |_| K::value().to_f32().into(),
        |ty, [x, _], _| one(float((ty.rank(x) as f32).into())),
    );
    add(
        "key/to_f64",
        &[Divides],
        &[Scalar(U64)],
        |_| K::value().to_f64().into(),
        |ty, [x, _], _| one(float(ty.decode(x))),
    );
    add(
        "key/bits_then_negated",
        &[],
        &[Scalar(U16)],
        |_| K::value().count_ones().then(-K::value()).into(),
        |ty, [x, _], _| Some([x.count_ones().into(), -ty.rank(x), 0]),
    );
    let wide = [Vector2(I64), Vector2(F32), Complex(F64)];
    add(
        "key/abs_y_then_x",
        &[Essential, InRows],
        &wide,
        |_| K::value().y().abs().then(K::value().x()).into(),
        |ty, [x, y], _| Some([ty.order(y)?.abs(), ty.order(x)?, 0]),
    );
    add(
        "key/length_then_parts",
        &[Divides],
        &[Complex(F32)],
        |_| K::value().length().then(K::value()).into(),
        |ty, [x, y], _| Some([length(ty, [x, y])?, ty.order(x)?, ty.order(y)?]),
    );
    add(
        "condition/y",
        &[Essential, InRows],
        &[Vector2(F32), Vector2(I32)],
        |_| K::left().y().less_than(K::right().y()).into(),
        |ty, [_, y], _| one(ty.order(y)),
    );
    let falling_x_then_y = |_| {
        let tied = K::left().x().equal_to(K::right().x()).and(K::left().y().less_than(K::right().y()));
        K::left().x().greater_than(K::right().x()).or(tied).into()
    };
    add(
        "condition/falling_x_then_y",
        &[],
        &[Vector2(I16), Complex(F64)],
        falling_x_then_y,
        |ty, [x, y], _| Some([-ty.order(x)?, ty.order(y)?, 0]),
    );
    let not_at_most = |_| (!K::left().less_than(K::right()).or(K::left().equal_to(K::right()))).into();
    add("condition/not_at_most", &[], &[U64, F64].map(Scalar), not_at_most, |ty, [x, _], _| {
        one(Some(-ty.order(x)?))
    });
    add(
        "source/falling",
        &[Essential],
        &[Scalar(I32)],
        |_| source("return a > b;"),
        |ty, [x, _], _| one(Some(-ty.rank(x))),
    );
    add(
        "source/y",
        &[Multiplies],
        &[Vector2(F32)],
        |_| source("return a.y < b.y;"),
        |ty, [x, y], _| one(ty.order(x).and(ty.order(y))),
    );
    subjects
}
