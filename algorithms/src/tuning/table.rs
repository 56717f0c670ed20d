//! The table of tuning: a row for each architecture, and a generic one.

use wavelane_core::{DeviceInfo, DeviceKind, Vendor};

use super::fields::*;

/// Each row's vendor, and what its targets start with. The first that matches is taken.
const ROWS: &[(Vendor, &str, Tuning)] = &[
    (Vendor::Nvidia, "", HOPPER),
    (Vendor::Amd, "gfx90a", CDNA_2),
    (Vendor::Amd, "gfx94", CDNA_3),
    (Vendor::Amd, "gfx95", CDNA_3),
    (Vendor::Amd, "gfx10", RDNA_2),
    (Vendor::Amd, "gfx1100", RDNA_3),
    (Vendor::Amd, "gfx1101", RDNA_3),
    (Vendor::Amd, "gfx1151", RDNA_3),
    // RDNA 3's smaller chips have RDNA 2's register file.
    (Vendor::Amd, "gfx11", RDNA_2),
    (Vendor::Amd, "gfx120", RDNA_3),
];

/// Measured on an H100 and an H200. NVIDIA's other cards take it unmeasured.
const HOPPER: Tuning = Tuning {
    streaming: StreamingTuning {
        binning_group_size: 1024,
        measuring_threads: 768,
        transposed_bytes: 32 << 10,
        ..GENERIC.streaming
    },
    lines: LinesTuning { sorting_group_sizes: [64, 512], ..GENERIC.lines },
    fft: FftTuning {
        line_bytes: 160 << 10,
        decimated_tile_bytes: 256 << 10,
        direct_results: 16,
        costs: FftCosts { per_tap: 0.045, ..GENERIC.fft.costs },
        ..GENERIC.fft
    },
    ..GENERIC
};

/// Unmeasured, as are AMD's other rows. A compute unit has four SIMDs, each with 512 registers for 64 lanes and
/// room for eight waves. Memory is moved 64 bytes at a time.
const CDNA_2: Tuning = Tuning {
    // Loads are asked for by the wave, and with half as many waves in a group there must be more groups.
    streaming: StreamingTuning { resident_threads: 2048, ..GENERIC.streaming },
    fft: FftTuning {
        unit_registers: 128 << 10,
        thread_step: 256,
        loads_tables_early: true,
        reserved_local_bytes: 0,
        sector_bytes: 64,
        ..GENERIC.fft
    },
    ..GENERIC
};

/// Also CDNA 4, whose larger local memory the driver reports. Neighbouring groups go to different chiplets, each
/// with an L2 cache of its own, so groups that shared a line would each fetch all of it.
const CDNA_3: Tuning = Tuning { fft: FftTuning { decimated_tile_bytes: 0, ..CDNA_2.fft }, ..CDNA_2 };

/// A compute unit, half a workgroup processor, has two SIMDs, each with 1,024 registers for 32 lanes and room for
/// 16 waves.
const RDNA_2: Tuning = Tuning {
    fft: FftTuning {
        unit_threads: 1024,
        unit_groups: 16,
        thread_step: 64,
        loads_tables_early: true,
        reserved_local_bytes: 0,
        sector_bytes: 64,
        ..GENERIC.fft
    },
    ..GENERIC
};

/// Also RDNA 4. A SIMD has 1,536 registers.
const RDNA_3: Tuning = Tuning { fft: FftTuning { unit_registers: 96 << 10, ..RDNA_2.fft }, ..RDNA_2 };

const CPU: Tuning = Tuning {
    streaming: StreamingTuning { measuring_packets: 1, ..GENERIC.streaming },
    extrema: ExtremaTuning { prefers_chunks: true, ..GENERIC.extrema },
    lines: LinesTuning { thread_bytes: 32, sorting_group_sizes: [128; 2], ..GENERIC.lines },
    statistics: StatisticsTuning { line_depth: 4, ..GENERIC.statistics },
    ..GENERIC
};

/// Hopper's numbers, less what AMD's compiler cannot keep in registers. It is unmeasured on any other card.
const GENERIC: Tuning = Tuning {
    streaming: StreamingTuning {
        resident_threads: 1024,
        group_size: 256,
        binning_group_size: 512,
        packets: 4,
        measuring_threads: 512,
        measuring_packets: 4,
        numbers: 8,
        unrolled_instructions: 640,
        transposed_bytes: 16 << 10,
    },
    extrema: ExtremaTuning { single_group_tiles: 4, prefers_chunks: false },
    sort: SortTuning {
        group_size: 256,
        roomy_local_bytes: 128 << 10,
        roomy_thread_bytes: 192,
        thread_bytes: [96, 128],
        three_groups_thread_bytes: 128,
        counting_fillings: 1,
        short_depth: 8,
        enumerated_pairs: 1 << 17,
        least_copied_bytes: 16 << 10,
        on_chip_group_size: 512,
        polls: 256,
    },
    lines: LinesTuning {
        thread_bytes: 128,
        sorting_group_sizes: [128, 512],
        sorting_resident_threads: 640,
        largest_insertion: [8, 64],
        longest_tournament: 1536,
        most_tournament_work: 1 << 15,
        scanning_group_size: 256,
        polls: 2048,
    },
    statistics: StatisticsTuning {
        summing_bytes: 128,
        line_depth: 24,
        column_bytes: 128,
        sorting_bytes: 128,
        most_selected: 48,
        sampled_per_unit: 1 << 15,
        filter_local_bytes: 48 << 10,
        histogram_local_bytes: 40 << 10,
        longest_short_segment: 256,
        shortest_long_segment: 1 << 18,
    },
    fft: FftTuning {
        // NVIDIA's figure, and the least of AMD's.
        unit_registers: 64 << 10,
        unit_threads: 2048,
        unit_groups: 32,
        thread_step: 128,
        // A thread can have 255, but AMD's compiler spills on RDNA well before an estimate gets there.
        thread_registers: 168,
        loads_tables_early: false,
        thread_bytes: 384,
        line_bytes: 128 << 10,
        reserved_local_bytes: 1024,
        sector_bytes: 32,
        cache_line_bytes: 128,
        tile_bytes: [4 << 10, 48 << 10],
        sparse_unit_bytes: [1 << 10, 64 << 10],
        sparse_values: 8,
        lone_tile_bytes: 64 << 10,
        ample_scratch_bytes: 512 << 20,
        lookahead_eighths: [2, 3],
        most_decimation: 8,
        decimated_tile_bytes: 64 << 10,
        decimated_groups_per_unit: 4,
        launch_bytes: 0,
        latency_decimation: [8, 16],
        direct_results: 8,
        costs: FftCosts {
            per_operation: 0.0083,
            per_exchange: 0.035,
            per_table_load: 0.041,
            per_butterfly: 0.2,
            per_second_part: 0.025,
            stalling_threads: 90.0,
            far_run_bytes: 28.0,
            near_run_bytes: 8.0,
            per_unpadded_exchange: 0.25,
            crowding: 0.12,
            per_register_overrun: 1.5,
            per_reread: 0.07,
            per_shared_store: 0.35,
            per_tap: 0.065,
            least_decimated: 1.3,
        },
    },
};

/// On an H100, a launch through OpenCL takes about twice as long as one through HIP, or more.
const OPENCL_LAUNCH_BYTES: usize = 512 << 10;

pub(super) fn row_for(device: &DeviceInfo) -> Tuning {
    let target = device.target.as_deref().unwrap_or_default();
    let row = ROWS.iter().find(|(vendor, start, _)| *vendor == device.vendor && target.starts_with(start));
    let mut tuning = if device.kind == DeviceKind::Cpu { CPU } else { row.map_or(GENERIC, |row| row.2) };
    if device.backend == "opencl" {
        tuning.fft.launch_bytes = OPENCL_LAUNCH_BYTES;
        // In NVIDIA's 48 KiB a larger tile takes turns at the local memory, and loses to a second pass.
        tuning.fft.decimated_tile_bytes =
            tuning.fft.decimated_tile_bytes.min(GENERIC.fft.decimated_tile_bytes);
    }
    tuning
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_driver_s_word_chooses_the_row() {
        let row = |vendor, target: &str, kind| {
            let mut device = DeviceInfo::default();
            (device.vendor, device.target, device.kind) = (vendor, Some(target.into()), kind);
            // As an H100 has, which must not decide it.
            device.capabilities.unit_local_memory_bytes = 228 << 10;
            row_for(&device)
        };
        assert_eq!(row(Vendor::Nvidia, "sm_90", DeviceKind::Gpu), HOPPER);
        let amd = ["gfx906", "gfx90a:xnack-", "gfx950", "gfx1030", "gfx1100", "gfx1103", "gfx1201"];
        let rows = [GENERIC, CDNA_2, CDNA_3, RDNA_2, RDNA_3, RDNA_2, RDNA_3];
        assert_eq!(amd.map(|target| row(Vendor::Amd, target, DeviceKind::Gpu)), rows);
        assert_eq!(row(Vendor::Other, "sm_90", DeviceKind::Gpu), GENERIC);
        assert_eq!(row(Vendor::Amd, "", DeviceKind::Cpu), CPU);
    }
}
