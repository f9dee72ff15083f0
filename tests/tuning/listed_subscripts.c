// Lanes load their own entries of a list of subscripts, of any width and with any arithmetic on them.
// devices: multicore
// remark: Lists of subscripts that lanes load one by one
#include <assert.h>
#include <stdio.h>

enum { ROWS = 60, MOST = ROWS * 41 };

int main(void) {
  int first[ROWS + 1] = {0}, column[MOST];
  unsigned short shift[MOST];
  double value[MOST], x[1000], plain[ROWS], shifted[ROWS];
  for (int i = 0; i < 1000; i++) x[i] = i;
  for (int row = 0; row < ROWS; row++) first[row + 1] = first[row] + 7 * row % 42;
  for (int e = 0; e < MOST; e++) column[e] = 13 * e % 100, shift[e] = 40000 + e % 50, value[e] = e % 5;
#pragma acc parallel loop
  for (int row = 0; row < ROWS; row++) {
    double one = 0, other = 0;
#pragma acc loop vector reduction(+:one)
    for (int e = first[row]; e < first[row + 1]; e++) one += value[e] * x[column[e]];
#pragma acc loop vector reduction(+:other)
    for (int e = first[row]; e < first[row + 1]; e++) other += x[3 * column[e] + shift[e] - 39900 - row];
    plain[row] = one, shifted[row] = other;
  }
  for (int row = 0; row < ROWS; row++) {
    for (int e = first[row]; e < first[row + 1]; e++) {
      plain[row] -= value[e] * column[e];
      shifted[row] -= 3 * column[e] + shift[e] - 39900 - row;
    }
    assert(plain[row] == 0 && shifted[row] == 0);
  }
  puts("PASS");
}
