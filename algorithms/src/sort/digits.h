// A radix sort takes the digits of the keys' codes, from `coding.h`, from the lowest up.

#define RADIX (1 << DIGIT_BITS)
// It has the last digit at every place, so it stays at the end of a tile.
#define PADDING NO_RANK

typedef struct {
    u32 shift, mask;
} Place;

FUNCTION Place place_at(Digits digits, u32 number) {
    const Place place = {number * digits.early_bits, number + 1 == digits.places ? RADIX - 1 : (1u << digits.early_bits) - 1};
    return place;
}

// One code for all that tie.
FUNCTION rank merged_ties(rank code, Digits digits) {
    return code > (rank)digits.coding.last_code ? NO_RANK : ELEMENT_BYTES == 1 ? code & (rank)digits.coding.significant : code;
}

FUNCTION u32 digit_of(rank code, Digits digits, Place place) {
    return (u32)(merged_ties(code, digits) >> place.shift) & place.mask;
}
