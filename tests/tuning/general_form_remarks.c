// The runtime says why a kernel's general form runs.
// devices: nvidia check
// env: OXACC_REMARKS=1 OXACC_CHECK_AS_GPU=1
// stderr: general_form_remarks.c:15: remark: the general form runs, as an array that is written may overlap another
// stderr: general_form_remarks.c:20: remark: the general form runs, as an array of records is not aligned
#include <assert.h>
#include <stdio.h>

enum { COUNT = 50 };
typedef struct { double x, y; } Point;
static _Alignas(16) struct { double before; Point points[COUNT]; } cloud;

static void add_one(const double *from, double *to) {
#pragma acc parallel loop copy(from[0:1], to[0:1])
  for (int i = 0; i < 1; i++) to[i] = from[i] + 1;
}

static void place(Point *points) {
#pragma acc parallel loop copyout(points[0:COUNT])
  for (int i = 0; i < COUNT; i++) points[i] = (Point){i, -i};
}

int main(void) {
  add_one(&cloud.before, &cloud.before);
  place(cloud.points);
  assert(cloud.before == 1 && cloud.points[7].x == 7 && cloud.points[COUNT - 1].y == 1 - COUNT);
  puts("PASS");
}
