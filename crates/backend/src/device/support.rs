//! Which functions without a body a device has, and which it surely lacks.

use oxacc_abi::{ALLOCATES, MAY_STOP, PRINTS, SYNCHRONIZES};

use crate::gpu::totals;

/// What the GPU's driver supplies.
pub const DRIVER_FUNCTIONS: [&str; 2] = ["malloc", "free"];

/// The families of intrinsics, after `llvm.`, that NVPTX handles by itself.
const NATIVE_INTRINSICS: &str = "abs arithmetic assume bitreverse bswap canonicalize ceil copysign ctlz ctpop \
    cttz dbg debugtrap donothing expect experimental.noalias fabs floor fma fmuladd fptosi fptoui fshl fshr \
    invariant is launder lifetime maximum maximumnum maxnum memcpy memmove memset minimum minimumnum minnum \
    nearbyint objectsize prefetch ptr ptrmask rint round roundeven sadd scmp sideeffect smax smin smul sqrt \
    ssub strip trap trunc uadd ubsantrap ucmp umax umin umul usub var vector";

/// Common parts of the C library, so that calls of them are refused before the link.
const HOST_FUNCTIONS: &str = "__ctype_b_loc __errno_location __fprintf_chk aligned_alloc atof atoi atol clock \
    clock_gettime drand48 fclose fflush fgets fopen fprintf fputc fputs fread fwrite getenv gettimeofday longjmp \
    perror posix_memalign putc qsort rand rand_r realloc snprintf sprintf srand srand48 strtod strtol usleep vprintf";

/// The C++, Fortran, OpenMP and MPI libraries.
const HOST_PREFIXES: &str =
    "_ZSt _ZNSt _ZNKSt _ZNSo _ZNSi __cxa_ __dynamic_cast __atomic_ __isoc __kmpc_ _gfortran_ MPI_";

/// The bits of `GpuCode::traits` that a call of `function` sets.
pub fn traits(function: &str) -> u32 {
    match function {
        "ox_sync_block" | "ox_sync_warp" | "ox_shuffle_word" => SYNCHRONIZES,
        "ox_sync_block_count" | "ox_ballot" | "ox_active_lanes" | "ox_yield" => SYNCHRONIZES,
        "printf" | "__printf_chk" | "puts" | "putchar" => PRINTS,
        "ox_stop" => MAY_STOP,
        "ox_allocate" | "ox_release" | "malloc" | "calloc" => ALLOCATES | MAY_STOP,
        _ if totals::has(function) => SYNCHRONIZES,
        _ => 0,
    }
}

pub fn is_native_intrinsic(name: &str) -> bool {
    let Some(name) = name.strip_prefix("llvm.") else { return false };
    let is_in =
        |family| name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    NATIVE_INTRINSICS.split(' ').any(is_in)
}

pub fn is_host_only(function: &str) -> bool {
    HOST_FUNCTIONS.split(' ').any(|name| name == function)
        || HOST_PREFIXES.split(' ').any(|prefix| function.starts_with(prefix))
}
