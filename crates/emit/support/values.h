
/* ---- Values of any type ---- */

/* A function that fills in the runtime's tables. Optimising it would take longer than its kernels do, for no gain. */
#define OX_SITE __attribute__((optnone, noinline))

/* Carries a value that is not a plain number into a kernel. The padding keeps the host's calling
   convention from splitting it into registers. */
#ifdef __cplusplus
template <unsigned long size> struct OxBox { __attribute__((aligned(16))) char bytes[size + 17]; };
#define OX_BOX(T) OxBox<sizeof(T)>
#else
#define OX_BOX(T) struct { __attribute__((aligned(16))) char bytes[sizeof(T) + 17]; }
#endif

/* Host code reads a variable as the region sees it: from its device copy, if it has one. */
#define OX_FETCH(T, place) ({ \
  __attribute__((aligned(16))) char ox_bytes[sizeof(T)]; \
  *(T *)ox_read(&ox_directive, (const void *)&(place), ox_bytes, sizeof(T)); })

/* The same before the construct has begun, for what lies behind a pointer that device code may aim. */
#define OX_PEEK(T, place) ({ \
  __attribute__((aligned(16))) char ox_bytes[sizeof(T)]; \
  *(T *)ox_peek(&ox_site, (const void *)&(place), ox_bytes, sizeof(T), ox_on_host); })

#define OX_STORE(T, place, ...) ({ \
  T ox_value = (__VA_ARGS__); \
  ox_write(&ox_directive, (void *)&(place), &ox_value, sizeof(T)); })

/* Where the host has what lies at a device address of `data`. The ends of memory stand for "unknown". */
OX_INLINE unsigned long ox_host_address(const OxData *data, unsigned long device) {
  return device == 0 || device == ~0UL ? device : device - (unsigned long)data->device + (unsigned long)data->base;
}

/* A pointer as a region sees it. A region that may run on the host has an `ox_on_host` of its own. */
enum { ox_on_host = 0 };
#define OX_FOLLOWED(is_named, ...) \
  ((__typeof__(__VA_ARGS__))ox_followed(&ox_site, (const void *)&(__VA_ARGS__), is_named, ox_on_host))

#ifdef __cplusplus
/* The same where a template's arguments give the type. */
template <bool is_pointer> struct OxFollower {
  template <class T> static T &follow(const OxSite *, T &object, int, int) { return object; }
};
template <> struct OxFollower<true> {
  template <class T> static T follow(const OxSite *site, T &pointer, int is_named, int is_on_host) {
    return (T)ox_followed(site, (const void *)&pointer, is_named, is_on_host);
  }
};
#define OX_FOLLOWED_IF_POINTER(is_named, ...) \
  (OxFollower<__is_pointer(__typeof__(__VA_ARGS__))>::follow(&ox_site, (__VA_ARGS__), is_named, ox_on_host))
#endif

/* Whether two sections of one variable were found in the same device memory. */
OX_INLINE int ox_is_same_place(const OxData *one, const OxData *other) {
  return one->device == other->device && one->device_start == other->device_start && one->device_end == other->device_end;
}

/* Where a `min` or `max` reduction starts. */
#define OX_IS_REAL(T) ((T)0.5 != (T)0)
#define OX_LARGEST(T) \
  (OX_IS_REAL(T) ? (T)__builtin_inf() : (T)-1 > (T)0 ? (T)-1 : (T)(~0UL >> ((65 - 8 * sizeof(T)) & 63)))
#define OX_SMALLEST(T) (OX_IS_REAL(T) ? (T)-__builtin_inf() : (T)-1 > (T)0 ? (T)0 : (T)(-OX_LARGEST(T) - 1))

#define OX_LESSER(a, b) ({ __typeof__(a) ox_a = (a), ox_b = (b); ox_b < ox_a ? ox_b : ox_a; })
#define OX_GREATER(a, b) ({ __typeof__(a) ox_a = (a), ox_b = (b); ox_a < ox_b ? ox_b : ox_a; })

/* Fortran's `do`. It tests before it steps, so `last` may be `huge`. Nothing reads the index after that step. */
#define OX_DO(index, first, last) for (int ox_more = (index = (first)) <= (last); ox_more; ox_more = index++ != (last))
#define OX_DO_DOWN(index, first, last) for (int ox_more = (index = (first)) >= (last); ox_more; ox_more = index-- != (last))

/* Whether a kernel's fast form can hold a bound or a stride in an `int`, and add two of them. */
OX_INLINE int ox_is_small(long value) { return -(1L << 30) < value && value < 1L << 30; }

/* Sets `*address` to the last argument, which may read `old`, atomically. Leaves the earlier value in `old`. */
#define OX_ATOMIC_UPDATE(address, old, ...) do { \
  __atomic_load(address, &old, 0); \
  __typeof__(old) ox_new; \
  do ox_new = (__VA_ARGS__); while (!__atomic_compare_exchange(address, &old, &ox_new, 1, 0, 0)); \
} while (0)

/* Memory that is given back when its variable goes out of scope. */
OX_INLINE void ox_end_allocation(void **memory) { ox_release(*memory); }
#define OX_ALLOCATION OX_ENDED_BY(ox_end_allocation)

/* The same for a private copy in a function that the host may call too. */
OX_INLINE void ox_free_copy(void **memory) { __builtin_free(*memory); }

#ifdef __cplusplus
/* Where a sum of any type starts. A class that cannot be made from 0 is zero in each member. */
template <class T> auto ox_zero(int) -> decltype(T(0)) { return T(0); }
template <class T> T ox_zero(...) {
  alignas(T) char bytes[sizeof(T)] = {};
  return *(T *)bytes;
}
#define OX_ZERO(...) ox_zero<__VA_ARGS__>(0)
/* Some value of an expression's type. The expression is not evaluated. */
#define OX_UNSET(...) ox_zero<__decay(decltype((__VA_ARGS__)))>("")
#else
#define OX_ZERO(...) ((__VA_ARGS__)0)
#define OX_UNSET(...) ((__typeof_unqual__((__VA_ARGS__))){0})
#endif

/* ---- CPU forms ---- */

/* The first of `count` iterations that belongs to gang `index` of `gangs`. Long shares are of whole batches. */
OX_INLINE long ox_share(long count, long slab, int batch, long index, long gangs) {
  long first = count / gangs * index + ox_min(index, count % gangs);
  /* Whole slabs, if they are nearly as fair, give a core the same data in nests whose bounds differ a little. */
  if (slab > 1 && (gangs - count / slab % gangs) % gangs * 16 <= count / slab) return (first + slab - 1) / slab * slab;
  return index < gangs && count / gangs >= 4 * batch ? first - first % batch : first;
}

/* For how many of an array's elements a gang gathers additions. It takes them all if that saves more than it costs to clear and search them. */
OX_INLINE int ox_tally_slots(int elements, int least, long additions, long gangs) {
  long all = elements * gangs;
  return elements > least && 2L * elements <= additions && all <= 8 * additions && all <= 16 << 20 ? elements : least;
}

/* Hides a value from LLVM. If it sees an offset at a loop's start, it gives `i - 1` a counter of its own, which it cannot widen. */
#define OX_OPAQUE(...) ({ __typeof__(__VA_ARGS__) ox_first = (__VA_ARGS__); __asm__("" : "+r"(ox_first)); ox_first; })

OX_INLINE long ox_gang_total(const OxGang *gang) { return gang->count[0] * gang->count[1] * gang->count[2]; }

OX_INLINE long ox_gang_number(const OxGang *gang) {
  return gang->index[0] + gang->count[0] * (gang->index[1] + gang->count[1] * gang->index[2]);
}

/* Counts the caller as finished. True for the last of `total`, which then sees what the others wrote. */
OX_INLINE int ox_finishes_last(unsigned *counter, long total) {
  __atomic_thread_fence(4);
  if (__atomic_fetch_add(counter, 1, 0) != (unsigned)total - 1) return 0;
  __atomic_thread_fence(4);
  *counter = 0;
  return 1;
}

/* ---- CUDA Fortran's host code ---- */

/* Lets the program ask about a kernel by the procedure that launches it. A private one has no symbol. */
#define OX_REGISTER_KERNEL(name, symbol) \
  __attribute__((weak)) void ox_procedure_of_##name(void) __asm__(symbol); \
  __attribute__((constructor)) static void ox_register_##name(void) { \
    OxLaunch forms = {0}; \
    ox_forms_of_##name(&forms); \
    ox_cuda_register(ox_procedure_of_##name, &ox_kernel_##name, forms.gpu.fast); \
  }

#define OX_RUN_AT_START(procedure) \
  void procedure(void); \
  __attribute__((constructor)) static void procedure##_at_start(void) { procedure(); }
