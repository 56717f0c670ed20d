// Every conversion in one kernel. All threads take the same branches, each once for DEPTH numbers,
// so choosing at run time costs little and saves a compilation for each pair of types.

#define EACH UNROLL for (u32 step = 0; step < DEPTH; step++)
#define INDEX (first + step * GROUP_SIZE)

// Anything but a float that stays one passes through a sign and a whole magnitude.
#define TRUNCATE(type, value) \
    EACH { \
        const type whole = (value), size = fabs(whole); \
        negative[step] = whole < 0; \
        bits[step] = size < (type)18446744073709551616.0f ? (u64)size : size == size ? ~(u64)0 : 0; \
    }

FUNCTION void convert_numbers(u64 *bits, Side from, Side to) {
    bool negative[DEPTH];
    if (from.is_float && to.is_float) {
#if HAS_FP64
        if (from.bytes < to.bytes) {
            EACH bits[step] = f64_bits(widened((u32)bits[step]));
        } else if (from.bytes > to.bytes) {
            EACH bits[step] = f32_bits((f32)f64_from_bits(bits[step]));
        }
#endif
        return;
    }
    if (!from.is_float) {
        EACH {
            negative[step] = bits[step] > from.greatest;
            bits[step] = negative[step] ? 2 * from.least_gap - bits[step] : bits[step];
        }
#if HAS_FP64
    } else if (from.bytes == 8) {
        TRUNCATE(f64, f64_from_bits(bits[step]))
#endif
    } else {
        TRUNCATE(f32, f32_from_bits((u32)bits[step]))
    }

    if (!to.is_float) {
        EACH bits[step] = negative[step] ? 0 - min(bits[step], to.least_gap) : min(bits[step], to.greatest);
#if HAS_FP64
    } else if (to.bytes == 8) {
        EACH bits[step] = f64_bits((f64)bits[step]) | (u64)negative[step] << 63;
#endif
    } else {
        EACH bits[step] = f32_bits((f32)bits[step]) | (u32)negative[step] << 31;
    }
}

#define LOAD(type) EACH bits[step] = ((GLOBAL const type *)input)[input_offset + min(INDEX, len - 1)]
#define STORE(type, value) EACH if (INDEX < len) ((GLOBAL type *)output)[output_offset + INDEX] = (value)

KERNEL void convert(PARAMETERS) {
    const u64 tile = DEPTH * GROUP_SIZE;
    for (u64 first = group_id() * tile + local_id(); first < len; first += group_count() * tile) {
        u64 bits[DEPTH];
        switch (from.bytes) {
        case 1: LOAD(u8); break;
        case 2: LOAD(u16); break;
        case 4: LOAD(u32); break;
        default: LOAD(u64); break;
        }
        convert_numbers(bits, from, to);
        // ROCm 6's compiler crashes on narrowing the 64-bit array straight to 16 bits.
        u32 words[DEPTH];
        EACH words[step] = (u32)bits[step];
        // A float and a zero above it are a complex number.
        switch (to.bytes << to_complex) {
        case 1: STORE(u8, (u8)words[step]); break;
        case 2: STORE(u16, (u16)words[step]); break;
        case 4: STORE(u32, words[step]); break;
        case 8: STORE(u64, bits[step]); break;
        default: STORE(u64x2, make_u64x2(bits[step], 0)); break;
        }
    }
}
