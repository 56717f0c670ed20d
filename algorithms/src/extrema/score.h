// What elements compete on, in the search for the least or, if `descending`, for the greatest.

#ifdef KEY_RANK

// The least score wins. A NaN ranks above the last in either direction.
typedef KEY_RANK Score;

FUNCTION Score score_of(element value, bool descending, Constants constants) {
    const Score position = key_rank(value, constants);
    const Score score = descending ? LAST_KEY_RANK - position : position;
#if NAN_WINS && KEY_MAY_BE_NAN
    return position > LAST_KEY_RANK ? 0 : score + 1;
#else
    return score;
#endif
}

FUNCTION bool beats(Score a, Score b, bool descending, Constants constants) {
    return a < b;
}

FUNCTION bool is_skipped(Score score) {
    return KEY_MAY_BE_NAN && !NAN_WINS && score > LAST_KEY_RANK;
}

// The score of a stretch's first element. If that is a skipped NaN, no other NaN beats it.
FUNCTION Score opening_score(element value, bool descending, Constants constants) {
    const Score score = score_of(value, descending, constants);
    return is_skipped(score) ? LAST_KEY_RANK + 1 : score;
}

#else

typedef struct {
    element value;
    u32 nan;
} Score;

FUNCTION Score score_of(element value, bool descending, Constants constants) {
    const Score score = {value, counts_as_nan(value, constants)};
    return score;
}

FUNCTION bool beats(Score a, Score b, bool descending, Constants constants) {
    if (a.nan | b.nan) {
        return NAN_WINS ? a.nan > b.nan : a.nan < b.nan;
    }
    return descending ? precedes(b.value, a.value, constants) : precedes(a.value, b.value, constants);
}

FUNCTION bool is_skipped(Score score) {
    return !NAN_WINS && score.nan;
}

#define opening_score score_of

#endif
