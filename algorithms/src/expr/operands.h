// Finds the elements of some operands, and moves their bytes. Every loop unrolls, so each array here lives in registers.
//
// Operand `k` has elements of SIZE_OF(k) bytes. With IS_POSITION(k) it has no memory, and is its own offset.
// Along axis 0 it steps by STEP_OF(k) elements if that is 0 or 1, and otherwise by its stride.

#define ANY_STEP 2
#define EACH_OPERAND UNROLL for (u32 k = 0; k < OPERANDS; k++)

typedef struct {
    GLOBAL const u8 *memory[OPERANDS];
    u64 numbers[NUMBERS];
} Operands;

#define AXIS_LENGTH(axis) operands->numbers[2 * (axis)]
#define RECIPROCAL(axis) operands->numbers[2 * (axis) + 1]
#define FIRST(k) operands->numbers[2 * AXES + (k) * (AXES + 1)]
#define STRIDE(k, axis) operands->numbers[2 * AXES + (k) * (AXES + 1) + 1 + (axis)]
#define CONSTANT(slot) operands->numbers[2 * AXES + OPERANDS * (AXES + 1) + (slot)]

#define DECLARE_OPERANDS(name)                                                          \
    Operands name = {{MEMORY}, {0}};                                                    \
    UNROLL for (u32 word = 0; word < NUMBERS; word++) {                                 \
        name.numbers[word] = word < WORDS ? words.at[word % WORDS] : table[word - WORDS]; \
    }

// In bytes. Negative strides wrap around, as unsigned numbers.
typedef struct {
    u64 of[OPERANDS];
} Offsets;

FUNCTION Offsets origin(const Operands *operands) {
    Offsets offsets;
    EACH_OPERAND {
        offsets.of[k] = FIRST(k);
    }
    return offsets;
}

FUNCTION u64 stride_of(const Operands *operands, u32 k, u32 axis) {
    return axis > 0 || STEP_OF(k) == ANY_STEP ? STRIDE(k, axis) : STEP_OF(k) * SIZE_OF(k);
}

// `index` elements further, counted along the axes from `first_axis` up to `end_axis`.
FUNCTION Offsets moved(const Operands *operands, Offsets offsets, u32 first_axis, u32 end_axis, u64 index) {
    UNROLL for (u32 axis = 0; axis < AXES; axis++) {
        if (axis >= first_axis && axis < end_axis) {
            const u64 position = axis + 1 < end_axis ? take_position(&index, AXIS_LENGTH(axis), RECIPROCAL(axis)) : index;
            EACH_OPERAND {
                offsets.of[k] += position * stride_of(operands, k, axis);
            }
        }
    }
    return offsets;
}

FUNCTION u32x4 load_bytes(GLOBAL const u8 *from, u32 bytes) {
    if (bytes == 16) {
        return *(GLOBAL const u32x4 *)from;
    } else if (bytes == 8) {
        const u32x2 pair = *(GLOBAL const u32x2 *)from;
        return make_u32x4(pair.x, pair.y, 0, 0);
    }
    return make_u32x4(bytes == 4 ? *(GLOBAL const u32 *)from : bytes == 2 ? *(GLOBAL const u16 *)from : *from, 0, 0, 0);
}

FUNCTION void store_bytes(GLOBAL u8 *to, u32x4 packet, u32 bytes) {
    if (bytes == 16) {
        *(GLOBAL u32x4 *)to = packet;
    } else if (bytes == 8) {
        *(GLOBAL u32x2 *)to = make_u32x2(packet.x, packet.y);
    } else if (bytes == 4) {
        *(GLOBAL u32 *)to = packet.x;
    } else if (bytes == 2) {
        *(GLOBAL u16 *)to = (u16)packet.x;
    } else {
        *to = (u8)packet.x;
    }
}

// The number of `bytes` bytes that starts at byte `at`.
FUNCTION u64 bits_at(u32x4 packet, u32 at, u32 bytes) {
    const u32 word = at < 4 ? packet.x : at < 8 ? packet.y : at < 12 ? packet.z : packet.w;
    return bytes == 8 ? (u64)(at == 0 ? packet.y : packet.w) << 32 | word : word >> (at % 4 * 8) & ~0u >> (32 - 8 * bytes);
}

// The same, put where the packet has zeros.
FUNCTION u32x4 with_bits(u32x4 packet, u32 at, u32 bytes, u64 bits) {
    const u32 low = (u32)bits << (at % 4 * 8), high = bytes == 8 ? (u32)(bits >> 32) : 0;
    return make_u32x4(packet.x | (at < 4 ? low : 0), packet.y | (at / 4 == 1 ? low : at == 0 ? high : 0),
                      packet.z | (at / 4 == 2 ? low : 0), packet.w | (at >= 12 ? low : at == 8 ? high : 0));
}
