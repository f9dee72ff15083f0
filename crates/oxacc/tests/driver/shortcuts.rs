//! Work that a command skips to be quick must not be work that it needs.

use crate::project::{C_SUM, Project};

#[test]
fn directives_are_found_in_system_headers_and_macros() {
    let by_macro = C_SUM.replace("#pragma acc parallel loop reduction(+:total)", "OFFLOAD");
    let project = Project::new(&[
        ("system/sum.h", C_SUM),
        ("included.c", "#include <sum.h>\n"),
        ("by_macro.c", &by_macro),
        ("plain.c", "int plain;\n"),
    ]);
    for arguments in ["-isystem system included.c", "-D'OFFLOAD=_Pragma(\"acc parallel loop\")' by_macro.c"] {
        let remarks = project.run(&format!("oxcc -acc=multicore -Minfo=accel -w -c {arguments} 2>&1"));
        assert!(remarks.contains("Generating Multicore code"), "{arguments}: {remarks}");
    }
    project.run("oxcc -acc -MD -MP -c plain.c");
    assert_eq!(
        project.read("plain.d").replace('\\', "").split_whitespace().collect::<Vec<_>>(),
        ["plain.o:", "plain.c"]
    );
}

#[test]
fn an_edit_changes_only_the_kernels_that_call_the_edited_routine() {
    let routine =
        |name: &str, value| format!("#pragma acc routine seq\nint {name}(int i) {{ return {value} * i; }}\n");
    let caller = |name: &str| {
        let kernel =
            C_SUM.replace("c_total", &format!("{name}_total")).replace("+= i", &format!("+= {name}(i)"));
        format!("#pragma acc routine seq\nint {name}(int);\n{kernel}")
    };
    let project = Project::new(&[
        ("main.c", &format!("{}{}int main(void) {{}}\n", caller("kept"), caller("edited"))),
        ("routines.c", &(routine("kept", 2) + &routine("edited", 3))),
    ]);
    let link = "oxcc -acc=gpu -c routines.c; oxcc -acc=gpu routines.o main.o; grep -ao 'oxacc input [0-9a-f]*' a.out";
    let before = project.run(&format!("oxcc -acc=gpu -c main.c; {link}"));
    project.write("routines.c", routine("kept", 2) + &routine("edited", 5));
    let after = project.run(link);
    let unchanged = after.lines().filter(|image| before.contains(image)).count();
    assert_eq!((unchanged, after.lines().count()), (2, 4));
}

/// Clang reads a file's first system headers before oxacc knows whether the text around them stays as it is.
#[test]
fn system_headers_may_stand_anywhere() {
    let sum = "int total = 0;\n#pragma acc parallel loop reduction(+:total)\n\
        for (int i = 0; i < 10; i++) total += twice(i);\nprintf(\"%d\", total);\n}\n";
    let twice = "static int twice(int i) { return 2 * i; }\n";
    let project = Project::new(&[
        ("outer.h", "#include \"inner.h\"\n"),
        ("inner.h", &format!("#include <stdio.h>\n{twice}")),
        ("nested.c", &format!("#include \"outer.h\"\nint main(void) {{\n{sum}")),
        (
            "late.c",
            &format!("{twice}int main(void) {{\n#include <stddef.h>\nint printf(const char *, ...);\n{sum}"),
        ),
    ]);
    let run = |command| project.run(&format!("{command} -acc=check -g && ./a.out"));
    assert_eq!(["oxcc nested.c", "oxcxx -x c++ nested.c", "oxcc late.c"].map(run), ["90"; 3]);
    let compiles =
        |name| project.run(&format!("oxcc -acc=check -v -c {name} 2>&1")).matches("-emit-llvm -O2").count();
    assert_eq!(["nested.c", "late.c"].map(compiles), [1, 2]);
}

#[test]
fn a_later_files_error_stops_the_link() {
    let project =
        Project::new(&[("first.c", "int main(void) {\n#pragma acc wait\n}\n"), ("second.c", "int int;\n")]);
    let messages = project.fail("oxcc -acc=check first.c second.c");
    assert!(messages.contains("second.c:1") && !messages.contains("link"), "{messages}");
    assert_eq!(project.files(), ["first.c", "second.c"]);
}

#[test]
fn a_link_does_not_trust_how_the_last_one_went() {
    let project = Project::new(&[
        ("main.c", "#include <stdio.h>\nint value(void);\nint main(void) { printf(\"%d\", value()); }\n"),
        ("value.c", "int value(void) { return VALUE; }\n"),
    ]);
    project.run("oxcc -c main.c");
    for value in ["1", "2"] {
        project.run(&format!(
            "mkdir {value}; oxcc -c -DVALUE={value} value.c; ar rc {value}/libvalue.a value.o"
        ));
    }
    // The environment changes the linker's command, and no flag does.
    let link = |folder| project.run(&format!("LIBRARY_PATH={folder} oxcc main.o -lvalue && ./a.out"));
    assert_eq!(["1", "1", "2", "2", "1"].map(link), ["1", "1", "2", "2", "1"]);
    assert!(project.fail("oxcc main.o -lvalue").contains("cannot find -lvalue"));
    for _ in 0..2 {
        assert_eq!(project.run("oxcc main.o value.o -Wl,-M").matches("Memory Configuration").count(), 1);
    }
}

/// Clang's output is taken as soon as it appears, unless it is written in place.
#[test]
fn output_that_clang_writes_in_place_is_read_whole() {
    let names = (0..20_000).map(|number| format!("extern int name_{number};\n")).collect::<String>();
    let main = "#include <stdio.h>\nint main(void) { printf(\"%d\", c_total(10)); }\n";
    let project = Project::new(&[("long.c", &format!("{names}{C_SUM}{main}"))]);
    assert_eq!(project.run("oxcc -acc=check -fno-temp-file long.c && ./a.out"), "55");
}

#[test]
fn an_object_does_not_depend_on_which_thread_took_which_kernel() {
    let kernel = "#pragma acc parallel loop\nfor (int i = 0; i < 3; i++) printf(\"%d\", i);\n";
    let project = Project::new(&[(
        "calls.c",
        &format!("#include <stdio.h>\nint main(void) {{\n{}}}\n", kernel.repeat(4)),
    )]);
    project.run(
        "oxcc -acc=gpu -c calls.c -o shared.o; taskset -c $(taskset -cp $$ | grep -o '[0-9]*$') oxcc -acc=gpu -c calls.c; cmp calls.o shared.o",
    );
}
