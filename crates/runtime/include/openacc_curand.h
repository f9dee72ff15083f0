/* cuRAND's XORWOW generator, for compute regions and routines. Host code may call it too. */
#ifndef OXACC_OPENACC_CURAND_H
#define OXACC_OPENACC_CURAND_H

#pragma push_macro("__device__")
#undef __device__
#define __device__
#define OX_INLINE static inline
#include <oxacc_curand.h>
#undef OX_INLINE
#pragma pop_macro("__device__")

typedef OxXorwow curandStateXORWOW_t, curandStateXORWOW, curandState_t, curandState;

static inline void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                               curandState_t *state) {
  ox_cuda_curand_init(seed, sequence, offset, state);
}

static inline unsigned curand(curandState_t *state) { return ox_xorwow_next(state); }
static inline float curand_uniform(curandState_t *state) { return ox_cuda_curand_uniform(state); }
static inline double curand_uniform_double(curandState_t *state) { return ox_cuda_curand_uniform_double(state); }
static inline float curand_normal(curandState_t *state) { return ox_cuda_curand_normal(state); }
static inline double curand_normal_double(curandState_t *state) { return ox_cuda_curand_normal_double(state); }

#endif
