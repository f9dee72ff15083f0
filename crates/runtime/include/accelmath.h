/* NVIDIA's header for the mathematical functions of device code, which are the usual ones here. */
#include <math.h>
