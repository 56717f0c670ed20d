//! Straight-line code for a small DFT of any radix. Raising the planner's `MAX_RADIX` is all that
//! a new radix needs.

use wavelane_core::{Complex, ScalarType, root_of_unity};

use crate::dft::factors::smooth_factors;

/// A larger prime has more constants than CDNA has scalar registers for, if its parts are computed in packed pairs.
const LARGEST_PAIRED: usize = 13;

/// A value in the generated code: a variable, or a cheap expression of one.
type Value = String;

struct Writer {
    precision: ScalarType,
    statements: Vec<String>,
    /// Real additions, multiplications and fused multiply-adds so far.
    operations: u32,
}

/// `FUNCTION void butterfly_R(cplx *legs)`: the forward DFT of its legs, in place and in order.
pub(super) fn source(radix: usize, precision: ScalarType) -> String {
    format!(
        "FUNCTION void butterfly_{radix}(cplx *legs) {{\n    {}\n}}",
        write(radix, precision).statements.join("\n    ")
    )
}

/// The arithmetic instructions in one butterfly.
pub(in crate::dft) fn operations(radix: usize) -> u32 {
    write(radix, ScalarType::F32).operations
}

fn write(radix: usize, precision: ScalarType) -> Writer {
    let mut writer = Writer { precision, statements: Vec::new(), operations: 0 };
    let inputs: Vec<Value> = (0..radix).map(|leg| writer.bind(0, format!("legs[{leg}]"))).collect();
    for (leg, output) in writer.transform(&inputs).into_iter().enumerate() {
        writer.statements.push(format!("legs[{leg}] = {output};"));
    }
    writer
}

fn times_minus_i(value: &str) -> Value {
    format!("times_minus_i({value})")
}

impl Writer {
    fn bind(&mut self, operations: u32, expression: String) -> Value {
        self.declare("cplx", operations, expression)
    }

    fn declare(&mut self, kind: &str, operations: u32, expression: String) -> Value {
        let name = format!("t{}", self.statements.len());
        self.statements.push(format!("const {kind} {name} = {expression};"));
        self.operations += operations;
        name
    }

    fn literal(&self, value: f64) -> String {
        if self.precision == ScalarType::F32 { format!("{:e}f", value as f32) } else { format!("{value:e}") }
    }

    fn add(&mut self, a: &str, b: &str) -> Value {
        self.bind(2, format!("complex_add({a}, {b})"))
    }

    fn sub(&mut self, a: &str, b: &str) -> Value {
        self.bind(2, format!("complex_sub({a}, {b})"))
    }

    /// `sum + term·factor` for reals, where no sum is zero.
    fn add_scaled(&mut self, sum: Option<Value>, term: &str, factor: f64) -> Value {
        let factor = self.literal(factor);
        match sum {
            Some(sum) => self.declare("real", 1, format!("multiply_add({term}, {factor}, {sum})")),
            None => self.declare("real", 1, format!("{term} * {factor}")),
        }
    }

    fn twiddle(&mut self, value: &str, exponent: usize, modulus: usize) -> Value {
        if (4 * exponent).is_multiple_of(modulus) {
            return (0..4 * exponent / modulus).fold(value.to_owned(), |turned, _| times_minus_i(&turned));
        }
        let root = root_of_unity(exponent as u64, modulus as u64);
        self.bind(
            4,
            format!("fused_mul({value}, make_cplx({}, {}))", self.literal(root.re), self.literal(root.im)),
        )
    }

    fn transform(&mut self, inputs: &[Value]) -> Vec<Value> {
        let n = inputs.len();
        let primes = smooth_factors(n, n).unwrap_or_default();
        match primes[..] {
            [] => inputs.to_vec(),
            [2] => vec![self.add(&inputs[0], &inputs[1]), self.sub(&inputs[0], &inputs[1])],
            [_] => self.odd_prime(inputs),
            [least, ..] => match primes.iter().take_while(|&&prime| prime == least).product() {
                power if power < n => self.coprime(inputs, power),
                _ => self.cooley_tukey(inputs, if least == 2 && n > 4 { 4 } else { least }),
            },
        }
    }

    /// Transforms the real parts and then the imaginary ones, so that only half of the inputs have work in registers at once.
    fn odd_prime(&mut self, inputs: &[Value]) -> Vec<Value> {
        let [(re, re_even, re_odd), (im, im_even, im_odd)] = ["x", "y"]
            .map(|part| self.of_reals(&Vec::from_iter(inputs.iter().map(|own| format!("{own}.{part}")))));
        let mut outputs = vec![self.bind(0, format!("make_cplx({re}, {im})")); inputs.len()];
        for (k, ((a, b), (c, d))) in (1..).zip(re_even.iter().zip(&im_odd).zip(im_even.iter().zip(&re_odd))) {
            outputs[k] = self.bind(2, format!("make_cplx({a} + {b}, {c} - {d})"));
            outputs[inputs.len() - k] = self.bind(2, format!("make_cplx({a} - {b}, {c} + {d})"));
        }
        outputs
    }

    /// The sum of an odd number of reals, and for each bin of the lower half their sums by cosines and by sines. Each input
    /// is paired with its mirror image, which halves the products.
    fn of_reals(&mut self, inputs: &[Value]) -> (Value, Vec<Value>, Vec<Value>) {
        let (n, first) = (inputs.len(), &inputs[0]);
        let (mut total, mut sums, mut differences) = (first.clone(), Vec::new(), Vec::new());
        for j in 1..=n / 2 {
            sums.push(self.declare("real", 1, format!("{} + {}", inputs[j], inputs[n - j])));
            differences.push(self.declare("real", 1, format!("{} - {}", inputs[j], inputs[n - j])));
            total = self.declare("real", 1, format!("{total} + {}", sums[j - 1]));
        }
        let mut bins = |start: Option<&Value>, terms: &[Value], factor: fn(Complex<f64>) -> f64| {
            let bin = |k: u64| {
                let add = |sum, (j, term): (u64, &Value)| {
                    Some(self.add_scaled(sum, term, factor(root_of_unity(j * k, n as u64))))
                };
                let sum = (1..).zip(terms).fold(start.cloned(), add).unwrap_or_default();
                if n > LARGEST_PAIRED && self.precision == ScalarType::F32 {
                    format!("unpaired({sum})")
                } else {
                    sum
                }
            };
            Vec::from_iter((1..=n as u64 / 2).map(bin))
        };
        (total, bins(Some(first), &sums, |root| root.re), bins(None, &differences, |root| -root.im))
    }

    /// Good's mapping for coprime factors, which needs no twiddles.
    fn coprime(&mut self, inputs: &[Value], rows: usize) -> Vec<Value> {
        let (n, columns) = (inputs.len(), inputs.len() / rows);
        let grid = self.both_ways(
            rows,
            columns,
            |row, column| inputs[(row * columns + column * rows) % n].clone(),
            None,
        );
        (0..n).map(|k| grid[k % rows][k % columns].clone()).collect()
    }

    fn cooley_tukey(&mut self, inputs: &[Value], rows: usize) -> Vec<Value> {
        let (n, columns) = (inputs.len(), inputs.len() / rows);
        let grid =
            self.both_ways(rows, columns, |row, column| inputs[row * columns + column].clone(), Some(n));
        (0..n).map(|k| grid[k % rows][k / rows].clone()).collect()
    }

    /// Transforms a grid's columns, twiddles by roots of `modulus` if given, and transforms its rows.
    fn both_ways(
        &mut self,
        rows: usize,
        columns: usize,
        input: impl Fn(usize, usize) -> Value,
        modulus: Option<usize>,
    ) -> Vec<Vec<Value>> {
        let by_column: Vec<Vec<Value>> = (0..columns)
            .map(|column| self.transform(&(0..rows).map(|row| input(row, column)).collect::<Vec<_>>()))
            .collect();
        (0..rows)
            .map(|row| {
                let twiddled = by_column.iter().enumerate().map(|(column, values)| match modulus {
                    Some(modulus) => self.twiddle(&values[row], row * column, modulus),
                    None => values[row].clone(),
                });
                let twiddled: Vec<Value> = twiddled.collect();
                self.transform(&twiddled)
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::operations;

    #[test]
    fn operation_counts_are_those_of_the_known_algorithms() {
        assert_eq!([1, 2, 3, 4, 5, 6, 8, 16].map(operations), [0, 4, 14, 16, 36, 40, 56, 160]);
    }
}
