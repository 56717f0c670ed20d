// The vectors' constructors, once the platform has defined their types.

FUNCTION f32x2 make_f32x2(f32 x, f32 y) { return {x, y}; }
FUNCTION f64x2 make_f64x2(f64 x, f64 y) { return {x, y}; }
FUNCTION u32x2 make_u32x2(u32 x, u32 y) { return {x, y}; }
FUNCTION u32x4 make_u32x4(u32 x, u32 y, u32 z, u32 w) { return {x, y, z, w}; }
FUNCTION u64x2 make_u64x2(u64 x, u64 y) { return {x, y}; }
