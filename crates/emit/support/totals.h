
/* ---- The ends of the commonest reductions ---- */

/* `ox_total_block_` is OX_REDUCE_BLOCK, and `ox_total_gangs_` adds the calling thread's share of the gangs' results to
   `value`. The back end has them as PTX, which is made from this text: compiling them anew would take longer than many
   a kernel's own loop. As one function they would need more registers than such a loop. */
#if defined __CUDACC__ || defined OX_TOTAL_LINKAGE
#ifdef __CUDACC__
#define OX_TOTAL_LINKAGE OX_INLINE
#endif
#define OX_TOTAL(name, T, combination) \
  OX_TOTAL_LINKAGE T ox_total_block_##name(T value) { \
    OX_REDUCE_BLOCK(value, other, combination); \
    return value; \
  } \
  OX_TOTAL_LINKAGE T ox_total_gangs_##name(T value, const volatile void *of_gang, int gangs) { \
    const int threads = ox_threads_in_block(); \
    _Pragma("unroll 1") for (int next = ox_thread_in_block(); next < gangs;) { \
      T results[8]; \
      _Pragma("unroll") for (int item = 0, at = next; item < 8; item++, at = ox_opaque(at + threads)) \
        results[item] = ((const T *)of_gang)[ox_min(at, gangs - 1)]; \
      _Pragma("unroll") for (int item = 0; item < 8; item++, next = ox_opaque(next + threads)) { \
        const T other = results[item]; \
        value = next < gangs ? (combination) : value; \
      } \
    } \
    return value; \
  }
#else
#define OX_TOTAL(name, T, combination) \
  T ox_total_block_##name(T) OX_SYMBOL("ox_total_block_" #name); \
  T ox_total_gangs_##name(T, const volatile void *, int) OX_SYMBOL("ox_total_gangs_" #name);
#endif

#define OX_TOTALS(T, least, greatest) \
  OX_TOTAL(sum_##T, T, value + other) OX_TOTAL(min_##T, T, least(value, other)) OX_TOTAL(max_##T, T, greatest(value, other))
OX_TOTALS(int, ox_min, ox_max)
OX_TOTALS(long, ox_min, ox_max)
OX_TOTALS(float, __builtin_fminf, __builtin_fmaxf)
OX_TOTALS(double, __builtin_fmin, __builtin_fmax)
