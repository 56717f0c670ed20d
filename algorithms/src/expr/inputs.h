// Loads the inputs of one expression, which are the first INPUTS of the operands, up to PACKET elements at a time.

// Up to 16 bytes of each operand.
typedef struct {
    u32x4 of[OPERANDS];
} Loaded;

FUNCTION Loaded no_inputs(void) {
    Loaded loaded;
    EACH_OPERAND {
        loaded.of[k] = make_u32x4(0, 0, 0, 0);
    }
    return loaded;
}

// `lanes` neighbours along axis 0, from an aligned one.
FUNCTION Loaded load_inputs(const Operands *operands, Offsets offsets, u32 lanes) {
    Loaded loaded = no_inputs();
    EACH_OPERAND {
        if (k >= INPUTS) {
            continue;
        } else if (!IS_POSITION(k) && (STEP_OF(k) != ANY_STEP || lanes == 1)) {
            loaded.of[k] = load_bytes(operands->memory[k] + offsets.of[k], (STEP_OF(k) == 1 ? lanes : 1) * SIZE_OF(k));
        } else {
            UNROLL for (u32 lane = 0; lane < PACKET; lane++) {
                const u64 offset = offsets.of[k] + lane * STRIDE(k, 0);
                if (lane < lanes) {
                    const u64 bits = IS_POSITION(k) ? offset : bits_at(load_bytes(operands->memory[k] + offset, SIZE_OF(k)), 0, SIZE_OF(k));
                    loaded.of[k] = with_bits(loaded.of[k], lane * SIZE_OF(k), SIZE_OF(k), bits);
                }
            }
        }
    }
    return loaded;
}

#define COMPONENT(k, component, bytes) bits_at(loaded.of[k], (STEP_OF(k) == 0 ? 0 : lane) * SIZE_OF(k) + (component) * (bytes), bytes)
