static void @NAME@(int n1, int n2, int n3, int *a1, int *b1, void *a2_, void *b2_, void *a3_, void *b3_, int *flat,
                   double *r1, void *r2_, void *r3_, int *pick, int *scalars) {
  int (*a2)[n1 + 6] = a2_, (*b2)[n2 + 6] = b2_, (*a3)[n2 + 6][n1 + 6] = a3_, (*b3)[n1 + 6][n3 + 6] = b3_;
  double (*r2)[n1 + 6] = r2_, (*r3)[n2 + 6][n1 + 6] = r3_, total = scalars[3];
  int s0 = scalars[0], s1 = scalars[1], s2 = scalars[2], t0, t1, t2, t3, high = 50, low = 50, bits = 5;
  int row[n1 + 6], few[4], many[19];
@BODY@
  int results[8] = {s0, s1, s2, (long)total % 1000003, high, low, bits, 0};
  memcpy(scalars, results, sizeof results);
}
