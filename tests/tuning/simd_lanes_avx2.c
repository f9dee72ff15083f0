// A processor with AVX-512 would otherwise never run the AVX2 code.
// devices: multicore
// flags: -tp=haswell
#include "simd_lanes.c"
