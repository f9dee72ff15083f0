
/* ---- The ends of the commonest reductions ---- */

/* Each gives every thread the combination of the block's values and of `count` results of gangs. The back end has them
   as PTX, which is made from this text. Compiling them anew would take longer than many a kernel's own loop. */
#if defined __CUDACC__ || defined OX_TOTAL_LINKAGE
#ifdef __CUDACC__
#define OX_TOTAL_LINKAGE OX_INLINE
#endif
#define OX_TOTAL(name, T, combination) \
  OX_TOTAL_LINKAGE T ox_total_##name##_##T(T value, const void *of_gang, int count) { \
    const int threads = ox_threads_in_block(); \
    _Pragma("unroll 1") for (int batch = ox_thread_in_block(); batch < count; batch += 8 * threads) { \
      T results[8]; \
      _Pragma("unroll") for (int item = 0; item < 8; item++) \
        results[item] = ((const T *)of_gang)[ox_min(batch + item * threads, count - 1)]; \
      _Pragma("unroll") for (int item = 0; item < 8; item++) { \
        const T other = results[item]; \
        value = batch + item * threads < count ? (combination) : value; \
      } \
    } \
    OX_REDUCE_BLOCK(value, other, combination); \
    return value; \
  }
#else
#define OX_TOTAL(name, T, combination) \
  T ox_total_##name##_##T(T, const void *, int) OX_SYMBOL("ox_total_" #name "_" #T);
#endif

#define OX_TOTALS(T, least, greatest) \
  OX_TOTAL(sum, T, value + other) OX_TOTAL(min, T, least(value, other)) OX_TOTAL(max, T, greatest(value, other))
OX_TOTALS(int, ox_min, ox_max)
OX_TOTALS(long, ox_min, ox_max)
OX_TOTALS(float, __builtin_fminf, __builtin_fmaxf)
OX_TOTALS(double, __builtin_fmin, __builtin_fmax)
