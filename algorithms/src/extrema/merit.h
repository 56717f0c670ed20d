// What elements compete on, in the search for the least or, if `descending`, for the greatest.

#ifdef KEY_RANK

// The least merit wins. A NaN ranks above the last in either direction.
typedef KEY_RANK Merit;

FUNCTION Merit merit_of(element value, bool descending, Constants constants) {
    const Merit position = key_rank(value, constants);
    const Merit merit = descending ? LAST_KEY_RANK - position : position;
#if NAN_WINS && KEY_MAY_BE_NAN
    return position > LAST_KEY_RANK ? 0 : merit + 1;
#else
    return merit;
#endif
}

FUNCTION bool beats(Merit a, Merit b, bool descending, Constants constants) {
    return a < b;
}

FUNCTION bool is_skipped(Merit merit) {
    return KEY_MAY_BE_NAN && !NAN_WINS && merit > LAST_KEY_RANK;
}

// The merit of a stretch's first element. If that is a skipped NaN, no other NaN beats it.
FUNCTION Merit opening_merit(element value, bool descending, Constants constants) {
    const Merit merit = merit_of(value, descending, constants);
    return is_skipped(merit) ? LAST_KEY_RANK + 1 : merit;
}

#else

typedef struct {
    element value;
    u32 nan;
} Merit;

FUNCTION Merit merit_of(element value, bool descending, Constants constants) {
    const Merit merit = {value, counts_as_nan(value, constants)};
    return merit;
}

FUNCTION bool beats(Merit a, Merit b, bool descending, Constants constants) {
    if (a.nan | b.nan) {
        return NAN_WINS ? a.nan > b.nan : a.nan < b.nan;
    }
    return descending ? precedes(b.value, a.value, constants) : precedes(a.value, b.value, constants);
}

FUNCTION bool is_skipped(Merit merit) {
    return !NAN_WINS && merit.nan;
}

#define opening_merit merit_of

#endif
