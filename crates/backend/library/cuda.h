/* The primitives that only CUDA Fortran uses, on the GPU. Their choices fold away once they are inlined. */

#include "operations.h"

#define INLINE __attribute__((always_inline))

int count_at_barrier(int number, _Bool vote) __asm__("llvm.nvvm.barrier.cta.red.popc.aligned.all");
unsigned ballot(unsigned lanes, _Bool vote) __asm__("llvm.nvvm.vote.ballot.sync");
unsigned active_mask(void) __asm__("llvm.nvvm.activemask");
void fence_block(void) __asm__("llvm.nvvm.membar.cta");
void fence_device(void) __asm__("llvm.nvvm.membar.gl");
void fence_system(void) __asm__("llvm.nvvm.membar.sys");
long cycles(void) __asm__("llvm.nvvm.read.ptx.sreg.clock64");

int ox_sync_block_count(int vote) { return count_at_barrier(0, vote); }
unsigned ox_ballot(unsigned lanes, int vote) { return ballot(lanes, vote); }
unsigned ox_active_lanes(int place) { return active_mask(); }
unsigned ox_widen_mask(unsigned lanes) { return active_mask() == ~0u ? ~0u : lanes; }
void ox_yield(void) {}
void ox_launch_bounds(int threads, int blocks) {}
void ox_register_budget(int registers) {}

void *ox_describe(const char *name, int kind, void *base, const long *shape, long length) { return base; }
long ox_clock(void) { return cycles(); }

INLINE void ox_fence(int scope) {
  scope == FENCE_BLOCK ? fence_block() : scope == FENCE_DEVICE ? fence_device() : fence_system();
}

extern __attribute__((address_space(3), aligned(16))) char ox_dynamic_shared_memory[];
void *ox_dynamic_shared(void) { return (void *)ox_dynamic_shared_memory; }

float __nv_fast_sinf(float), __nv_fast_cosf(float), __nv_fast_tanf(float), __nv_fast_expf(float);
float __nv_fast_exp10f(float), __nv_fast_logf(float), __nv_fast_log2f(float), __nv_fast_log10f(float);
float __nv_fast_powf(float, float), __nv_fast_fdividef(float, float);

INLINE float ox_fast(int function, float x, float y) {
  switch (function) {
  case SIN: return __nv_fast_sinf(x);
  case COS: return __nv_fast_cosf(x);
  case TAN: return __nv_fast_tanf(x);
  case EXP: return __nv_fast_expf(x);
  case EXP10: return __nv_fast_exp10f(x);
  case LOG: return __nv_fast_logf(x);
  case LOG2: return __nv_fast_log2f(x);
  case LOG10: return __nv_fast_log10f(x);
  case POW: return __nv_fast_powf(x, y);
  default: return __nv_fast_fdividef(x, y);
  }
}

#define RETURN_ROUNDED(type, name, parameters, arguments)                                              \
  {                                                                                                    \
    type name##_rn parameters, name##_rz parameters, name##_ru parameters, name##_rd parameters;       \
    if (direction == TO_NEAREST) return name##_rn arguments;                                           \
    if (direction == TO_ZERO) return name##_rz arguments;                                              \
    return direction == UPWARD ? name##_ru arguments : name##_rd arguments;                            \
  }

#define ROUNDED(type, prefix, fused)                                                          \
  INLINE type ox_rounded_##type(int operation, int direction, type x, type y, type z) {       \
    if (operation == ADD) RETURN_ROUNDED(type, prefix##add, (type, type), (x, y))             \
    if (operation == MULTIPLY) RETURN_ROUNDED(type, prefix##mul, (type, type), (x, y))        \
    if (operation == DIVIDE) RETURN_ROUNDED(type, prefix##div, (type, type), (x, y))          \
    if (operation == SQRT) RETURN_ROUNDED(type, prefix##sqrt, (type), (x))                    \
    RETURN_ROUNDED(type, fused, (type, type, type), (x, y, z))                                \
  }

ROUNDED(float, __nv_f, __nv_fmaf)
ROUNDED(double, __nv_d, __nv_fma)
