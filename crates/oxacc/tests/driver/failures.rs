//! What a command says and leaves behind when it fails.

use crate::project::{Project, SUMS, USES_SUMS};

#[test]
fn a_failed_compilation_leaves_earlier_outputs_alone() {
    for fault in ["total + ", "total + 'i'"] {
        let project = Project::new(&[
            ("sums.f90", &SUMS.replace("total + i", fault)),
            ("sums.o", "old"),
            ("sums.mod", "old"),
        ]);
        let messages = project.fail("oxfortran -acc -c sums.f90");
        assert!(messages.contains("sums.f90:7") && !messages.contains("oxacc_"), "{messages}");
        assert_eq!(project.files(), ["sums.f90", "sums.mod", "sums.o"]);
        assert_eq!(project.read("sums.o") + &project.read("sums.mod"), "oldold");
    }
}

#[test]
fn an_error_in_host_code_is_gfortrans_own() {
    let project = Project::new(&[("sums.f90", &SUMS.replace("total = 0", "total = 'zero' + 1"))]);
    let messages = project.fail("oxfortran -acc -c sums.f90");
    assert!(
        messages.starts_with("sums.f90:4:") && messages.contains("4 |     total = 'zero' + 1"),
        "{messages}"
    );
}

#[test]
fn an_error_in_a_directive_brings_no_complaint_of_nvidias_dialect() {
    let project = Project::new(&[("a.f90", "x = max(x, 0)\n!$acc update\nend\n")]);
    let messages = project.fail("oxfortran -acc -c a.f90");
    assert!(messages.starts_with("error: `update` needs a clause"), "{messages}");
}

#[test]
fn a_missing_module_is_named() {
    let project =
        Project::new(&[("a.f90", "use absent\n!$acc kernels\nfield = 0\n!$acc end kernels\nend\n")]);
    assert!(project.fail("oxfortran -acc -c a.f90").contains("absent.mod"));
}

#[test]
fn a_failed_link_leaves_no_program() {
    let project = Project::new(&[("a.f90", "call absent\nend\n")]);
    assert!(project.fail("oxfortran -acc a.f90").contains("absent_"));
    assert_eq!(project.files(), ["a.f90"]);
}

#[test]
fn a_bad_command_line_says_what_is_wrong() {
    let project = Project::new(&[("sums.f90", SUMS), ("b.f90", "end\n"), ("loop", "@loop")]);
    for (arguments, message) in [
        ("", "no source files"),
        ("-Mwarp sums.f90", "unknown flag `-Mwarp`"),
        ("absent.f90", "cannot read absent.f90"),
        ("-c sums.f90 -o ./sums.f90", "would overwrite"),
        ("-c sums.f90 b.f90 -o b.o", "names one file"),
        ("-c sums.f90 -o absent/sums.o", "cannot write absent/sums.o"),
        ("-c sums.f90 -acc -fdefault-real-8", "use `-r8`"),
        ("@loop", "names itself"),
    ] {
        let messages = project.fail(&format!("oxfortran {arguments}"));
        assert!(messages.contains(message), "{messages}");
    }
    assert!(project.fail("OXACC_GFORTRAN=absent oxfortran b.f90").contains("apt-get install gfortran"));
}

#[test]
fn an_interrupt_leaves_nothing_behind() {
    let project =
        Project::new(&[("a.c", "int main(void) {}"), ("clang", "#!/bin/sh\nkill $PPID; sleep 1\n")]);
    assert_eq!(project.run("chmod +x clang; OXACC_CLANG=./clang oxcc -c a.c || echo $?"), "143");
    project.run("! (ulimit -f 1; oxcc -acc a.c)");
    assert_eq!(project.files(), ["a.c", "clang"]);
}

#[test]
fn a_damaged_module_or_object_must_be_rebuilt() {
    let project = Project::new(&[("sums.f90", SUMS), ("main.f90", USES_SUMS)]);
    project.run("oxfortran -acc=multicore -c sums.f90 main.f90");
    let mut stale = std::fs::read(project.path("sums.o")).unwrap();
    let version = stale.windows(8).position(|bytes| bytes == b"OXACCDEV").unwrap() + 8;
    stale[version] ^= 1;
    project.write("stale.o", stale);
    for script in [
        "oxfortran -acc main.o stale.o",
        "head -c 300 sums.o >cut.o; oxfortran -acc main.o cut.o",
        "truncate -s 150 sums.mod; oxfortran -c main.f90",
        "echo 'V34 :0x24 sums' >sums.mod; oxfortran -acc -c main.f90",
    ] {
        let messages = project.fail(script);
        assert!(messages.contains("help: rebuild"), "{messages}");
    }
}

#[test]
fn a_program_says_what_is_wrong_with_the_driver() {
    let old = "int cuInit(void) { return 0; }
int cuDeviceGetCount(int *count) { return *count = COUNT, 0; }
int cuDriverGetVersion(int *version) { return *version = 11040, 0; }";
    let project = Project::new(&[("old.c", old), ("a.f90", &format!("{SUMS}{USES_SUMS}"))]);
    project.run("oxfortran -acc=gpu a.f90");
    for (count, cause) in [(0, "finds no device"), (1, "for CUDA 11.4, is too old")] {
        project.run(&format!("gcc -DCOUNT={count} -shared -fPIC old.c -o libcuda.so"));
        let messages = project.fail("LD_LIBRARY_PATH=$PWD ./a.out");
        assert!(messages.contains(cause), "{messages}");
    }
}
