/* The primitives of CUDA Fortran that need no runtime, for code that runs on the CPU. */

#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <time.h>

#include "operations.h"
#include "total_definitions.h"

void ox_launch_bounds(int threads, int blocks) {}
void ox_register_budget(int registers) {}

unsigned ox_widen_mask(unsigned lanes) { return lanes; }
int ox_opaque(int value) { return value; }

void *ox_describe(const char *name, int kind, void *base, const long *shape, long length) { return base; }

/* Nanoseconds stand for cycles. */
long ox_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

float ox_fast(int function, float x, float y) {
  switch (function) {
  case SIN: return sinf(x);
  case COS: return cosf(x);
  case TAN: return tanf(x);
  case EXP: return expf(x);
  case EXP10: return exp10f(x);
  case LOG: return logf(x);
  case LOG2: return log2f(x);
  case LOG10: return log10f(x);
  case POW: return powf(x, y);
  default: return x / y;
  }
}

static int mode_of(int direction) {
  if (direction == TO_NEAREST) return FE_TONEAREST;
  return direction == TO_ZERO ? FE_TOWARDZERO : direction == UPWARD ? FE_UPWARD : FE_DOWNWARD;
}

/* Volatile variables keep the operation between the two changes of mode. */
#define ROUNDED(type, root, fused)                                                 \
  type ox_rounded_##type(int operation, int direction, type x, type y, type z) {   \
    int outer = fegetround();                                                      \
    fesetround(mode_of(direction));                                                \
    volatile type first = x, result = operation == ADD        ? first + y          \
                                      : operation == MULTIPLY ? first * y          \
                                      : operation == DIVIDE   ? first / y          \
                                      : operation == SQRT     ? root(first)        \
                                                              : fused(first, y, z); \
    fesetround(outer);                                                             \
    return result;                                                                 \
  }

ROUNDED(float, sqrtf, fmaf)
ROUNDED(double, sqrt, fma)
