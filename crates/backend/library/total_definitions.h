/* Defines the functions that end reductions, which emitted code only declares. */

#include "abi.h"

#include "../../emit/support/primitives.h"
#include "../../emit/support/clang.h"
#include "../../emit/support/values.h"
#include "../../emit/support/threads.h"

#define OX_TOTAL_LINKAGE
#include "../../emit/support/totals.h"
