// How a pass reaches global memory.
//
// A pass transforms many lines of one length. A line's number is written in mixed radix, and each
// digit moves the line through the source, through the target, and within the whole transform
// that it may be part of. Layout conversion, conjugation, padding, chirps and scaling all happen
// here, on the way in or out, so that none costs a trip through memory.

#define INTERLEAVED 0
#define SPLIT 1
#define PAIRED 2 // two reals of one array as one complex number
#define REAL 3

#define WHOLE 0
#define HERMITIAN 1 // half a spectrum, extended to the whole
#define TANGLED 2   // half a spectrum, combined into that of the paired signal

typedef struct {
    Numbers numbers;
    GLOBAL const real *source;
    GLOBAL const real *source_imaginary;
    GLOBAL real *target;
    GLOBAL real *target_imaginary;
    GLOBAL const cplx *twiddles;
    GLOBAL const cplx *convolution; // the chirp or the filter, or one after the other
} Pass;

#define PASS_FROM_PARAMETERS {numbers, source, source_imaginary, target, target_imaginary, twiddles, convolution}

typedef struct {
    u64 source;
    u64 target;
    u32 source_index;
    u32 target_index;
    u32 twiddle;
} Line;

FUNCTION Line locate(const Pass *pass, u32 number) {
    Line line = {0, 0, 0, 0, 0};
    UNROLL for (u32 place = 0; place < DIGITS; place++) {
        const Digit digit = pass->numbers.digits[place];
        const u32 above = place + 1 < DIGITS ? (u32)((u64)number * digit.multiplier >> digit.shift) : 0;
        const u32 value = number - above * digit.count;
        line.source += value * digit.source;
        line.target += value * digit.target;
        line.source_index += value * digit.source_index;
        line.target_index += value * digit.target_index;
        line.twiddle += value * digit.twiddle;
        number = above;
    }
    return line;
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
    return make_cplx(*re, (pass->source_imaginary + side.imaginary_offset + line_start)[within]);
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
    (pass->target_imaginary + side.imaginary_offset + line_start)[within] = value.y;
#endif
#endif
}

// A step that is known when compiling turns addresses into constant offsets.
#define SOURCE_STEP(pass) (KNOWN_SOURCE_STEP ? KNOWN_SOURCE_STEP : (pass)->numbers.geometry.source.step)
#define TARGET_STEP(pass) (KNOWN_TARGET_STEP ? KNOWN_TARGET_STEP : (pass)->numbers.geometry.target.step)

FUNCTION cplx fetch_bin(const Pass *pass, Line line, u32 bin) {
    const u64 stride = pass->numbers.geometry.source.stride;
    const cplx value = fetch(pass, line.source - line.source_index * stride + bin * stride, 0);
    const bool is_real = bin == 0 || 2 * bin == pass->numbers.geometry.mirror.modulus;
    return make_cplx(value.x, is_real ? 0 : value.y);
}

// Loading and storing each come in two halves, so that a kernel can issue all its loads before it
// uses any: a use inside a branch would make them wait for each other. They take element
// `first + further` of a line, where `further` is a constant.

FUNCTION u32 source_index(const Pass *pass, Line line, u32 element) {
    return line.source_index + element * pass->numbers.geometry.source.index_step;
}

FUNCTION u32 target_index(const Pass *pass, Line line, u32 element) {
    return line.target_index + element * pass->numbers.geometry.target.index_step;
}

FUNCTION cplx load_element(const Pass *pass, Line line, u32 first, u32 further) {
    const u32 index = source_index(pass, line, first + further), length = pass->numbers.geometry.mirror.modulus;
    if (SOURCE_CHIRP && index >= pass->numbers.geometry.source.count) {
        return make_cplx(0, 0);
    }
#if SOURCE_SYMMETRY == HERMITIAN
    const cplx bin = fetch_bin(pass, line, min(index, length - index));
    return 2 * index > length ? complex_conj(bin) : bin;
#elif SOURCE_SYMMETRY == TANGLED
    const cplx bin = fetch_bin(pass, line, index), mirrored = complex_conj(fetch_bin(pass, line, length / 2 - index));
    const cplx odd =
        fused_mul(complex_sub(bin, mirrored), complex_conj(root_of_unity(pass->numbers.geometry.mirror, index)));
    return complex_sub(complex_add(bin, mirrored), times_minus_i(odd));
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

FUNCTION void store_element(const Pass *pass, Line line, u32 first, u32 further, cplx value) {
    if (!TARGET_CROPPED || target_index(pass, line, first + further) < pass->numbers.geometry.target.count) {
        deposit(pass, line.target + first * TARGET_STEP(pass), further * TARGET_STEP(pass), value);
    }
}

// Turns bins k and H − k of a paired signal's transform into twice those of the real signal's.
// `twiddle` is exp(−πi·k/H).
FUNCTION void untangle(cplx *bins, cplx twiddle) {
    const cplx mirrored = complex_conj(bins[1]);
    const cplx even = complex_add(bins[0], mirrored);
    const cplx odd = times_minus_i(fused_mul(complex_sub(bins[0], mirrored), twiddle));
    bins[0] = complex_add(even, odd);
    bins[1] = complex_conj(complex_sub(even, odd));
}
