// Exact selection of the three quartiles' lower ranks, DIGIT_BITS bits at a time from the top.
// For each digit, `count_digits` counts the values that still match a quartile's known bits, and
// `choose_digits` finds the bin in which that quartile lies.

#define TARGETS 3
#define BINS (1 << DIGIT_BITS)

typedef struct {
    u64 known;  // the bits found so far, shifted down
    u64 before; // values with those bits that sort before the target
    u64 among;  // values with those bits
} Target;

// Two halves, because 64-bit atomics are not everywhere.
typedef struct {
    u32 low;
    u32 high;
} Counter;

typedef struct {
    u64 count;
    Target targets[TARGETS];
    Counter bins[TARGETS * BINS];
} Selection;

// The digit being decided: `bits` wide, with `below` bits after it.
typedef struct {
    u32 below;
    u32 bits;
} Digit;

FUNCTION bool is_first(Digit digit) {
    return digit.below + digit.bits == 8 * ELEMENT_BYTES;
}
