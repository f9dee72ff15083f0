// A branch that constants rule out needs none of its data, unless a jump leads into it.
#include <assert.h>
#include <stdio.h>

#define DEBUG 0
static const int verbosity = 1;

int main(void) {
  int a[50], trace[50];
#pragma acc parallel loop default(present) copyout(a)
  for (int i = 0; i < 50; i++) {
    a[i] = i;
    if (verbosity > 2 && i == 3) fprintf(stderr, "%d\n", trace[i]);
    if (!DEBUG) a[i]++; else trace[i] = 0;
    if (i > 39) goto clear;
    if (DEBUG) {
    clear:
      a[i] = 0;
    }
  }
  assert(a[39] == 40 && a[40] == 0);
  puts("PASS");
}
