/* cuRAND's XORWOW generator in device code: Marsaglia's xorshift of 160 bits, plus a Weyl sequence. */

enum { OX_XORWOW_WORDS = 5, OX_XORWOW_BITS = 160, OX_WEYL_STEP = 362437 };

/* The xorshift's state, or a polynomial over GF(2) with the lowest power first. */
typedef struct { unsigned word[OX_XORWOW_WORDS]; } OxBits160;

/* Normal numbers come in pairs, and the second waits here. */
typedef struct {
  unsigned weyl;
  OxBits160 bits;
  int has_float, has_double;
  float next_float;
  double next_double;
} OxXorwow;

OX_INLINE OxBits160 ox_xorshift(OxBits160 old) {
  unsigned *v = old.word, t = v[0] ^ v[0] >> 2;
  return (OxBits160){{v[1], v[2], v[3], v[4], v[4] ^ v[4] << 4 ^ t ^ t << 1}};
}

OX_INLINE OxBits160 ox_add_if(unsigned is_wanted, OxBits160 sum, OxBits160 term) {
  for (int i = 0; i < OX_XORWOW_WORDS; i++) sum.word[i] ^= term.word[i] & -is_wanted;
  return sum;
}

/* Times x, modulo the xorshift's characteristic polynomial. */
OX_INLINE OxBits160 ox_times_x(OxBits160 old) {
  const OxBits160 modulus = {{0x00060001, 0x08610030, 0x00062121, 0x0f3c0035, 0x00000f0e}};
  OxBits160 shifted;
  for (int i = 0; i < OX_XORWOW_WORDS; i++) shifted.word[i] = old.word[i] << 1 | (i ? old.word[i - 1] >> 31 : 0);
  return ox_add_if(old.word[OX_XORWOW_WORDS - 1] >> 31, shifted, modulus);
}

/* The sum, for each power in `polynomial`, of `value` after that many of `step`. */
#define OX_EVALUATE(name, step) \
  __attribute__((unused)) static __device__ OxBits160 name(OxBits160 polynomial, OxBits160 value) { \
    OxBits160 sum = {{0}}; \
    _Pragma("nounroll") for (int power = 0; power < OX_XORWOW_BITS; power++, value = step(value)) \
      sum = ox_add_if(polynomial.word[power / 32] >> power % 32 & 1, sum, value); \
    return sum; \
  }
OX_EVALUATE(ox_polynomial_product, ox_times_x)
OX_EVALUATE(ox_xorshift_jump, ox_xorshift)

/* Makes `count` jumps, each of as many steps as `jump` is a power of x. */
__attribute__((unused)) static __device__ OxBits160 ox_xorshift_skip(OxBits160 bits, OxBits160 jump, unsigned long count) {
  for (; count; count /= 2, jump = ox_polynomial_product(jump, jump))
    if (count % 2) bits = ox_xorshift_jump(jump, bits);
  return bits;
}

/* Sequences are 2^67 steps apart. */
OX_INLINE void ox_cuda_curand_init(unsigned long seed, unsigned long sequence, unsigned long offset, void *state) {
  const OxBits160 one_step = {{2}}, one_sequence = {{0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4, 0x947e6dd2}};
  unsigned low = 1099087573U * ((unsigned)seed ^ 0xaad26b49), high = 2591861531U * ((unsigned)(seed >> 32) ^ 0xf7dcefdd);
  OxBits160 bits = {{123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}};
  bits = ox_xorshift_skip(ox_xorshift_skip(bits, one_sequence, sequence), one_step, offset);
  *(OxXorwow *)state = (OxXorwow){.weyl = 6615241 + low + high + OX_WEYL_STEP * (unsigned)offset, .bits = bits};
}

OX_INLINE void ox_cuda_curand_init_i32(int seed, int sequence, int offset, void *state) {
  ox_cuda_curand_init(seed, sequence, offset, state);
}

OX_INLINE unsigned ox_xorwow_next(void *generator) {
  OxXorwow *state = (OxXorwow *)generator;
  state->bits = ox_xorshift(state->bits);
  state->weyl += OX_WEYL_STEP;
  return state->bits.word[OX_XORWOW_WORDS - 1] + state->weyl;
}

OX_INLINE int ox_cuda_curand(void *state) { return (int)ox_xorwow_next(state); }

/* Above 0, and at most 1. */
OX_INLINE float ox_cuda_curand_uniform(void *state) { return ox_xorwow_next(state) * 0x1p-32f + 0x1p-33f; }

OX_INLINE double ox_cuda_curand_uniform_double(void *state) {
  unsigned long low = ox_xorwow_next(state), high = ox_xorwow_next(state);
  return (low ^ high << 21) * 0x1p-53 + 0x1p-54;
}

/* By Box and Muller's method. */
#define OX_NORMAL(T, uniform) \
  { \
    OxXorwow *state = (OxXorwow *)generator; \
    if (!(state->has_##T ^= 1)) return state->next_##T; \
    T radius = __builtin_elementwise_sqrt(-2 * __builtin_elementwise_log(uniform(state))); \
    T angle = (T)6.28318530717958647692 * uniform(state); \
    state->next_##T = radius * __builtin_elementwise_cos(angle); \
    return radius * __builtin_elementwise_sin(angle); \
  }
OX_INLINE float ox_cuda_curand_normal(void *generator) OX_NORMAL(float, ox_cuda_curand_uniform)
OX_INLINE double ox_cuda_curand_normal_double(void *generator) OX_NORMAL(double, ox_cuda_curand_uniform_double)
