// Sums and extremes of plain numbers end in functions of their own: each type, in one block and in many.
#include <stdio.h>
#include <stdlib.h>

#define CHECK(T, n) do { \
  T sum = 3, least = 100, greatest = -100; \
  _Pragma("acc parallel loop reduction(+ : sum) reduction(min : least) reduction(max : greatest)") \
  for (int i = 0; i < n; i++) { \
    sum += i % 2; \
    least = least < (T)(i == n / 2 ? 5 : 9) ? least : (T)(i == n / 2 ? 5 : 9); \
    greatest = greatest > (T)(i == n - 1 ? -2 : -7) ? greatest : (T)(i == n - 1 ? -2 : -7); \
  } \
  if (sum != 3 + n / 2 || least != 5 || greatest != -2) printf("%s, %d terms\n", #T, n), exit(1); \
} while (0)

int main() {
  const int sizes[] = {1, 33, 70001};
  for (int n : sizes) {
    CHECK(int, n);
    CHECK(long long, n);
    CHECK(float, n);
    CHECK(volatile double, n);
  }
  puts("PASS");
}
