/* Compiled to PTX. See src/gpu/totals.rs. */

#include "totals.h"

#include "coordinates.h"
