// A key's code is a number that rises in the order wanted. Every NaN has a code of its own above `last_code`, which
// keeps its bits, though they all tie.

#define GREATEST_CODE ((rank)(stored)NO_RANK)

FUNCTION rank encoded(rank bits, Coding coding) {
    return (stored)((bits ^ (rank)coding.flips[0] ^ (bits >= SIGN_BIT ? (rank)coding.flips[1] : 0)) - (rank)coding.lowering);
}

FUNCTION rank decoded(rank code, Coding coding) {
    const rank flipped = code + (rank)coding.lowering, positive = (stored)(flipped ^ (rank)coding.flips[0]);
    return positive < SIGN_BIT ? positive : positive ^ (rank)coding.flips[1];
}

// One code for all the keys that tie with this one.
FUNCTION rank tied_code(rank bits, Coding coding) {
    const rank code = encoded(bits, coding);
    return code > (rank)coding.last_code ? GREATEST_CODE : ELEMENT_BYTES == 1 ? code & (rank)coding.significant : code;
}
