//! Programs that check themselves, on the CPU.

use object::{Object, ObjectSymbol};
use oxacc_backend::{Host, Level, Options};

use crate::{compile_program, compile_text, options, run};

fn with_host(host: Host) -> Options {
    Options { host, ..options() }
}

fn symbols(object: &[u8]) -> Vec<String> {
    object::File::parse(object).unwrap().symbols().map(|symbol| symbol.name().unwrap().to_owned()).collect()
}

#[test]
fn both_forms_take_their_arguments() {
    let debugging = with_host(Host { level: Level::O0, debug: true, ..Host::default() });
    let named = with_host(Host { names_processor: true, ..Host::default() });
    run(&[&compile_program("forms.c", &[], &options())], &[]);
    run(&[&compile_program("forms.c", &["-g", "-fPIC"], &debugging)], &[]);
    run(&[&compile_program("forms.c", &["-fno-pic"], &named)], &["-no-pie"]);
}

#[test]
fn gpu_code_leaves_nothing_in_the_hosts() {
    let mut options = with_host(Host { level: Level::O0, ..Host::default() });
    options.device.check = false;
    let symbols = symbols(&compile_program("forms.c", &[], &options));
    assert!(!symbols.iter().any(|name| ["exchange", "scale_gpu", "ox_sync_block"].contains(&name.as_str())));
}

#[test]
fn variables_are_reached_through_slots() {
    run(&[&compile_program("variables.c", &[], &options())], &[]);
}

#[test]
fn lambdas_run_and_an_exception_stops_them() {
    let printed = run(&[&compile_program("lambdas.cpp", &[], &options())], &[]);
    assert_eq!(printed, "stopped with 134: error: device code threw std::out_of_range\n");
}

#[test]
fn complex_functions_agree_with_the_c_library() {
    let mut options = options();
    options.device.gpu = false;
    run(&[&compile_program("complex.c", &[], &options)], &[]);
}

#[test]
fn cpu_forms_vectorise_mathematics_even_without_optimisation() {
    let text = "void *code = (void *)CPU(+[](double *__restrict y, int n, Gang *) {
        for (int i = 0; i < n; i++) y[i] = __builtin_exp(y[i]); });";
    let object = compile_text(text, &with_host(Host { level: Level::O0, ..Host::default() })).unwrap().object;
    assert!(symbols(&object).contains(&"_ZGVdN4v_exp".to_owned()));
}

#[test]
fn the_address_sanitizer_watches_host_code() {
    let object = compile_program("forms.c", &["-fsanitize=address"], &options());
    assert!(symbols(&object).iter().any(|name| name.starts_with("__asan_report_load")));
}

#[test]
fn only_forms_that_fill_vectors_are_built_for_avx512() {
    let twins = |statement: &str| {
        let text = format!(
            "void *code = (void *)CPU(+[](double *__restrict y, int n, Gang *) {{
                for (int i = 1; i < n; i++) {statement}; }});"
        );
        let symbols = symbols(&compile_text(&text, &options()).unwrap().object);
        [".avx2", ".avx512"].map(|set| symbols.iter().any(|name| name.ends_with(set)))
    };
    assert_eq!(twins("y[i] = 1 / y[i]"), [true, true]);
    assert_eq!(twins("y[i] = 1 / y[i - 1]"), [true, false]);
}
