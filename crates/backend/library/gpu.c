/* What GPU forms call on the GPU, where the `check` device has the runtime and the C library. */

#include <stdarg.h>
#include <stddef.h>

#include "abi.h"
#include "common.h"
#include "cuda.h"
#include "services.h"

/* The driver's own, as malloc and free are. */
int print_packed(const char *format, void *arguments) __asm__("vprintf");

/* On the GPU, va_start stores the address of the packed arguments. */
#define FORWARD_TO_DRIVER(format) \
  va_list list;                   \
  va_start(list, format);         \
  void *packed;                   \
  __builtin_memcpy(&packed, list, sizeof packed); \
  return print_packed(format, packed)

int printf(const char *format, ...) { FORWARD_TO_DRIVER(format); }
int __printf_chk(int level, const char *format, ...) { FORWARD_TO_DRIVER(format); }
int puts(const char *line) { return print_packed("%s\n", &line); }
int putchar(int character) {
  print_packed("%c", &character);
  return character;
}

#include "strings.h"

#define POWER(name, type)                                                    \
  type name(type base, int power) {                                          \
    type result = 1;                                                         \
    for (unsigned bits = power < 0 ? -(unsigned)power : power; bits; bits /= 2) { \
      if (bits % 2) result *= base;                                          \
      base *= base;                                                          \
    }                                                                        \
    return power < 0 ? 1 / result : result;                                  \
  }

POWER(__powidf2, double)
POWER(__powisf2, float)

int abs(int value) { return value < 0 ? -value : value; }
long labs(long value) { return value < 0 ? -value : value; }
long long llabs(long long value) { return value < 0 ? -value : value; }
