
/* ---- What differs between compilers: for nvcc, so that the kernels of a Fortran file can start a port by hand ---- */

#include <stdio.h>
#include <type_traits>

#pragma nv_diag_suppress declared_but_not_referenced, set_but_not_used, branch_past_initialization, integer_sign_change, expr_has_no_effect
/* Clang's loop pragmas mean nothing here. */
#pragma nv_diag_suppress 20199

#define OX_INLINE static __device__ __forceinline__
#define OX_SHARED __shared__
#define OX_GPU_ONLY
#define OX_ROUTINE
#define OX_SYMBOL(name)
#define OX_ENDED_BY(end) OxEndedBy<end>
#define OX_UNQUALIFIED(...) std::remove_cv_t<__typeof__(__VA_ARGS__)>
#define _Bool bool
#define __auto_type auto

template <void (*end)(void **)> struct OxEndedBy {
  void *memory;
  __device__ OxEndedBy(void *memory) : memory(memory) {}
  __device__ ~OxEndedBy() { end(&memory); }
  template <class T> __device__ operator T *() const { return (T *)memory; }
};

template <class T> OX_INLINE T ox_min(T a, T b) { return b < a ? b : a; }
template <class T> OX_INLINE T ox_max(T a, T b) { return a < b ? b : a; }

/* The primitives, in CUDA's words. */
#define OX_ALONG(axis, sizes) (int)((axis) == 0 ? ::sizes.x : (axis) == 1 ? ::sizes.y : ::sizes.z)
#define ox_thread_index(axis) OX_ALONG(axis, threadIdx)
#define ox_block_index(axis) OX_ALONG(axis, blockIdx)
#define ox_block_size(axis) OX_ALONG(axis, blockDim)
#define ox_grid_size(axis) OX_ALONG(axis, gridDim)
#define ox_sync_block __syncthreads
#define ox_sync_warp __syncwarp
#define ox_shuffle_word __shfl_sync
#define ox_sync_block_count __syncthreads_count
#define ox_ballot __ballot_sync
#define ox_widen_mask(lanes) (__activemask() == ~0U ? ~0U : (lanes))
#define ox_opaque(value) (value)
#define ox_active_lanes(place) __activemask()
#define ox_yield() __nanosleep(0)
#define ox_fence(scope) \
  ((scope) == OX_FENCE_BLOCK ? __threadfence_block() : (scope) == OX_FENCE_DEVICE ? __threadfence() : __threadfence_system())
#define ox_clock ::clock64
#define ox_dynamic_shared() ({ extern __shared__ __align__(16) char ox_dynamic[]; (void *)ox_dynamic; })
#define ox_launch_bounds(threads, blocks)
#define ox_register_budget(registers)
#define ox_describe(name, kind, base, shape, length) (base)
#define ox_allocate ::malloc
#define ox_release ::free
#define ox_stop(status, message) ({ const char *ox_text = (const char *)(message); if (ox_text) ::printf("%s\n", ox_text); __trap(); })
#define acc_on_device(kind) ((kind) == 3 || (kind) == 4)
#define ox_fast ox_fast_in_cuda
#define ox_rounded_float(operation, direction, ...) OX_ROUNDED(f, __fmaf, operation, direction, __VA_ARGS__)
#define ox_rounded_double(operation, direction, ...) OX_ROUNDED(d, __fma, operation, direction, __VA_ARGS__)

OX_INLINE float ox_fast_in_cuda(int function, float x, float y) {
  const float results[] = {__sinf(x), __cosf(x), __tanf(x), __expf(x), __exp10f(x),
                           __logf(x), __log2f(x), __log10f(x), __powf(x, y), __fdividef(x, y)};
  return results[function];
}

#define OX_ROUNDED(t, fma, operation, direction, x, y, z) \
  (operation == OX_ROUNDED_ADD        ? OX_DIRECTED(__##t##add, direction, x, y) \
   : operation == OX_ROUNDED_MULTIPLY ? OX_DIRECTED(__##t##mul, direction, x, y) \
   : operation == OX_ROUNDED_DIVIDE   ? OX_DIRECTED(__##t##div, direction, x, y) \
   : operation == OX_ROUNDED_SQRT     ? OX_DIRECTED(__##t##sqrt, direction, x) \
                                      : OX_DIRECTED(fma, direction, x, y, z))
#define OX_DIRECTED(name, direction, ...) \
  (direction == OX_TO_NEAREST ? name##_rn(__VA_ARGS__) : direction == OX_TO_ZERO ? name##_rz(__VA_ARGS__) \
   : direction == OX_UPWARD ? name##_ru(__VA_ARGS__) : name##_rd(__VA_ARGS__))

/* Clang's built-in functions. */
#define __builtin_memcpy ::memcpy
#define __builtin_memmove ox_move_bytes
#define __builtin_signbit ::signbit
#define __builtin_popcount __popc
#define __builtin_popcountl __popcll
#define __builtin_clzl __clzll
#define __builtin_clzg(i, width) (width == 64 ? __clzll(i) : __clz(i))
#define __builtin_ctz(i) (__ffs(i) - 1)
#define __builtin_ctzl(i) (__ffsll(i) - 1)
#define __builtin_ffsl __ffsll
#define __builtin_nextafterf ::nextafterf
#define __builtin_elementwise_sqrt ::sqrt
#define __builtin_elementwise_log ::log
#define __builtin_elementwise_sin ::sin
#define __builtin_elementwise_cos ::cos
#define __builtin_elementwise_bitreverse(i) (__typeof__(i))(sizeof(i) == 8 ? __brevll(i) : __brev(i))
#define __builtin_complex(x, y) OxComplex<std::decay_t<decltype(x)>>(x, y)

OX_INLINE void ox_move_bytes(void *to, const void *from, long count) {
  for (long done = 0; done < count; done++) {
    long at = to < from ? done : count - 1 - done;
    ((char *)to)[at] = ((const char *)from)[at];
  }
}

/* Atomics. All are relaxed. What CUDA lacks is a loop on the word that holds the value. */
#define __atomic_thread_fence(order) __threadfence()
#define __atomic_load(address, old, order) (*(old) = OX_FETCH_AND(address, 0, ox_was))
#define __atomic_load_n(address, order) (*(volatile OX_UNQUALIFIED(*(address)) *)(address))
#define __atomic_store(address, value, order) OX_FETCH_AND(address, *(value), ox_by)
#define __atomic_exchange(address, value, old, order) (*(old) = OX_FETCH_AND(address, *(value), ox_by))
#define __atomic_compare_exchange(address, old, value, ...) ox_compare_and_swap(address, old, *(value))
#define __atomic_fetch_add(address, value, order) ox_atomic_add((OX_UNQUALIFIED(*(address)) *)(address), value)
#define __atomic_fetch_sub(address, value, order) __atomic_fetch_add(address, -(value), order)
#define __atomic_fetch_min(address, value, order) OX_FETCH_AND(address, value, ox_min(ox_was, ox_by))
#define __atomic_fetch_max(address, value, order) OX_FETCH_AND(address, value, ox_max(ox_was, ox_by))
#define __atomic_fetch_and(address, value, order) OX_FETCH_AND(address, value, ox_was & ox_by)
#define __atomic_fetch_or(address, value, order) OX_FETCH_AND(address, value, ox_was | ox_by)
#define __atomic_fetch_xor(address, value, order) OX_FETCH_AND(address, value, ox_was ^ ox_by)
#define __atomic_fetch_uinc(address, limit, order) (int)atomicInc((unsigned *)(address), limit)
#define __atomic_fetch_udec(address, limit, order) (int)atomicDec((unsigned *)(address), limit)

/* Sets `*address` to `result`, which may read its old value `ox_was` and the operand `ox_by`. Gives the old value. */
#define OX_FETCH_AND(address, operand, result) ({ \
  auto ox_at = (address); \
  OX_UNQUALIFIED(*ox_at) ox_was = *ox_at, ox_by = (operand); \
  while (!ox_compare_and_swap(ox_at, &ox_was, (decltype(ox_was))(result))) {} \
  ox_was; })

template <class T> OX_INLINE bool ox_compare_and_swap(const volatile void *address, T *expected, T value) {
  using Word = std::conditional_t<sizeof(T) <= 4, unsigned, unsigned long long>;
  static_assert(sizeof(T) <= sizeof(Word), "CUDA has no atomic of this size");
  const size_t offset = (size_t)address % sizeof(Word);
  Word *word = (Word *)((char *)address - offset), before = *(volatile Word *)word, after = before;
  memcpy((char *)&before + offset, expected, sizeof(T));
  memcpy((char *)&after + offset, &value, sizeof(T));
  for (Word found; (found = atomicCAS(word, before, after)) != before; before = found) {
    const Word own = (~(Word)0 >> 8 * (sizeof(Word) - sizeof(T))) << 8 * offset;
    if ((found ^ before) & own) return memcpy(expected, (char *)&found + offset, sizeof(T)), false;
    after = (after & own) | (found & ~own);
  }
  return true;
}

template <class T, class U> OX_INLINE T ox_atomic_add(T *address, U value) {
  if constexpr (std::is_same_v<T, long>) return atomicAdd((unsigned long long *)address, (long)value);
  else if constexpr (sizeof(T) >= 4) return atomicAdd(address, (T)value);
  else return OX_FETCH_AND(address, value, ox_was + ox_by);
}

/* Device code has no `_Complex`. */
template <class T> struct OxComplex {
  T real, imag;
  OxComplex() = default;
  __device__ constexpr OxComplex(T real, T imag = 0) : real(real), imag(imag) {}
  template <class U> __device__ constexpr OxComplex(OxComplex<U> z) : real(z.real), imag(z.imag) {}
  template <class U, class = std::enable_if_t<std::is_arithmetic_v<U>>> __device__ explicit operator U() const { return real; }
  __device__ OxComplex &operator*=(OxComplex w) { return *this = *this * w; }
  __device__ friend OxComplex operator-(OxComplex z) { return {-z.real, -z.imag}; }
  __device__ friend OxComplex operator+(OxComplex z, OxComplex w) { return {z.real + w.real, z.imag + w.imag}; }
  __device__ friend OxComplex operator-(OxComplex z, OxComplex w) { return {z.real - w.real, z.imag - w.imag}; }
  __device__ friend OxComplex operator*(OxComplex z, OxComplex w) {
    return {z.real * w.real - z.imag * w.imag, z.real * w.imag + z.imag * w.real};
  }
  __device__ friend OxComplex operator/(OxComplex z, T x) { return {z.real / x, z.imag / x}; }
  __device__ friend bool operator==(OxComplex z, OxComplex w) { return z.real == w.real && z.imag == w.imag; }
  __device__ friend bool operator!=(OxComplex z, OxComplex w) { return !(z == w); }
};
typedef OxComplex<float> OxComplex32;
typedef OxComplex<double> OxComplex64;
#define OX_MAKE_COMPLEX(T, ...) T(__VA_ARGS__)
#define ox_real(...) (__VA_ARGS__).real
#define ox_imag(...) (__VA_ARGS__).imag
