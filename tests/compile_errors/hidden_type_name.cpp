// What would quietly mean something else in a kernel is refused.
using Real = double;

void hidden(double *out) {
#pragma acc parallel loop copyout(out[0:8])
  for (int i = 0; i < 8; i++) {
    out[i] = sizeof(Real);
    using Real = int; // error: hides another `Real`
    out[i] += sizeof(Real);
  }
}
