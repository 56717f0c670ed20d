// OpenCL's math library, under names that say the precision.

#define f32_math(name) name
#define f64_math(name) name

#define f32_native_sin native_sin
#define f32_native_cos native_cos
