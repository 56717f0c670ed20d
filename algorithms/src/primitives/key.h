// A `key` compares as its element's rank does, and a NaN's is neither below nor equal to a number's. Where the device
// compares subnormals rightly, a float is its own key, which spares the instructions of `rank_of`.
#ifndef KEY_INCLUDED
#define KEY_INCLUDED

#define KEY_IS_FLOAT (IS_FLOAT && (ELEMENT_BYTES == 8 || !FLUSHES_SUBNORMALS))

#if KEY_IS_FLOAT

#if ELEMENT_BYTES == 8
typedef f64 key;
#define key_of f64_from_bits
#define key_bits f64_bits
// `fmin` takes longer.
#define lesser_key(a, b) ((a) < (b) ? (a) : (b))
#define greater_key(a, b) ((a) > (b) ? (a) : (b))
#else
typedef f32 key;
#define key_of(bits) f32_from_bits(single_bits(bits))
#define lesser_key f32_math(fmin)
#define greater_key f32_math(fmax)
#if MANTISSA_BITS == 10
#define key_bits f32_to_f16
#else
#define key_bits(own) (f32_bits(own) >> (23 - MANTISSA_BITS))
#endif
#endif

#define is_nan_key(own) ((own) != (own))
#define key_of_rank(position) key_of(bits_of_rank(position))
#define rank_of_key(own) rank_of(key_bits(own))

#else

typedef rank key;
#define key_of rank_of
#define lesser_key min
#define greater_key max
#define is_nan_key is_nan
#define key_of_rank(position) (position)
#define rank_of_key(own) (own)

#endif

#endif
