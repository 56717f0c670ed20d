//! What one group of an FFT kernel does, as plain data.

/// When a pass multiplies by the roots that join it to the neighbouring pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Joining {
    #[default]
    Never,
    Before,
    After,
}

/// Several groups share each line, which is that many times longer than their tile. `tile.h` explains.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Decimation {
    pub(super) factor: usize,
    /// Each group has a compute unit to itself, so what counts is how soon it ends.
    pub(super) is_latency_bound: bool,
}

/// All about a pass, besides its length, that bears on the best tile for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Role {
    /// In the source, neighbouring lines are closer together than a line's own elements.
    pub(super) load_across: bool,
    /// The same in the target.
    pub(super) store_across: bool,
    pub(super) joining: Joining,
    /// It transforms, multiplies by a filter, and transforms back.
    pub(super) convolves: bool,
    /// Its elements are paired reals, so the filter also takes each bin's mirror image, through local memory.
    pub(super) mirrors: bool,
    /// It ends by turning the spectrum of paired reals into theirs.
    pub(super) untangles: bool,
    /// It adds up the powers of many lines, in registers.
    pub(super) sums: bool,
    pub(super) decimation: Option<Decimation>,
}

impl Role {
    /// The groups that share each line.
    pub(super) fn decimation_factor(self) -> usize {
        self.decimation.map_or(1, |decimation| decimation.factor)
    }

    pub(super) fn is_latency_bound(self) -> bool {
        self.decimation.is_some_and(|decimation| decimation.is_latency_bound)
    }

    /// Whether bins meet their mirror images, for which a whole line must be in local memory at once.
    pub(super) fn pairs_bins(self) -> bool {
        self.untangles || self.mirrors
    }

    pub(super) fn is_across(self) -> bool {
        self.load_across || self.store_across
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Tile {
    pub(super) role: Role,
    /// The product of the radices.
    pub(super) length: usize,
    pub(super) radices: Vec<usize>,
    pub(super) lines: usize,
    pub(super) group_size: usize,
    /// The first stage's runs of neighbouring elements would be too short to load efficiently, so
    /// a stage that only moves data goes before it.
    pub(super) staged_load: bool,
    /// The same after the last stage.
    pub(super) staged_store: bool,
    /// 2 if real and imaginary parts take turns in local memory, else 1.
    pub(super) parts: usize,
    /// 2 if each part of a lone line takes two turns there, else 1.
    pub(super) pieces: usize,
    /// Most twiddles are the product of two from the table, which trades loads for arithmetic.
    pub(super) derives_twiddles: bool,
    /// Groups that are meant to share a compute unit.
    pub(super) resident_groups: usize,
}

/// The defines of one inclusion of `stage.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stage {
    pub(super) radix: usize,
    pub(super) span: usize,
    pub(super) across: bool,
    pub(super) untangles: bool,
    /// The filter is applied after it, with no exchange.
    pub(super) filtered: bool,
    pub(super) fine_twiddles: usize,
    /// If each thread keeps to one line through its rounds, the threads that have each line; else 0.
    pub(super) team: usize,
}

impl Stage {
    /// Butterflies in each line.
    pub(super) fn butterflies(&self, length: usize) -> usize {
        if self.untangles { length / 2 + 1 } else { length / self.radix }
    }

    /// The legs whose twiddles are in the table, in the table's order.
    pub(super) fn tabulated_legs(&self) -> impl Iterator<Item = usize> {
        let (legs, fine) =
            (if self.span > 1 && !self.untangles { self.radix } else { 0 }, self.fine_twiddles);
        (1..legs).filter(move |leg| *leg < fine || leg.is_multiple_of(fine))
    }

    /// How many legs those are.
    pub(super) fn tabulated_count(&self) -> usize {
        if self.span > 1 && !self.untangles {
            self.fine_twiddles - 1 + (self.radix - 1) / self.fine_twiddles
        } else {
            0
        }
    }

    /// Its entries in the twiddle table.
    pub(super) fn table_len(&self, length: usize) -> usize {
        if self.untangles { self.butterflies(length) } else { self.tabulated_count() * self.span }
    }
}

impl Tile {
    /// A tile with none of the refinements.
    pub(super) fn new(role: Role, radices: Vec<usize>, lines: usize, group_size: usize) -> Self {
        Self {
            role,
            length: radices.iter().product(),
            radices,
            lines,
            group_size,
            staged_load: false,
            staged_store: false,
            parts: 1,
            pieces: 1,
            derives_twiddles: false,
            resident_groups: 1,
        }
    }

    pub(super) fn stages(&self) -> Vec<Stage> {
        let Role { load_across, store_across, convolves, untangles, .. } = self.role;
        let stage = |radix: usize, span| Stage {
            radix,
            span,
            across: load_across && store_across,
            untangles: false,
            filtered: false,
            team: 0,
            fine_twiddles: if self.derives_twiddles && radix > 4 { (radix - 1).isqrt() + 1 } else { radix },
        };
        let chain =
            |span: &mut usize, &radix: &usize| Some(stage(radix, std::mem::replace(span, *span * radix)));

        let mut stages = Vec::with_capacity(2 * self.radices.len() + 2);
        stages.extend(self.staged_load.then(|| stage(1, 1)));
        stages.extend(self.radices.iter().scan(1, chain));
        if convolves {
            let middle = stages.len() - 1;
            stages[middle].filtered = true;
            stages.extend(self.radices.iter().rev().scan(1, chain));
        }
        if untangles {
            stages.push(Stage { untangles, ..stage(2, self.length) });
        } else if self.staged_store {
            stages.push(stage(1, self.length));
        }
        // Threads can be dealt out afresh only where data goes through local memory. If none does,
        // each thread has a whole line, and the two ways of dealing are the same.
        let last = stages.len() - 1;
        stages[0].across = load_across;
        stages[last].across = store_across;
        stages
    }

    /// The elements of a line that are in local memory at once, on their way to this stage.
    pub(super) fn piece_len(&self, reader: &Stage) -> usize {
        if self.pieces == 1 {
            self.length
        } else {
            reader.radix.div_ceil(2) * reader.butterflies(self.length)
        }
    }

    /// Complex numbers that a thread holds in this stage.
    pub(super) fn values(&self, stage: &Stage) -> usize {
        (self.lines * stage.butterflies(self.length)).div_ceil(self.group_size) * stage.radix
    }
}
