//! The input of work along an axis.

use bytemuck::Pod;
use wavelane_conformance::exact::Judgement;
use wavelane_core::{Array, Engine, Result, Scalar};

use crate::benchmark::Benchmark;
use crate::check::worst_of;
use crate::data::Data;
use crate::job::Rig;

/// A matrix, and the axis that its lines run along.
#[derive(Clone)]
pub struct Matrix<T> {
    /// Row-major.
    pub values: Data<T>,
    /// Rows and columns.
    pub shape: [usize; 2],
    /// 0 for columns, 1 for rows.
    pub axis: usize,
}

impl<T: Scalar> Matrix<T> {
    /// How many lines there are.
    pub fn line_count(&self) -> usize {
        self.shape[1 - self.axis]
    }

    /// One line of a row-major matrix that has as many lines as this.
    pub fn line_of<E: Pod>(&self, matrix: &[E], line: usize) -> Vec<E> {
        let lines = self.line_count();
        match self.axis {
            0 => matrix[line..].iter().step_by(lines).copied().collect(),
            _ => matrix[line * (matrix.len() / lines)..][..matrix.len() / lines].to_vec(),
        }
    }

    /// The worst of the judgements on each line, which get its number and its values.
    pub(crate) fn judge_lines(&self, judge: impl Fn(usize, &[T]) -> Judgement + Sync) -> Judgement {
        let values = self.values.values();
        worst_of("line", self.line_count(), |line| judge(line, &self.line_of(values, line)))
    }

    /// `call` gets the matrix and the axis.
    pub(crate) fn benchmark<R: 'static>(
        &self,
        name: &str,
        call: impl Fn(&Engine, &Array, usize) -> Result<R> + Copy + 'static,
        judge: impl Fn(&Self, &Engine, &R) -> Judgement + 'static,
    ) -> Benchmark {
        let (sent, judged) = (self.clone(), self.clone());
        let set_up = move |rig: &mut Rig| {
            let (matrix, axis) = (rig.input(&sent.values)?.shaped(sent.shape)?, sent.axis);
            Ok(move |engine: &Engine| call(engine, &matrix, axis))
        };
        let judge = move |rig: &Rig, found: &R| judge(&judged, &rig.engine, found);
        Benchmark::new::<T, _, _>(name, self.values.count(), set_up, judge)
    }
}
