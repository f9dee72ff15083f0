// Pointers that kernels load from memory: an object's members, an array's rows, and addresses of a thread's own data.
// env: OXACC_REMARKS=1 OXACC_CHECK_AS_GPU=1
// remark: Loaded pointers that can only lead to global memory
// no-stderr: is not aligned
#include <cassert>
#include <cstdio>

const int BINS = 8, COUNT = 400;

struct Tally {
  double *sums;
  long bins;

  double &bin(int number) { return sums[number % bins]; }

  void add_pairs() {
#pragma acc parallel loop copyin(this[0:1]) copy(sums[0:bins])
    for (int i = 0; i < COUNT; i++)
      for (int near = 0; near < 2; near++) {
#pragma acc atomic update
        bin(i + near) += near + 1;
      }
  }
};

static void add_through_an_unaligned_object() {
  double sums[BINS] = {};
  struct alignas(16) { long padding; Tally tally; } holder = {0, {sums, BINS}};
  holder.tally.add_pairs();
  for (double sum : sums) assert(sum == 3 * COUNT / BINS);
}

static void choose_between_own_and_shared() {
  int shared[COUNT], chosen[COUNT];
  for (int i = 0; i < COUNT; i++) shared[i] = 1000 + i;
#pragma acc parallel loop copyin(shared) copyout(chosen)
  for (int i = 0; i < COUNT; i++) {
    int own[2] = {i, -i}, *places[3] = {&own[0], &shared[i], &own[1]};
    chosen[i] = *places[shared[i] % 3];
  }
  for (int i = 0; i < COUNT; i++) assert(chosen[i] == (i % 3 == 0 ? 1000 + i : i % 3 == 1 ? -i : i));
}

int main() {
  add_through_an_unaligned_object();
  choose_between_own_and_shared();
  puts("PASS");
}
