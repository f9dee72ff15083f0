//! A few seeded random programs, in the plain and the tuned GPU kernels and on the cores.

use oxacc_random_regions::{Dialect, program};

use crate::project::Project;

/// What each pass says of itself.
const PASSES: &[&str] = &[
    "fusing lines",
    "Region fused",
    "4 iterations a thread",
    "8 iterations a thread",
    "On a GPU the next version runs",
    "since its inner loops may be short",
    "Wide accesses",
    "Tiles at the edges repeat",
    "Staging",
    "trips at a time",
    "Loop written out",
    "128 registers",
    "entries of the list at a time",
    "dealt out across the block",
    "gathered in each block's shared memory",
    "gangs take chunks in turn",
];

/// And the passes of the CPU's forms.
const CPU_PASSES: &[&str] = &[
    "iterations go through the inner loops together",
    "are made ahead of it",
    "need no clamping or wrapping",
    "Each core gathers its atomic additions",
    "end in one masked trip",
    "Conditional loads that all lanes share",
    "become two masked loads",
    "whole slabs",
    "Loops left scalar",
    "Two planes are taken together",
    "addresses are worked out ahead",
    "Stores that bypass the caches",
];

#[test]
fn regions_keep_their_serial_meaning_through_every_pass() {
    let fortran = std::thread::spawn(|| check("oxfortran", Dialect::Fortran, 0..40));
    let remarks = check("oxcc", Dialect::C, 40..80) + &fortran.join().unwrap();
    assert_eq!(Vec::from_iter(PASSES.iter().filter(|pass| !remarks.contains(**pass))), [&""; 0]);
}

/// The default flags may give a processor only the AVX-512 code to run.
#[test]
fn regions_keep_their_serial_meaning_in_avx2_lanes() {
    let project = Project::new(&[("random.f90", &program(Dialect::Fortran, 103..114))]);
    let remarks = project.run("oxfortran -acc=multicore -tp=haswell -Minfo=accel random.f90 -o random 2>&1");
    assert_eq!(project.run("./random"), "PASS");
    assert_eq!(Vec::from_iter(CPU_PASSES.iter().filter(|pass| !remarks.contains(**pass))), [&""; 0]);
}

#[test]
fn regions_keep_their_serial_meaning_through_lists_and_pointers() {
    let [lists, pointers] = [16..17, 36..37].map(|seeds| program(Dialect::C, seeds));
    let project = Project::new(&[("lists.c", &lists), ("pointers.c", &pointers)]);
    assert!(project.run("oxcc -acc=multicore -Minfo=accel lists.c 2>&1").contains("Lists of subscripts"));
    assert_eq!(project.run("./a.out"), "PASS");
    assert!(project.run("oxcc -acc=gpu,check -Minfo=accel pointers.c 2>&1").contains("Loaded pointers"));
    assert_eq!(project.run("ACC_DEVICE_TYPE=check ./a.out"), "PASS");
}

/// Returns the compiler's remarks.
fn check(compiler: &str, dialect: Dialect, seeds: std::ops::Range<u64>) -> String {
    let file = format!("random.{}", dialect.extension());
    let project = Project::new(&[(&file, &program(dialect, seeds))]);
    let remarks = project.run(&format!("{compiler} -acc=check,multicore -Minfo=accel {file} -o random 2>&1"));
    for device in ["check", "check OXACC_CHECK_AS_GPU=1", "multicore"] {
        assert_eq!(project.run(&format!("ACC_DEVICE_TYPE={device} ./random >&2 && echo same")), "same");
    }
    remarks
}
