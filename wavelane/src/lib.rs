//! Complex arithmetic, FFTs, extrema, float equality and statistics on any GPU.
