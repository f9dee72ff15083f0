//! Kernel launches. Compiled code says what there is to do, and the runtime chooses the launch shape.

use std::ffi::{c_char, c_void};

use crate::Site;

shared_with_c! {
    constants {
        /// The kernel receives the `bytes` at `address`.
        VALUE: u32 = 0;
        /// `address` is a [`crate::Data`], and the kernel receives its `device`. The fast GPU form needs that to be a
        /// multiple of `bytes`, unless that is 0.
        READ: u32 = 1;
        WRITE: u32 = 2;
        /// The kernel receives a place to read and write the host variable at `address`: its device copy, or
        /// else one that is copied back before `ox_launch` returns.
        RESULT: u32 = 3;
        /// The kernel receives a read-only copy of the `bytes` at `address`.
        UPLOAD: u32 = 4;
        /// The kernel receives memory, aligned to 256, that holds `bytes` for each lane in the launch.
        LANE_SCRATCH: u32 = 5;
        WORKER_SCRATCH: u32 = 6;
        GANG_SCRATCH: u32 = 7;
        /// The kernel receives an `unsigned` that is zero, and leaves it so. No concurrent kernel shares it.
        COUNTER: u32 = 8;
        /// As [`RESULT`], for a variable that many threads use or that atomics update, so it is in device memory.
        BUSY_RESULT: u32 = 9;
        /// The kernel receives an `int` that says whether to take its blocks last to first. A kernel that starts
        /// where the one before it ended finds that data still in the cache.
        DIRECTION: u32 = 10;
        /// The kernel receives an `int` that says whether its blocks are to gather their atomic additions to a
        /// variable. They have room for `bytes` of it. `address` is its [`crate::Data`], or null for a scalar.
        /// A CPU form receives the number of its elements instead, or 0 if that is unknown.
        TALLY: u32 = 11;
        /// The kernel receives an `int`: how many low bits of `blockIdx.x` belong to its outermost axis, which can
        /// then have more blocks than CUDA allows along y or z.
        FOLD: u32 = 12;
        /// The kernel receives an `int` that says whether each thread of the fast form is to run one iteration in
        /// place of its items, as there would otherwise be too few threads.
        SINGLY: u32 = 13;

        /// One thread.
        SERIAL: u32 = 0;
        /// Along each axis, a block covers `blockDim * items` iterations. A block has any shape, but here
        /// and for gangs it is whole warps if the kernel synchronises.
        NEST: u32 = 1;
        /// A block is a gang of `blockDim.y` workers with `blockDim.x` lanes each. With several workers,
        /// the lanes are a power of two up to 32.
        GANGS: u32 = 2;
    }

    /// What is fixed about a kernel. It lives as long as the program.
    struct Kernel {
        name: *const c_char,
        site: Site,
        model: u32,
        /// Iterations that a thread of the fast GPU form runs along each axis. The general form runs one.
        items: [u32; 3],
        /// Whether the fast GPU form loops until all iterations are done, so that a grid of any size serves.
        /// The general form always does.
        strides: u32,
        /// How many times its blocks may fill the device, if each has work of its own, such as a partial result.
        /// Otherwise 0.
        most_waves: u32,
        /// A rough count of the operations in one iteration.
        cost: u32,
        /// Whether it follows pointers or calls routines, and so may write data that is not an argument.
        writes_indirectly: u32,
        /// Whether it may write anything but numbers. Only then can [`crate::AIMS`] matter.
        writes_pointers: u32,
        /// Whether each [`RESULT`] is one number that is stored once, so that a changed value is the final one.
        stores_results_once: u32,
        /// Null, or the name of each argument. Only reports use them.
        argument_names: *const *const c_char,
        /// Null, or a letter for each argument's elements: `r`eal, `c`omplex, `i`nteger or `o`ther.
        /// It is a capital if the kernel may use what it has written there, perhaps without reading it back.
        argument_classes: *const c_char,
    }

    struct Argument {
        kind: u32,
        address: *const c_void,
        bytes: i64,
    }

    /// The forms of a kernel for one kind of device. They take the same arguments, and any may be null.
    struct Forms {
        /// Needs `fast_allowed`, and that no `WRITE` argument overlaps another `READ`, `WRITE` or `RESULT` one.
        /// On the GPU it also needs that each `READ` and `WRITE` reaches less than 2^31 elements from its `device`,
        /// and that each axis, with the grid's span along it added, has fewer than 2^31 iterations.
        fast: *const c_void,
        /// Null if the fast form always serves.
        general: *const c_void,
    }

    /// One loop of a nest. Only reports use it.
    struct Index {
        name: *const c_char,
        first: i64,
        step: i64,
        count: i64,
    }

    struct Launch {
        kernel: *const Kernel,
        /// Each is a [`crate::GpuCode`].
        gpu: Forms,
        /// Each is a [`crate::CpuEntry`]. The runtime calls it once for each gang; a nest's gangs are all along x.
        cpu: Forms,
        /// Whether the strides that the fast forms assume to be 1 are so.
        fast_allowed: u32,
        arguments: *const Argument,
        argument_count: usize,
        /// For a nest, the iterations along each axis. It is launched even if there are none, when it has
        /// a `RESULT` or a `COUNTER`. For gangs, the iterations that each gang dimension shares out, or
        /// [`crate::UNKNOWN`].
        iterations: [i64; 3],
        /// For gangs: whether each dimension's iterations are shared out to gangs (0), workers (1) or lanes (2).
        depth: [u32; 3],
        /// The user's number of gangs in each dimension, or 0. For a nest, the first is a limit on all blocks.
        gangs: [i64; 3],
        /// The user's block size along each axis, or 0. It is lowered where the device or the model needs that.
        block: [i64; 3],
        /// The user's number of threads in a block of a nest, or 0.
        threads: i64,
        /// For gangs: the most iterations that a vector loop is likely to have, or 0 if the host cannot tell.
        row_length: i64,
        /// A nest's loops, from axis x on. The third and later ones share axis z.
        indices: *const Index,
        index_count: usize,
    }

    /// Which gang a CPU form is to run.
    struct Gang {
        index: [i64; 3],
        count: [i64; 3],
        /// 1 if the data is too large for the caches, so that asking for it early pays. Otherwise 0.
        prefetches: u32,
        /// 1 if the output, too, would leave the caches before it was read. Otherwise 0.
        streams: u32,
    }
}
