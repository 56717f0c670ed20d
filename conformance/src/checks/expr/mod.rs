//! Expressions: random ones against the oracle, each function against its bound, and the rules by example.

mod functions;
mod known;
pub(super) mod random;

use super::Test;
use crate::bits::FLOATS;

pub(super) fn tests() -> Vec<Test> {
    let mut tests = vec![
        Test::new("expression/random", random::evaluated),
        Test::new("expression/known", known::rules),
        Test::new("expression/many_arrays", known::many_arrays),
        Test::new("expression/misuse", known::misuse),
    ];
    for ty in FLOATS {
        tests.push(Test::on(ty, "expression/functions", move |context| functions::real(context, ty)));
        tests.push(Test::on(ty, "expression/complex", move |context| functions::complex(context, ty)));
    }
    tests
}
