/* What CPU forms call. */

int acc_on_device(int type) {
  enum { HOST = 2 };
  return type == HOST;
}

/* Whether this processor has all that the instruction sets in cpu.rs name. */
_Bool ox_has_avx2(void) {
  return __builtin_cpu_supports("avx2") & __builtin_cpu_supports("fma") & __builtin_cpu_supports("bmi") &
         __builtin_cpu_supports("bmi2");
}

/* The processors from before VBMI2 lower their clocks a long way for 512-bit arithmetic. */
_Bool ox_has_avx512(void) {
  return ox_has_avx2() & __builtin_cpu_supports("avx512f") & __builtin_cpu_supports("avx512vl") &
         __builtin_cpu_supports("avx512dq") & __builtin_cpu_supports("avx512bw") &
         __builtin_cpu_supports("avx512vbmi") & __builtin_cpu_supports("avx512vbmi2");
}
