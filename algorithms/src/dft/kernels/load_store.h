// How a pass reaches global memory.
//
// A pass transforms many lines of one length. A line's number is written in mixed radix, and each
// digit moves the line through the source, through the target, and within the whole transform
// that it may be part of. Layout conversion, conjugation, padding, chirps and scaling all happen
// here, on the way in or out, so that none costs a trip through memory. With LOADS_SEGMENTS or
// STORES_SEGMENTS, that side is a request's expressions, and `ends.h` reaches it.

#define INTERLEAVED 0
#define SPLIT 1
#define PAIRED 2 // two reals of one array as one complex number
#define REAL 3

#define WHOLE 0
#define HERMITIAN 1 // half a spectrum, extended to the whole
#define TANGLED 2   // half a spectrum, combined into that of the paired signal
#define PACKED 3    // the columns of a paired signal before its last pass, each element split into its two reals' parts

typedef struct {
    Numbers numbers;
    GLOBAL const real *source;
    GLOBAL const real *source_imaginary;
    GLOBAL real *target;
    GLOBAL real *target_imaginary;
    GLOBAL const cplx *twiddles;
    GLOBAL const cplx *convolution; // the chirp or the filter, or one after the other
#if SEGMENTS
    const Operands *operands;
    u32 term; // which of the lines that are added up
#endif
} Pass;

#define CONVOLUTION (CONVOLUTION_AT ? twiddles + CONVOLUTION_AT : convolution)

#if SEGMENTS
#define DECLARE_PASS(name)     \
    DECLARE_OPERANDS(operands) \
    Pass name = {numbers, source, source_imaginary, target, target_imaginary, twiddles, CONVOLUTION, &operands, 0}
#else
#define DECLARE_PASS(name) const Pass name = {numbers, source, source_imaginary, target, target_imaginary, twiddles, CONVOLUTION}
#endif

typedef struct {
    u64 source;
    u64 target;
    u32 source_index;
    u32 target_index;
    u32 twiddle;
    u32 unused; // see `Cursor::is_inside`
#if SEGMENTS
    Cursor cursor;
#endif
} Line;

FUNCTION Line locate(const Pass *pass, u32 number) {
    Line line = {0, 0, 0, 0, 0};
    u64 transform = pass->numbers.geometry.first_transform;
    UNROLL for (u32 place = 0; place < DIGITS; place++) {
        const Digit digit = pass->numbers.digits[place];
        const u32 above = place + 1 < DIGITS ? (u32)((u64)number * digit.multiplier >> digit.shift) : 0;
        const u32 value = number - above * digit.count;
        line.source += value * digit.source;
        line.target += value * digit.target;
        line.source_index += value * digit.source_index;
        line.target_index += value * digit.target_index;
        line.twiddle += value * digit.twiddle;
        transform += value * digit.transform;
        number = above;
    }
#if SEGMENTS
    line.cursor = cursor_at(pass->operands, transform, pass->term);
#endif
    return line;
}

// A line that is an image or a volume has ROWS rows, in planes of PLANE_ROWS. This one has the opposite frequencies.
FUNCTION u32 mirror_of_row(u32 row) {
    const u32 plane = row / PLANE_ROWS, within = row % PLANE_ROWS;
    return (plane == 0 ? 0 : ROWS - plane * PLANE_ROWS) + (within == 0 ? 0 : PLANE_ROWS - within);
}

FUNCTION bool pairs_are_aligned(Side side, u64 line_start) {
    return side.imaginary_offset == side.offset + 1 && (side.offset + line_start) % 2 == 0;
}

// `within` is relative to `line_start`, so that a line's accesses share one base address.
FUNCTION cplx fetch(const Pass *pass, u64 line_start, u64 within) {
    const Side side = pass->numbers.geometry.source;
#if SOURCE_FORMAT == INTERLEAVED
    return ((GLOBAL const cplx *)pass->source + side.offset + line_start)[within];
#else
    GLOBAL const real *re = pass->source + side.offset + line_start + within;
#if SOURCE_FORMAT == REAL
    return make_cplx(*re, 0);
#else
    if (SOURCE_FORMAT == PAIRED && pairs_are_aligned(side, line_start)) {
        return *(GLOBAL const cplx *)re;
    }
    GLOBAL const real *imaginary = SOURCE_FORMAT == SPLIT ? pass->source_imaginary : pass->source;
    return make_cplx(*re, (imaginary + side.imaginary_offset + line_start)[within]);
#endif
#endif
}

FUNCTION void deposit(const Pass *pass, u64 line_start, u64 within, cplx value) {
    const Side side = pass->numbers.geometry.target;
#if TARGET_FORMAT == INTERLEAVED
    ((GLOBAL cplx *)pass->target + side.offset + line_start)[within] = value;
#else
    GLOBAL real *re = pass->target + side.offset + line_start + within;
    if (TARGET_FORMAT == PAIRED && pairs_are_aligned(side, line_start)) {
        *(GLOBAL cplx *)re = value;
        return;
    }
    *re = value.x;
#if TARGET_FORMAT != REAL
    GLOBAL real *imaginary = TARGET_FORMAT == SPLIT ? pass->target_imaginary : pass->target;
    (imaginary + side.imaginary_offset + line_start)[within] = value.y;
#endif
#endif
}

// A step that is known when compiling turns addresses into constant offsets.
#define SOURCE_STEP(pass) (KNOWN_SOURCE_STEP ? KNOWN_SOURCE_STEP : (pass)->numbers.geometry.source.step)
#define TARGET_STEP(pass) (KNOWN_TARGET_STEP ? KNOWN_TARGET_STEP : (pass)->numbers.geometry.target.step)

// Bin `first`, moved by `steps` of a line's elements, which is a constant. One that `is_mirrored` counts down from the
// last bin, and one that `is_real` has no imaginary part, whatever is stored.
FUNCTION cplx fetch_bin(const Pass *pass, Line line, u32 first, i32 steps, bool is_mirrored, bool is_real) {
#if LOADS_SEGMENTS
    Spot spot = anywhere(first + steps * (LOADS_IN_ORDER ? 1 : pass->numbers.geometry.source.index_step));
#if SOURCE_SYMMETRY == TANGLED && !SOURCE_CHIRP
    const Circle circle = LINE_CIRCLE;
    spot.from = steps + (is_mirrored ? circle.modulus / 2 - LOAD_GRAIN : 0);
    spot.to = spot.from + LOAD_GRAIN + is_mirrored;
#endif
    const cplx value = load_input(&line.cursor, spot);
#else
    const u64 stride = pass->numbers.geometry.source.stride;
    const cplx value = fetch(pass, line.source - line.source_index * stride + first * stride, (i64)steps * SOURCE_STEP(pass));
#endif
    return make_cplx(value.x, is_real ? 0 : value.y);
}

#if SOURCE_SYMMETRY == TANGLED
// The twiddle of bin `first`, moved by `further` of a line's elements.
FUNCTION cplx tangling_root(const Pass *pass, u32 first, u32 further) {
    const Circle mirror = pass->numbers.geometry.mirror;
#if SOURCE_CHIRP
    return root_of_unity(mirror, first + further * pass->numbers.geometry.source.index_step);
#else
    // A line spans half a turn, so the second factor is a constant, and all of a thread's legs share the first.
    const Circle line = LINE_CIRCLE;
    return further == 0 ? root_of_unity(mirror, first) : fused_mul(root_of_unity(mirror, first), root_of_unity(line, further));
#endif
}
#endif

#if SOURCE_SYMMETRY == PACKED
// Where column A − p starts, for the line that is column p of A.
FUNCTION u64 mirrored_start(const Pass *pass, Line line) {
    const Side side = pass->numbers.geometry.source;
    return line.source + (line.source_index == 0 ? 0 : side.index_step - 2 * line.source_index) * side.stride;
}
#endif

// Loading and storing each come in two halves, so that a kernel can issue all its loads before it
// uses any: a use inside a branch would make them wait for each other. They take element
// `first + further` of a line, where `further` is a constant.

FUNCTION u32 source_index(const Pass *pass, Line line, u32 element) {
    return line.source_index + element * pass->numbers.geometry.source.index_step;
}

FUNCTION u32 target_index(const Pass *pass, Line line, u32 element) {
    return line.target_index + element * pass->numbers.geometry.target.index_step;
}

#if SEGMENTS
// A step of one turns `further` into a constant offset.
FUNCTION Spot source_spot(const Pass *pass, Line line, u32 first, u32 further) {
    const u32 step = LOADS_IN_ORDER ? 1 : pass->numbers.geometry.source.index_step;
    const Spot spot = {line.source_index + first * step, further * step, further, further + LOAD_GRAIN};
    return spot;
}

FUNCTION Spot target_spot(const Pass *pass, Line line, u32 first, u32 further) {
    const u32 step = STORES_IN_ORDER ? 1 : pass->numbers.geometry.target.index_step;
    const Spot spot = {line.target_index + first * step, further * step, further, further + STORE_GRAIN};
    return spot;
}
#endif

FUNCTION cplx load_element(const Pass *pass, Line line, u32 first, u32 further) {
    const u32 index = source_index(pass, line, first + further), length = pass->numbers.geometry.mirror.modulus;
    if (SOURCE_CHIRP && index >= pass->numbers.geometry.source.count) {
        return make_cplx(0, 0);
    }
#if SOURCE_SYMMETRY == HERMITIAN && ROWS > 1
    // Only the result's real part is stored, which drops what no real signal has.
    const u32 row = (first + further) / ROW_LENGTH, column = (first + further) % ROW_LENGTH;
    const bool is_upper = 2 * column > ROW_LENGTH;
    const u32 place = (is_upper ? mirror_of_row(row) : row) * (ROW_LENGTH / 2 + 1) + min(column, ROW_LENGTH - column);
    const cplx bin = fetch(pass, line.source, place * SOURCE_STEP(pass));
    return is_upper ? complex_conj(bin) : bin;
#elif SOURCE_SYMMETRY == HERMITIAN
    const cplx bin = fetch_bin(pass, line, min(index, length - index), 0, false, index == 0 || 2 * index == length);
    return 2 * index > length ? complex_conj(bin) : bin;
#elif SOURCE_SYMMETRY == TANGLED
    const u32 start = source_index(pass, line, first);
    const bool is_real = further == 0 && start == 0;
    const cplx bin = fetch_bin(pass, line, start, (i32)further, false, is_real);
    const cplx mirrored = complex_conj(fetch_bin(pass, line, length / 2 - start, -(i32)further, true, is_real));
    const cplx odd = fused_mul(complex_sub(bin, mirrored), complex_conj(tangling_root(pass, start, further)));
    return complex_sub(complex_add(bin, mirrored), times_minus_i(odd));
#elif SOURCE_SYMMETRY == PACKED
    const u64 start = (first + further % 2) / 2 * SOURCE_STEP(pass), within = further / 2 * SOURCE_STEP(pass);
    const cplx own = fetch(pass, line.source + start, within), image = complex_conj(fetch(pass, mirrored_start(pass, line) + start, within));
    return (first + further % 2) % 2 == 0 ? complex_add(own, image) : times_minus_i(complex_sub(own, image));
#elif LOADS_SEGMENTS
    return load_input(&line.cursor, source_spot(pass, line, first, further));
#else
    return fetch(pass, line.source + first * SOURCE_STEP(pass), further * SOURCE_STEP(pass));
#endif
}

// Safe for any line and element, whether or not it exists.
FUNCTION cplx after_load(const Pass *pass, Line line, u32 element, cplx value) {
    value.y *= pass->numbers.source_sign;
#if SOURCE_CHIRP
    const u32 last = pass->numbers.geometry.source.count - 1;
    value = fused_mul(value, pass->convolution[min(source_index(pass, line, element), last)]);
#endif
    return value;
}

// Safe for any line and element, whether or not it exists.
FUNCTION cplx before_store(const Pass *pass, Line line, u32 element, cplx value) {
#if TARGET_CHIRP
    // The convolution's inverse transform ran forwards on conjugates.
    const u32 last = pass->numbers.geometry.target.count - 1;
    const cplx chirp = pass->convolution[min(target_index(pass, line, element), last)];
    value = fused_mul(complex_conj(value), chirp);
#endif
    const real scale = pass->numbers.scale;
    return make_cplx(value.x * scale, value.y * (scale * pass->numbers.target_sign));
}

FUNCTION bool is_kept(const Pass *pass, Line line, u32 element) {
    return !TARGET_CROPPED || target_index(pass, line, element) < pass->numbers.geometry.target.count;
}

FUNCTION void store_element(const Pass *pass, Line line, u32 first, u32 further, cplx value) {
    if (TARGET_CROPPED && ROWS > 1) {
        const u32 row = (first + further) / ROW_LENGTH, column = (first + further) % ROW_LENGTH;
        if (2 * column < ROW_LENGTH) {
            deposit(pass, line.target, (row * (ROW_LENGTH / 2 + 1) + column) * TARGET_STEP(pass), value);
        }
    } else if (is_kept(pass, line, first + further)) {
#if STORES_SEGMENTS
        const Spot spot = target_spot(pass, line, first, further);
        store_outputs(&line.cursor, (GLOBAL u8 *)pass->target, spot, outputs_for(&line.cursor, spot, value));
#else
        deposit(pass, line.target + first * TARGET_STEP(pass), further * TARGET_STEP(pass), value);
#endif
    }
}

// Turns bins k and H − k of a paired signal's transform into twice those of the real signal's.
// `twiddle` is exp(−πi·k/H). On conjugates it does the reverse.
FUNCTION void untangle(cplx *bins, cplx twiddle) {
    const cplx mirrored = complex_conj(bins[1]);
    const cplx even = complex_add(bins[0], mirrored);
    const cplx odd = times_minus_i(fused_mul(complex_sub(bins[0], mirrored), twiddle));
    bins[0] = complex_add(even, odd);
    bins[1] = complex_conj(complex_sub(even, odd));
}
