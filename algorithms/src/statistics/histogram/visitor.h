// Counts each value in the bin whose number is how many thresholds are at or below its rank.

#if IN_LOCAL_MEMORY
#define TABLE LOCAL
typedef u32 Bin;
#define add_to_bin local_atomic_add
#else
#define TABLE GLOBAL
typedef Counter Bin;
#define add_to_bin add_to_counter
#endif

typedef struct {
    GLOBAL const stored *input;
    TABLE const rank *thresholds;
    TABLE Bin *bins;
    Scale scale;
    // Values that run in one bin are added at once, since threads would queue for it.
    u32 run_bin;
    u32 run_len;
} Visitor;

typedef u32x4 Packet;

FUNCTION u32 guess_bin(Scale scale, rank bits) {
#if !IS_FLOAT
    const f32 distance = (f32)(rank_of(bits) - (rank)scale.origin_rank);
#elif ELEMENT_BYTES == 8
    const f32 distance = (f32)(f64_from_bits(bits) - f64_from_bits(scale.origin_bits));
#else
    const f32 distance = f32_from_bits(single_bits(bits)) - f32_from_bits(single_bits((u32)scale.origin_bits));
#endif
    const f32 place = distance * scale.bins_per_unit;
    const u32 inside = place >= 0 && place < (f32)scale.even_bins ? (u32)place : scale.even_bins;
    return is_nan(rank_of(bits)) ? scale.thresholds : rank_of(bits) < (rank)scale.origin_rank ? 0 : inside + 1;
}

FUNCTION void count_value(Visitor *visitor, rank bits) {
    const rank position = rank_of(bits);
    const u32 count = visitor->scale.thresholds, guess = guess_bin(visitor->scale, bits);
    const bool too_high = guess > 0 && visitor->thresholds[guess - 1] > position;
    const bool too_low = guess < count && visitor->thresholds[guess] <= position;
    u32 low = too_high ? 0 : guess + too_low, high = too_low ? count : guess - too_high;
    while (low < high) {
        const u32 middle = (low + high) / 2;
        if (visitor->thresholds[middle] <= position) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low != visitor->run_bin) {
        add_to_bin(visitor->bins + visitor->run_bin, visitor->run_len);
        visitor->run_bin = low;
        visitor->run_len = 0;
    }
    visitor->run_len++;
}

FUNCTION Packet load_packet(Visitor *visitor, u64 index) {
    return load_wide(visitor->input + index);
}

FUNCTION void visit_packet(Visitor *visitor, Packet packet, u64 index) {
    UNROLL for (u32 lane = 0; lane < LANES; lane++) {
        count_value(visitor, lane_of(packet, lane));
    }
}

FUNCTION void visit_element(Visitor *visitor, u64 index) {
    count_value(visitor, visitor->input[index]);
}
