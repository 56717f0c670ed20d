//! What one group of an FFT kernel does, as plain data.

/// With fewer threads to a line, its narrowest results would not fill a sector.
const SMALLEST_TEAM: usize = 16;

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
    /// It multiplies by Bluestein's chirp as it loads or stores.
    pub(super) chirps: bool,
    /// Its elements are paired reals, so the filter also takes each bin's mirror image, through local memory.
    pub(super) mirrors: bool,
    /// It ends by turning the spectrum of paired reals into theirs.
    pub(super) untangles: bool,
    /// It starts by doing the reverse.
    pub(super) tangles: bool,
    /// It is the last of several passes over paired reals. It has twice the length, and untangles as it loads.
    pub(super) unpacks: bool,
    /// Each element is stored beside its mirror image.
    pub(super) folds: bool,
    /// A line is a whole image or volume, with these lengths before its innermost axis. One that it lacks is 0.
    pub(super) outer: [usize; 2],
    /// Where the pass is too small to fill the device, about the elements that a group should have; else 0.
    pub(super) share: usize,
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
        self.untangles || self.tangles || self.mirrors
    }

    pub(super) fn is_across(self) -> bool {
        self.load_across || self.store_across
    }

    /// The length of each axis of a line of `length` elements, from the outermost.
    pub(super) fn axes(self, length: usize) -> impl Iterator<Item = usize> {
        self.outer.into_iter().filter(|&len| len > 0).chain([length / self.rows()])
    }

    /// The rows in a line.
    pub(super) fn rows(self) -> usize {
        self.outer.iter().map(|&len| len.max(1)).product()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Tile {
    pub(super) role: Role,
    /// The product of the radices.
    pub(super) length: usize,
    /// Those of each axis in turn.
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
    pub(super) folds: bool,
}

impl Stage {
    /// Butterflies in each line.
    pub(super) fn butterflies(&self, length: usize) -> usize {
        if self.untangles { length / self.span * (self.span / 2 + 1) } else { length / self.radix }
    }

    /// The threads that a line takes in one round, or where it folds in two.
    pub(super) fn seats(&self, length: usize) -> usize {
        self.butterflies(length).div_ceil(1 + usize::from(self.folds))
    }

    /// Its results come in blocks of this many, between which local memory can be padded.
    pub(super) fn block(&self) -> usize {
        if self.untangles { self.span } else { self.span * self.radix }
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
    pub(super) fn table_len(&self) -> usize {
        if self.untangles { self.span / 2 + 1 } else { self.tabulated_count() * self.span }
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

    pub(super) fn twiddle_count(&self) -> usize {
        self.stages().iter().map(Stage::table_len).sum()
    }

    /// Where Bluestein's chirp and filter start in the twiddles' table, or 0 if they have their own. A short line's time
    /// can be all its launch's, to which each buffer adds in OpenCL.
    pub(super) fn convolution_at(&self) -> usize {
        let is_whole_and_short = self.role.convolves && self.role.chirps && self.length <= 1024;
        if is_whole_and_short { self.twiddle_count() } else { 0 }
    }

    pub(super) fn stages(&self) -> Vec<Stage> {
        let Role { load_across, store_across, convolves, untangles, tangles, folds, .. } = self.role;
        let stage = |radix: usize, span| Stage {
            radix,
            span,
            // A filter's bins lie along its lines.
            across: load_across && store_across && !convolves,
            untangles: false,
            filtered: false,
            team: 0,
            folds: false,
            fine_twiddles: if self.derives_twiddles && radix > 4 { (radix - 1).isqrt() + 1 } else { radix },
        };
        let row = self.length / self.role.rows();
        let pairing = Stage { untangles: true, ..stage(2, row) };

        let mut stages = Vec::with_capacity(2 * self.radices.len() + 2);
        stages.extend(if tangles { Some(pairing) } else { self.staged_load.then(|| stage(1, 1)) });
        let (mut axes, mut span) = (self.role.axes(self.length).peekable(), 1);
        for &radix in &self.radices {
            stages.push(stage(radix, span));
            span = if axes.next_if_eq(&(span * radix)).is_some() { 1 } else { span * radix };
        }
        if convolves {
            let middle = stages.len() - 1;
            stages[middle].filtered = true;
            let back = self.radices.iter().rev();
            stages.extend(back.map(|&radix| {
                stage(radix, {
                    span *= radix;
                    span / radix
                })
            }));
        }
        stages.extend(if untangles {
            Some(pairing)
        } else {
            self.staged_store.then(|| stage(1, self.length))
        });
        // Threads can be dealt out afresh only where data goes through local memory. If none does,
        // each thread has a whole line, and the two ways of dealing are the same.
        let last = stages.len() - 1;
        stages[0].across = load_across;
        (stages[last].across, stages[last].folds) = (store_across, folds);

        // A team finds its line once, and not again in each of many rounds.
        let team = self.group_size / self.lines;
        let has_teams = row == self.length
            && self.group_size.is_multiple_of(self.lines)
            && (SMALLEST_TEAM..=row / 2).contains(&team);
        for stage in stages.iter_mut().filter(|stage| has_teams && stage.untangles && !stage.across) {
            stage.team = team;
        }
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
        self.rounds(stage) * stage.radix
    }

    /// Butterflies that a thread has in this stage.
    pub(super) fn rounds(&self, stage: &Stage) -> usize {
        (self.lines * stage.seats(self.length)).div_ceil(self.group_size) << u8::from(stage.folds)
    }
}
