/* Compiled to PTX. See src/gpu/totals.rs. */

#include "total_definitions.h"

#include "common.h"
