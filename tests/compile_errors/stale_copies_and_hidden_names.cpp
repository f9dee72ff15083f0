// What would quietly mean something else in a kernel is refused.
using Real = double;

void copied(double *out) {
#pragma acc parallel loop copyout(out[0:8])
  for (int i = 0; i < 8; i++) {
    double pair[2] = {1, 2};
    auto before = [=](int k) { return pair[k]; };
    pair[0] = 9; // error: once a lambda has copied it
    out[i] = before(0);
  }
}

void hidden(double *out) {
#pragma acc parallel loop copyout(out[0:8])
  for (int i = 0; i < 8; i++) {
    out[i] = sizeof(Real);
    using Real = int; // error: hides another `Real`
    out[i] += sizeof(Real);
  }
}
