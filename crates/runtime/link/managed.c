/* Linked into programs built with -gpu=managed, with --wrap for each name in managed.wraps, and
   into CUDA Fortran programs, whose device arrays gfortran frees.

   Only the program's own objects allocate from the managed heap. Any library may be handed such memory and
   free or grow it, so `free` and `realloc` are replaced for the whole process. */

typedef __SIZE_TYPE__ size_t;

void *ox_managed_allocate(size_t bytes, _Bool *is_refused);
size_t ox_managed_size(void *memory);
_Bool ox_managed_release(void *memory);
void ox_cuda_note_free(void);

void *dlsym(void *scope, const char *name);
void abort(void);

/* All other memory belongs to the heap that the process would have without this file. That may be a sanitizer's. */
__attribute__((weak)) void *__real_memalign(size_t alignment, size_t bytes);
__attribute__((weak)) void *__interceptor_realloc(void *memory, size_t bytes);
__attribute__((weak)) void __interceptor_free(void *memory);
#define USUAL(name) (__interceptor_##name ?: (__typeof__(name) *)dlsym((void *)-1 /* RTLD_NEXT */, #name))

enum { USUAL_ALIGNMENT = 16, OUT_OF_MEMORY = 12 };

void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
  size_t slack = alignment > USUAL_ALIGNMENT ? alignment : 0;
  _Bool is_refused = bytes + slack < bytes;
  char *memory = is_refused ? 0 : ox_managed_allocate(bytes + slack, &is_refused);
  if (!memory) return is_refused ? 0 : __real_memalign(alignment, bytes);
  return slack ? memory + (-(size_t)memory & (alignment - 1)) : memory;
}

void *__wrap_malloc(size_t bytes) { return __wrap_aligned_alloc(USUAL_ALIGNMENT, bytes); }

void *__wrap_memalign(size_t alignment, size_t bytes) { return __wrap_aligned_alloc(alignment, bytes); }

int __wrap_posix_memalign(void **memory, size_t alignment, size_t bytes) {
  *memory = __wrap_aligned_alloc(alignment, bytes);
  return *memory ? 0 : OUT_OF_MEMORY;
}

void *__wrap_calloc(size_t count, size_t size) {
  size_t bytes;
  void *memory = __builtin_mul_overflow(count, size, &bytes) ? 0 : __wrap_malloc(bytes);
  return memory ? __builtin_memset(memory, 0, bytes) : 0;
}

__attribute__((constructor(101))) static void announce(void) { ox_cuda_note_free(); }

static void keep(void *memory) {}

/* A library that is loaded late must still reach its own. */
__attribute__((visibility("protected"))) void free(void *memory) {
  static void (*usual)(void *);
  if (!usual) {
    usual = keep; /* `dlsym` may call `free`. */
    usual = USUAL(free);
  }
  if (!ox_managed_release(memory)) usual(memory);
}

__attribute__((visibility("protected"))) void *realloc(void *memory, size_t bytes) {
  static void *(*usual)(void *, size_t);
  if (!usual) usual = USUAL(realloc);
  size_t held = ox_managed_size(memory);
  if (!held) return usual(memory, bytes);
  if (bytes <= held) return memory;
  void *moved = __wrap_malloc(bytes);
  if (moved) {
    __builtin_memcpy(moved, memory, held);
    ox_managed_release(memory);
  }
  return moved;
}

/* The program's own `realloc(0, n)` starts a managed block. */
void *__wrap_realloc(void *memory, size_t bytes) { return memory ? realloc(memory, bytes) : __wrap_malloc(bytes); }

/* C++'s `new` and `new[]`: plain, aligned and nothrow. The library's `delete` calls `free`. */
void *__wrap__ZnwmSt11align_val_t(size_t bytes, size_t alignment) {
  void *memory = __wrap_aligned_alloc(alignment, bytes);
  if (memory) return memory;
  extern void _ZSt17__throw_bad_allocv(void) __attribute__((weak));
  if (_ZSt17__throw_bad_allocv) _ZSt17__throw_bad_allocv();
  abort();
}

void *__wrap__ZnamSt11align_val_t(size_t bytes, size_t alignment) {
  return __wrap__ZnwmSt11align_val_t(bytes, alignment);
}
void *__wrap__Znwm(size_t bytes) { return __wrap__ZnwmSt11align_val_t(bytes, USUAL_ALIGNMENT); }
void *__wrap__Znam(size_t bytes) { return __wrap__Znwm(bytes); }
void *__wrap__ZnwmRKSt9nothrow_t(size_t bytes) { return __wrap_malloc(bytes); }
void *__wrap__ZnamRKSt9nothrow_t(size_t bytes) { return __wrap_malloc(bytes); }
