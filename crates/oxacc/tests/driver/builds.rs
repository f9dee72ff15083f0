//! Stages, libraries and other build tools.

use crate::project::{C_SUM, Project, SUMS, USES_SUMS};

fn sums() -> Project {
    Project::new(&[("sums.f90", SUMS), ("main.f90", USES_SUMS)])
}

#[test]
fn a_fortran_file_gives_one_object() {
    let project = sums();
    project.run("oxfortran -acc=check -c sums.f90 main.f90");
    assert_eq!(project.files(), ["main.f90", "main.o", "sums.f90", "sums.mod", "sums.o"]);
    assert_eq!(project.run("ar rcs libsums.a sums.o; oxfortran -acc main.o -L. -lsums; ./a.out"), "55");
}

#[test]
fn a_program_needs_no_library_of_ours() {
    let libraries = sums().run("oxfortran -acc sums.f90 main.f90; readelf -d a.out | grep NEEDED");
    assert!(
        !libraries.contains("oxacc") && !libraries.contains("cuda") && libraries.contains("gomp"),
        "{libraries}"
    );
}

#[test]
fn without_the_flag_directives_are_comments() {
    let project = sums();
    project.write("time.c", "#include <time.h>\nlong now(void) {\n#pragma acc nonsense\nreturn time(0); }");
    assert_eq!(project.run("oxfortran sums.f90 main.f90 time.c; ./a.out; ! nm a.out | grep ' ox_'"), "55");
}

#[test]
fn a_program_and_its_shared_library_have_one_present_table() {
    let library = "#include <openacc.h>\nint is_there(int *p) { return acc_is_present(p, 4); }";
    let main = "int is_there(int *);
int main(void) {
  int x = 0, before = is_there(&x);
#pragma acc enter data copyin(x)
  return before || !is_there(&x);
}";
    let project = Project::new(&[("library.c", library), ("main.c", main)]);
    project.run("oxcc -acc=check -fPIC -shared library.c -o libthere.so; oxcc -acc=check main.c -L. -lthere -R.; ./a.out");
}

#[test]
fn a_shared_library_offloads_in_a_plain_program() {
    let project = Project::new(&[
        ("sum.c", C_SUM),
        ("main.c", "int c_total(int); int main(void) { return c_total(10) != 55; }"),
    ]);
    project.run("oxcc -acc=check -fPIC -shared sum.c -o libsum.so; gcc main.c ./libsum.so; ./a.out");
}

#[test]
fn the_runtime_that_a_build_tool_once_saw_gives_way_to_the_current_one() {
    let script =
        "oxfortran -acc=check sums.f90 main.f90 gone/liboxacc_runtime.a gone/liboxacc_fortran.a; ./a.out";
    assert_eq!(sums().run(script), "55");
}

#[test]
fn languages_mix_in_one_command() {
    let main = "use sums
interface
  integer function c_total(n) bind(c)
    integer, value :: n
  end function
end interface
print '(i0)', total(10) + c_total(4)
end
";
    let project = Project::new(&[("sums.f90", SUMS), ("main.f90", main), ("sum.c", C_SUM)]);
    assert_eq!(project.run("oxfortran -acc=check -r8 sums.f90 sum.c main.f90; ./a.out"), "65");
}

#[test]
fn mpi_wrappers_drive_the_commands() {
    let fortran = "use mpi
use sums
integer error, all
call mpi_init(error)
call mpi_allreduce(total(10), all, 1, mpi_integer, mpi_sum, mpi_comm_world, error)
call mpi_finalize(error)
print '(i0)', all
end
";
    let project = Project::new(&[
        ("sums.f90", SUMS),
        ("sum.c", &format!("#include <mpi.h>\n{C_SUM}")),
        ("main.f90", fortran),
    ]);
    let script = "export OMPI_FC=oxfortran OMPI_CC=oxcc
        mpicc -acc -c sum.c
        mpif90 -acc sums.f90 main.f90 sum.o
        mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n 2 ./a.out";
    assert_eq!(project.run(script), "110\n110");
}

#[test]
fn openmp_and_openacc_share_a_program() {
    let main = "use openacc
use sums
integer :: seen = 0
!$omp parallel num_threads(3) reduction(+:seen)
seen = total(10)
!$omp end parallel
print '(i0, l2)', seen, acc_get_device_type() == acc_device_nvidia
end
";
    let project = Project::new(&[("sums.f90", SUMS), ("main.f90", main)]);
    assert_eq!(project.run("oxfortran -acc=check -mp sums.f90 main.f90 -lgomp; ./a.out"), "165 T");
}

#[test]
fn openmp_in_c_links_with_either_command() {
    let threads = "#include <omp.h>
int c_total(int);
int spread(void) {
  int seen = 0;
#pragma omp parallel num_threads(3) reduction(+:seen)
  seen = c_total(10) + omp_get_thread_num();
  return seen;
}
";
    let fortran =
        "interface\ninteger function spread() bind(c)\nend\nend interface\nprint '(i0)', spread()\nend\n";
    let c = "int spread(void);\nint main(void) { return spread() != 168; }";
    let project =
        Project::new(&[("spread.c", &format!("{threads}{C_SUM}")), ("main.f90", fortran), ("main.c", c)]);
    project.run("oxcc -acc=multicore -mp -c spread.c; oxcc -acc -mp main.c spread.o; ./a.out");
    assert_eq!(project.run("oxfortran -acc -mp main.f90 spread.o; ./a.out"), "168");
}

#[test]
fn dependency_files_name_headers_and_modules() {
    let main = "#include \"a b.h\"\nuse sums\ninclude 'c.inc'\nend\n";
    let project =
        Project::new(&[("sums.f90", SUMS), ("main.F90", main), ("a b.h", "\n"), ("in/c.inc", "\n")]);
    project.write("sum.c", format!("#include \"a b.h\"\n{C_SUM}"));
    project
        .run("oxfortran -acc -MMD -Iin -c sums.f90 main.F90; oxcc -acc -MMD -MP -MF rules -c sum.c -o it.o");
    assert_eq!(project.read("sums.d"), "sums.o sums.mod: sums.f90\n");
    assert_eq!(project.read("main.d").replace(" \\\n", ""), "main.o: main.F90 a\\ b.h in/c.inc sums.mod\n");
    assert!(project.read("rules").starts_with("it.o: sum.c a\\ b.h\n"));
    assert_eq!(project.run("oxcc -MM sum.c"), "sum.o: sum.c a\\ b.h");
}

#[test]
fn preprocessed_text_compiles_again() {
    let project =
        Project::new(&[("sums.F90", &SUMS.replace("total + i", "total + STEP")), ("main.f90", USES_SUMS)]);
    assert_eq!(
        project.run(
            "oxfortran -acc -D STEP=2*i -E sums.F90 >out.f90; oxfortran -acc=check out.f90 main.f90; ./a.out"
        ),
        "110"
    );
}

#[test]
fn preprocessed_c_keeps_the_macros_of_its_directives() {
    let text =
        C_SUM.replace("reduction(+:total)", "SUM(total)") + "int main(void) { return c_total(10) != 55; }";
    let project = Project::new(&[("sum.c", &format!("#define SUM(x) reduction(+:x)\n{text}"))]);
    project.run("oxcc -acc -E sum.c -o sum.i; oxcc -acc=check sum.i; ./a.out");
    project.run("oxcc -acc=check -x c - <sum.c -o piped; ./piped");
}

#[test]
fn python_loads_libraries_that_share_data_and_outlive_the_cache() {
    let put = "void put(int *p) {\n#pragma acc enter data copyin(p[0:1])\n}";
    let get = "int get(int *p) { int x;\n#pragma acc serial present(p[0:1]) copyout(x)\nx = *p;\nreturn x; }";
    let main = "from ctypes import *
x = c_int(7)
CDLL('./libput.so').put(byref(x))
x.value = 0
print(CDLL('./libget.so').get(byref(x)))
";
    let project = Project::new(&[("put.c", put), ("get.c", get), ("main.py", main)]);
    let script = "export XDG_DATA_HOME=$PWD/data
        oxcc -acc=check -fPIC -c put.c get.c
        oxcc -shared put.o -o libput.so; oxcc -shared get.o -o libget.so
        ldd libput.so | grep -q \"$XDG_DATA_HOME/.*liboxacc_runtime.so\"
        python3 main.py; rm -r data; oxacc runtime .; python3 main.py";
    assert_eq!(project.run(script), "7\n7");
}

#[test]
fn gdb_stops_on_the_users_lines() {
    let fortran = "real a(9)\n!$acc parallel loop\ndo i = 1, 9\na(i) = 10 * i\nend do\nprint *, a\nend\n";
    let c = format!("{C_SUM}int main(void) {{ return c_total(4); }}");
    let session = Project::new(&[("a.f90", fortran), ("sum.c", &c)]).run(
        "oxfortran -g -acc=multicore a.f90; oxcc -g -acc=multicore sum.c -o c
        gdb -batch -nx -ex 'tbreak a.f90:4' -ex 'break a.f90:6' -ex run -ex continue -ex 'print a(2)' a.out
        gdb -batch -nx -ex 'break sum.c:5' -ex run -ex 'print total' c",
    );
    for text in ["4\ta(i) = 10 * i\n", "6\tprint *, a\n$1 = 20\n", "5\t  return total;\n$1 = 10"] {
        assert!(session.contains(text), "{session}");
    }
}

#[test]
fn a_breakpoint_after_a_region_is_not_in_its_kernel() {
    let source = "int main(int n, char **words) {
  int a_sum_with_a_long_name = 0;
#pragma acc parallel loop reduction(+:a_sum_with_a_long_name)
  for (int i = 0; i < n; i++) a_sum_with_a_long_name += i;
  n++;
  return n;
}";
    let session = Project::new(&[("a.c", source), ("b.cpp", source)]).run(
        "oxcc -g -acc=multicore a.c -o a; oxcxx -g -acc=multicore b.cpp -o b
        gdb -batch -nx -ex 'break a.c:5' -ex 'break a.c:6' a
        gdb -batch -nx -ex 'break b.cpp:5' -ex 'break b.cpp:6' b",
    );
    assert!(session.matches(", line ").count() == 4 && !session.contains("locations"), "{session}");
}

#[test]
fn the_systems_hdf5_and_netcdf_modules_serve_device_code() {
    let main = "use hdf5
use netcdf
integer(hsize_t) :: sizes(2)
call h5open_f(ierror)
!$acc parallel loop
do i = 1, 2
  sizes(i) = i * nf90_double + kind(1_hsize_t)
end do
print '(3i3)', sizes, ierror + nf90_create('a.nc', nf90_clobber, id)
end
";
    let flags = "$(pkg-config --cflags --libs hdf5-serial) -lhdf5_fortran -I/usr/include -lnetcdff";
    let output =
        Project::new(&[("main.f90", main)]).run(&format!("oxfortran -acc=check main.f90 {flags}; ./a.out"));
    assert_eq!(output, "14 20  0");
}

#[test]
fn response_files_nest_and_quote() {
    let project = sums();
    project.write("outer", "-acc=multicore @inner\r\n-o 'my program'\r\n");
    project.write("inner", "sums.f90 \"main.f90\"");
    assert_eq!(project.run("oxfortran @outer; './my program'"), "55");
}

#[test]
fn kept_code_and_assembly_are_named_after_the_source() {
    let project = sums();
    project.run("oxfortran -acc=gpu -gpu=keep -c sums.f90; oxfortran -S main.f90");
    assert!(project.read("sums.gpu.c").contains("total") && project.read("sums.ptx").contains(".entry"));
    assert!(project.read("main.s").contains("__sums_MOD_total"));
}

#[test]
fn the_first_commands_may_run_side_by_side() {
    let project = Project::new(&[("a.f90", "use openacc\nend\n")]);
    let script = "export OXACC_CACHE_DIR=$PWD/cache; seq 4 | xargs -P 4 -I N oxfortran -acc a.f90 -o N; stat -c %a cache";
    assert_eq!(project.run(script), "700");
}

#[test]
fn linker_names_may_have_any_number_of_underscores() {
    for flag in ["-fno-underscoring", "-Msecond_underscore"] {
        assert_eq!(sums().run(&format!("oxfortran -acc=check {flag} sums.f90 main.f90; ./a.out")), "55");
    }
}

#[test]
fn two_builds_of_a_file_give_the_same_bytes() {
    let routine = "#pragma acc routine seq\nint twice(int n) { return 2 * n; }\n";
    let project = Project::new(&[("sums.f90", SUMS), ("sum.cpp", &format!("{routine}{C_SUM}"))]);
    project.run(
        "for file in sums.f90 sum.cpp; do
          oxfortran -acc -g -c $file -o one.o; oxfortran -acc -g -c $file -o other.o; cmp one.o other.o
        done",
    );
}

#[test]
fn files_of_one_name_keep_their_own_kernels_and_variables() {
    let file = |name: &str, value: i32| {
        format!(
            "static int own = {value};
#pragma acc declare copyin(own)
int passed(int);
#pragma acc routine(passed) seq
static int get(void) {{ return own; }}
static int run(void) {{
  int result;
#pragma acc serial copyout(result)
  result = passed(get());
  return result;
}}
int {name}(void) {{ return run(); }}\n"
        )
    };
    let main = "#pragma acc routine seq\nint passed(int n) { return n; }
int a(void), b(void);\nint main(void) { return a() != 1 || b() != 2; }";
    let project = Project::new(&[("a/x.c", &file("a", 1)), ("b/x.c", &file("b", 2)), ("main.c", main)]);
    project
        .run("for d in a b; do (cd $d; oxcc -acc=check -c x.c); done; oxcc -acc=check main.c ?/x.o; ./a.out");
}

#[test]
fn sanitizers_report_faults_in_host_code_and_none_in_ours() {
    let main = "#include <stdlib.h>
int main(int count, char **words) {
  int *cell = malloc(sizeof *cell), total = c_total(10);
  if (count == 2) total += 2147483647;
  free(cell);
  if (count == 3) *(volatile int *)cell = total;
  return total != 55;
}";
    let project = Project::new(&[("main.c", &format!("{C_SUM}{main}"))]);
    project.run(
        "oxcc -acc=gpu,check,multicore -fsanitize=address,undefined -fno-sanitize-recover=all main.c
        ACC_DEVICE_TYPE=check ./a.out; ACC_DEVICE_TYPE=multicore ./a.out",
    );
    assert!(project.fail("./a.out overflow").contains("signed integer overflow"));
    assert!(project.fail("./a.out after free").contains("heap-use-after-free"));
}

#[test]
fn the_managed_heap_leaves_other_memory_to_a_sanitizers() {
    let copier = "#include <stdlib.h>
#include <string.h>
int main(void) { free(realloc(strdup(\"text\"), 99)); return c_total(10) != 55; }";
    let cuda = "integer, device, allocatable :: d(:)\ninteger, allocatable :: h(:)
allocate(d(4), h(4))\nd = 2\nh = d\nprint '(i0)', sum(h)\ndeallocate(d, h)\nend\n";
    let project = Project::new(&[("main.c", &format!("{C_SUM}{copier}")), ("main.cuf", cuda)]);
    project.run("oxcc -acc=check -gpu=managed -fsanitize=address main.c; ./a.out");
    assert_eq!(project.run("oxfortran -acc=check -fsanitize=address main.cuf; ./a.out"), "8");
}
