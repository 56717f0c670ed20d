// HIP's math library, under names that say the precision. Overloads would not do: where one is
// missing for f32, the f64 function is called in its place.

#define f32_math(name) name##f
#define f64_math(name) name

#define f32_native_sin __sinf
#define f32_native_cos __cosf
