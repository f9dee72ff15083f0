/* PGI's name for openacc.h. */
#include <openacc.h>
