//! Writes out the passes that carry one job through by a given strategy.
//!
//! With factors `N₁ … Nₘ`, let `above(p)` be the product of those before `Nₚ` and `below(p)` of
//! those after it.

use super::Planner;
use super::job::Job;
use super::strategy::Strategy;
use crate::dft::pass::{Convolution, Digit, Format, Pass, Place, Routine, Side, Symmetry};
use crate::dft::tile::{Decimation, Joining, Role};

/// A buffer, and the stride there of each dimension of the job's batch.
type Stop = (Side, Vec<usize>);

/// A digit inside one transform: its count, and its step in elements on each side.
fn within(count: usize, source_index: usize, target_index: usize, twiddle: usize) -> Digit {
    Digit { count, source_index, target_index, twiddle, ..Digit::default() }
}

/// The lines of a pass that works in place on elements `step` apart.
fn around(total: usize, length: usize, step: usize) -> Vec<Digit> {
    vec![within(step, 1, 1, 1), within(total / (step * length), step * length, step * length, 0)]
}

impl Job {
    fn origin(&self) -> Stop {
        (self.source, self.batch.iter().map(|repeat| repeat.source).collect())
    }

    fn destination(&self) -> Stop {
        (self.target, self.batch.iter().map(|repeat| repeat.target).collect())
    }

    /// A pass with no routine yet. `ends` says whether it is the job's first, and its last.
    fn pass(
        &self,
        from: &Stop,
        to: &Stop,
        index_steps: [usize; 2],
        inner: Vec<Digit>,
        ends: [bool; 2],
    ) -> Pass {
        let inner = inner.into_iter().filter(|digit| digit.count > 1).map(|digit| Digit {
            source: digit.source_index * from.0.stride,
            target: digit.target_index * to.0.stride,
            ..digit
        });
        let batch = self.batch.iter().enumerate().map(|(i, &repeat)| Digit {
            source: from.1[i],
            target: to.1[i],
            ..repeat.into()
        });
        Pass {
            routine: Routine::Direct,
            source: from.0,
            target: to.0,
            index_steps,
            digits: inner.chain(batch).collect(),
            first_transform: self.first_transform,
            symmetry: if ends[0] { self.symmetry } else { Symmetry::Whole },
            real_length: self.real_length,
            modulus: 1,
            convolution: None,
            chirps: [false; 2],
            crops: ends[1] && self.target.count < self.length,
            conjugates: ends.map(|end| end && self.inverse),
            scale: if ends[1] { self.scale } else { 1.0 },
        }
    }
}

impl Planner {
    /// Orders the digits so that neighbouring lines are close in memory, and says on which sides
    /// they are closer than a line's own elements.
    fn arrange(&self, pass: &mut Pass) -> Role {
        let [source_step, target_step] = pass.steps();
        // Neighbouring lines are worth reading together if they fill a sector.
        let wide =
            |digit: &Digit| digit.count * self.limits.element_bytes() >= self.limits.tuning.sector_bytes;
        let by_source =
            pass.digits.iter().any(|digit| wide(digit) && (1..source_step).contains(&digit.source));
        pass.digits
            .sort_by_key(|digit| (digit.count == 1, if by_source { digit.source } else { digit.target }));
        let first = pass.digits[0];
        Role {
            load_across: by_source,
            store_across: wide(&first) && first.target < target_step,
            ..Role::default()
        }
    }

    /// The role that `job` would have as a single pass.
    pub(super) fn whole_role(&self, job: &Job) -> Role {
        let mut pass = job.pass(&job.origin(), &job.destination(), [1, 1], Vec::new(), [true; 2]);
        let tangles = job.symmetry == Symmetry::Tangled && job.length <= self.limits.longest();
        Role { untangles: job.untangles, tangles, outer: job.outer, ..self.arrange(&mut pass) }
    }

    fn with_tile(&mut self, mut pass: Pass, length: usize, duties: Role) -> Pass {
        let Role { load_across, store_across, .. } = self.arrange(&mut pass);
        let (folds, share) = (duties.folds && !store_across, self.limits.share(pass.lines(), length));
        let chirps = pass.chirps.contains(&true);
        pass.routine = Routine::Fft(
            self.tile(length, Role { load_across, store_across, folds, share, chirps, ..duties }).0,
        );
        pass
    }

    pub(super) fn fast_passes(&mut self, job: &Job, strategy: &Strategy) -> Vec<Pass> {
        let Strategy { convolves, factors, decimation, .. } = strategy;
        match *decimation {
            Some(decimation) => vec![self.decimated_pass(job, decimation)],
            None if *convolves && job.untangles => {
                let tangled = if job.target.place == Place::Segments { &job.staged() } else { job };
                let mut passes = self.convolution_passes(tangled, factors);
                passes.push(Pass { scale: 1.0, ..self.unpacking_pass(job, &tangled.destination(), 1) });
                passes
            }
            None if *convolves || job.filters => self.convolution_passes(job, factors),
            None if factors.len() == 1 => vec![self.only_pass(job)],
            None => self.split_passes(job, factors),
        }
    }

    fn only_pass(&mut self, job: &Job) -> Pass {
        let duties = Role { sums: job.sums, folds: job.folds, ..self.whole_role(job) };
        let pass = job.pass(&job.origin(), &job.destination(), [1, 1], Vec::new(), [true; 2]);
        // A stage that tangles loads the bins as they are.
        let symmetry = if duties.tangles { Symmetry::Whole } else { pass.symmetry };
        self.with_tile(Pass { symmetry, ..pass }, job.length, duties)
    }

    /// The last pass over paired reals, in place of one of `factor`. Of `A` columns it takes those up to `A/2`, each with
    /// its mirror image, and so has the columns of the even and the odd samples apart.
    fn unpacking_pass(&mut self, job: &Job, from: &Stop, factor: usize) -> Pass {
        let columns = job.length / factor;
        let pass = job.pass(
            from,
            &job.destination(),
            [columns; 2],
            vec![within(columns / 2 + 1, 1, 1, 1)],
            [false, true],
        );
        let duties = Role { joining: Joining::Before, unpacks: true, ..Role::default() };
        self.with_tile(
            Pass { symmetry: Symmetry::Packed, modulus: 2 * job.length, ..pass },
            2 * factor,
            duties,
        )
    }

    /// Decimation in time. The first pass also moves each input digit from its weight `below` to
    /// its weight `above`, which lets every later pass work in place and leave the bins in order.
    fn split_passes(&mut self, job: &Job, factors: &[usize]) -> Vec<Pass> {
        let above = |p: usize| factors[..p].iter().product::<usize>();
        let below = |p: usize| factors[p + 1..].iter().product::<usize>();
        let (origin, destination) = (job.origin(), job.destination());
        let between = match job.scratch(job.length) {
            _ if job.target_is_spare() => destination.clone(),
            // In the target's format, a call in place has the kernels of one out of place.
            (side, strides) if job.target.format == Format::Paired && job.target.place != Place::Segments => {
                let side = Side { format: Format::Paired, stride: 2 * side.stride, ..side };
                (side, strides.into_iter().map(|stride| 2 * stride).collect())
            }
            scratch => scratch,
        };
        (0..factors.len())
            .map(|p| {
                let ends = [p == 0, p + 1 == factors.len()];
                let to = if ends[1] { &destination } else { &between };
                if p == 0 {
                    let reversal =
                        (1..factors.len()).map(|q| within(factors[q], below(q), above(q), 0)).collect();
                    let pass = job.pass(&origin, to, [below(0), 1], reversal, ends);
                    return self.with_tile(pass, factors[0], Role::default());
                } else if ends[1] && job.untangles {
                    return self.unpacking_pass(job, &between, factors[p]);
                }
                let pass =
                    job.pass(&between, to, [above(p); 2], around(job.length, factors[p], above(p)), ends);
                let duties = Role { joining: Joining::Before, ..Role::default() };
                self.with_tile(Pass { modulus: above(p + 1), ..pass }, factors[p], duties)
            })
            .collect()
    }

    /// One step of decimation in frequency while loading, and the rest in the tile. The job is out of place.
    fn decimated_pass(&mut self, job: &Job, decimation: Decimation) -> Pass {
        let mut pass = job.pass(&job.origin(), &job.destination(), [1, 1], Vec::new(), [true; 2]);
        let role = decimation.role(self.arrange(&mut pass));
        let routine = Routine::Fft(self.tile(job.length / decimation.factor, role).0);
        Pass { routine, index_steps: [1, decimation.factor], modulus: job.length, ..pass }
    }

    /// Decimation in frequency down to the rows, one pass that transforms, filters and transforms
    /// back, and decimation in time up again. Nothing is reordered: the filter is stored to match.
    fn convolution_passes(&mut self, job: &Job, factors: &[usize]) -> Vec<Pass> {
        let total: usize = factors.iter().product();
        let (origin, destination, mut between) = (job.origin(), job.destination(), job.scratch(total));
        // The kernels find the filter after this many elements of chirp.
        between.0.count = job.length;
        let origin = (Side { count: job.length, ..origin.0 }, origin.1);
        let middle = factors.len() - 1;
        (0..=2 * middle)
            .map(|number| {
                let p = number.min(2 * middle - number);
                let step: usize = factors[p + 1..].iter().product();
                let ends = [number == 0, number == 2 * middle];
                let (from, to) =
                    (if ends[0] { &origin } else { &between }, if ends[1] { &destination } else { &between });
                let pass = job.pass(from, to, [step; 2], around(total, factors[p], step), ends);
                let pass = Pass { modulus: step * factors[p], ..pass };
                let pass = if job.filters {
                    // The inverse transform runs forwards on conjugates.
                    Pass { conjugates: [false, ends[1]], ..pass }
                } else {
                    let convolution = Some(Convolution { length: job.length, factors: factors.to_vec() });
                    // The last chirp changes no bin's power.
                    Pass { convolution, chirps: [ends[0], ends[1] && !job.sums], crops: ends[1], ..pass }
                };
                let pass =
                    Pass { target: Side { count: pass.target.count.min(job.length), ..pass.target }, ..pass };
                let joining = match number.cmp(&middle) {
                    std::cmp::Ordering::Less => Joining::After,
                    std::cmp::Ordering::Equal => Joining::Never,
                    std::cmp::Ordering::Greater => Joining::Before,
                };
                let (convolves, mirrors) =
                    (number == middle, job.filters && job.source.format == Format::Paired);
                self.with_tile(
                    pass,
                    factors[p],
                    Role { joining, convolves, mirrors, sums: job.sums, ..Role::default() },
                )
            })
            .collect()
    }

    /// Every bin needs every input, so in place the bins wait in scratch and are copied back.
    pub(super) fn direct_passes(&mut self, job: &Job) -> Vec<Pass> {
        let (origin, destination, bins) = (job.origin(), job.destination(), job.target.count);
        let first_stop = if job.in_place { job.scratch(bins) } else { destination.clone() };
        let sums = job.pass(&origin, &first_stop, [1, 1], vec![within(bins, 0, 1, 1)], [true; 2]);
        let mut passes = vec![Pass { modulus: job.length, crops: false, ..sums }];
        if job.in_place {
            let copy = job.pass(&first_stop, &destination, [1, 1], vec![within(bins, 1, 1, 0)], [false; 2]);
            passes.push(self.with_tile(copy, 1, Role::default()));
        }
        passes
    }
}
