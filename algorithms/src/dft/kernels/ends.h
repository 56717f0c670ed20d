// A request's input, window, filter and output, from their segments. EACH_INPUT and the others list those.

#define LOAD_SEGMENT(segment, position) value = load_segment_##segment(cursor, spot, value);

FUNCTION cplx load_input(const Cursor *cursor, Spot spot) {
    cplx value = make_cplx(0, 0);
    EACH_INPUT(LOAD_SEGMENT)
    return value;
}

#ifdef PREFETCHED
// PREFETCHED is an operand of segment 0.
FUNCTION void prefetch_input(const Cursor *cursor, Spot spot) {
    if (has_segment_0(cursor, spot, 0)) {
        prefetch_global(cursor->operands->memory[PREFETCHED] + offset_of(cursor, PREFETCHED, spot, LOADED_LANES, 0));
    }
}
#endif

FUNCTION cplx windowed(const Cursor *cursor, Spot spot, cplx sample) {
    cplx value = make_cplx(0, 0);
    EACH_WINDOW(LOAD_SEGMENT)
    return make_cplx(sample.x * value.x, sample.y * (LOADED_LANES == 2 ? value.y : value.x));
}

FUNCTION cplx load_filter(const Cursor *cursor, Spot spot, u32 wanted) {
    cplx value = make_cplx(0, 0);
#define LOAD_WANTED(segment, position) value = position == wanted ? load_segment_##segment(cursor, spot, value) : value;
    EACH_FILTER(LOAD_WANTED)
    return value;
}

typedef struct {
    Lanes of[OUTPUTS];
} Outputs;

FUNCTION Outputs outputs_for(const Cursor *cursor, Spot spot, cplx value) {
    Outputs outputs;
#define COMPUTE_OUTPUT(segment, position) outputs.of[position] = compute_segment_##segment(cursor, spot, value);
    EACH_OUTPUT(COMPUTE_OUTPUT)
    return outputs;
}

FUNCTION void store_outputs(const Cursor *cursor, GLOBAL u8 *output, Spot spot, Outputs outputs) {
#define STORE_OUTPUT(segment, position) store_segment_##segment(cursor, output, spot, outputs.of[position]);
    EACH_OUTPUT(STORE_OUTPUT)
}
