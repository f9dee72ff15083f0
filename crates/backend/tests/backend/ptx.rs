//! The quality of the PTX, and the options that shape it.

use oxacc_backend::{Device, Options};

use crate::{compile_text, options};

const AXPY: &str = "int i = ox_thread_index(0); y[i] = 3 * x[i + 1] + y[i];";

/// `body` sees `y` and `x`.
fn ptx_with(body: &str, device: Device) -> String {
    let text = format!("auto code = GPU(+[](float *__restrict y, const float *__restrict x) {{ {body} }});");
    compile_text(&text, &Options { device, ..options() }).unwrap().ptx.remove(0)
}

fn ptx(body: &str) -> String {
    ptx_with(body, options().device)
}

#[track_caller]
fn assert_holds(ptx: &str, present: &[&str], absent: &[&str]) {
    assert!(present.iter().all(|text| ptx.contains(text)), "{ptx}");
    assert!(!absent.iter().any(|text| ptx.contains(text)), "{ptx}");
}

#[test]
fn plain_code_is_as_nvccs() {
    assert_holds(
        &ptx(AXPY),
        &[".target sm_70\n", "ld.global.nc", "+4]", "fma.rn.f32", "st.global"],
        &["call", ".loc"],
    );
}

#[test]
fn a_loaded_pointer_leads_to_global_memory_unless_a_local_address_is_stored() {
    let through_rows = "float *row = ((float *const *)x)[ox_thread_index(0)]; row[1] = 2;";
    assert_holds(&ptx(through_rows), &["st.global"], &["st.b32"]);
    let divided =
        "double *row = ((double *const *)x)[0], a = row[0] / row[1], b = row[2] / row[3]; row[4] = a - b;";
    assert_holds(&ptx(divided), &["st.global"], &["st.b64"]);
    let with_own_row =
        "float own[2] = {x[0], x[1]}; float *volatile row = own; y[0] = row[ox_thread_index(0)];";
    assert_holds(&ptx(with_own_row), &["ld.b32"], &[]);
}

#[test]
fn small_arrays_stay_in_registers() {
    let body = "float row[40];
        for (int i = 0; i < 40; i++) row[i] = x[i] / x[2 * i + 50] + x[3 * i] / x[i + 7] + x[5 * i] / x[i + 99];
        for (int i = 0; i < 39; i++) for (int j = 0; j < 2; j++) y[2 * i + j] = row[39 - i] / row[i + j];";
    assert_holds(&ptx(body), &[], &[".local"]);
}

#[test]
fn independent_divisions_share_a_branch_and_those_by_one_value_its_reciprocal() {
    let counts = |quotients: &str| {
        let ptx = ptx(&format!("double *q = (double *)y, a = q[7], b = q[8], c = q[9]; {quotients}"));
        ["bra divided", "rcp.approx"].map(|text| ptx.matches(text).count())
    };
    assert_eq!(counts("q[0] = a / c; q[1] = (a + b) / c; q[2] = c / b; q[3] = a / 3;"), [1, 2]);
    assert_eq!(counts("*q = (a / c + b) / c;"), [2, 1]);
    assert_eq!(counts("*q = 1 / c;"), [0, 0]);
    assert_eq!(counts("for (int i = 0; i < 5; i++) q[i] = x[i] / c;"), [2, 1]);
}

#[test]
fn certain_loads_come_before_a_division_even_from_beyond_a_branch() {
    let loads_before_division = |rest: &str| {
        let ptx = ptx(&format!("float q = x[0] / x[1]; if (q > 2) y[0] = x[2] / q; {rest}"));
        ptx[..ptx.find("div.rn").unwrap()].matches("ld.global").count()
    };
    assert_eq!(loads_before_division("y[1] = q + x[3];"), 3);
    assert_eq!(loads_before_division("y[1] = q + y[(int)x[3]];"), 3);
    assert_eq!(loads_before_division("if (q < 1) return; y[1] = q + x[3];"), 2);
    assert_eq!(loads_before_division("while (q > 1) q *= 0.9f; y[1] = q + x[3];"), 2);
}

#[test]
fn a_global_scalar_is_loaded_before_a_loop_that_may_use_it() {
    let text = "extern float scale; auto code = GPU(+[](float *y, const float *x, int n) {
        float sum = 0;
        for (int i = 0; i < n; i++) if (x[i] > 2) sum += x[i] * (1 / scale);
        *y = sum;
    });";
    let ptx = compile_text(text, &options()).unwrap().ptx.remove(0);
    let (before, after) = ptx.split_once("rcp.rn").unwrap();
    let two = "0f40000000";
    assert_holds(before, &["ox_slot"], &[two]);
    assert_holds(after, &[two], &["rcp"]);
}

#[test]
fn atomics_are_native_and_stay_on_the_device() {
    assert_holds(&ptx("__atomic_fetch_add(y, 1, __ATOMIC_RELAXED);"), &["global.add.f32"], &["cas", "fence"]);
    assert_holds(&ptx("__atomic_fetch_add(y, 1, __ATOMIC_SEQ_CST);"), &["fence.sc.gpu"], &[".sys"]);
    assert_holds(&ptx("__atomic_fetch_max(y, 1, __ATOMIC_RELAXED);"), &[".gpu"], &[".sys"]);
}

#[test]
fn a_barrier_is_not_copied_into_branches() {
    let body =
        "int i = ox_thread_index(0); if (i < 5) y[i] = 1; ox_sync_block(); if (i < 5) y[i + 9] = x[i];";
    assert_eq!(ptx(body).matches("bar.sync").count(), 1);
}

#[test]
fn options_take_effect() {
    let device = options().device;
    assert_holds(&ptx_with(AXPY, Device { no_fma: true, ..device }), &["mul.rn.f32", "add.rn.f32"], &["fma"]);
    assert_holds(&ptx_with(AXPY, Device { flush_to_zero: true, ..device }), &["fma.rn.ftz.f32"], &[]);
    assert_holds(&ptx_with(AXPY, Device { line_info: true, ..device }), &[".loc", "test.cpp"], &[", debug"]);
    let limited = Device { capability: Some(87), max_registers: Some(40), ..device };
    assert_holds(&ptx_with(AXPY, limited), &[".target sm_86", ".maxnreg 40"], &[]);
    assert_holds(&ptx_with("*y /= *x;", Device { fast_math: true, ..device }), &["div.approx"], &[]);
    assert_holds(&ptx("*y /= *x;"), &["div.rn.f32"], &[]);
}

#[test]
fn each_form_gets_a_module_of_its_own() {
    let kernel =
        |n| format!("extern \"C\" {{ static void k{n}(int *x) {{ *x = {n}; }} }} auto c{n} = GPU(k{n});\n");
    let modules = compile_text(&(0..7).map(kernel).collect::<String>(), &options()).unwrap().ptx;
    assert_eq!(modules.len(), 7);
    for (n, ptx) in modules.iter().enumerate() {
        assert!(ptx.matches(".entry").count() == 1 && ptx.contains(&format!("k{n}")), "{ptx}");
    }
}

#[test]
fn only_large_parameters_need_newer_ptx() {
    let compile = |count| {
        let text =
            format!("struct S {{ int a[{count}]; }}; auto code = GPU(+[](int *x, S s) {{ *x = s.a[*x]; }});");
        compile_text(&text, &options()).map(|mut output| output.ptx.remove(0))
    };
    assert_holds(&compile(1000).unwrap(), &[".version 6.3"], &[".local"]);
    assert_holds(&compile(2000).unwrap(), &[".version 8.1"], &[".local"]);
    assert!(compile(9000).unwrap_err()[0].message.contains("bytes of arguments"));
}

#[test]
fn many_long_constants_come_from_a_table() {
    let polynomial = |terms: usize| {
        let sum = (0..terms).fold("0.5".to_owned(), |sum, term| format!("({sum}) * a + {term}.1"));
        ptx(&format!("double *q = (double *)y, a = *q; *q = {sum};"))
    };
    assert_eq!(polynomial(9).matches("ld.const").count(), 9);
    assert_holds(&polynomial(9), &["0d3FE0000000000000", "Coefficients kept in constant memory: 9"], &[]);
    assert_holds(&polynomial(3), &[], &[".const"]);
}

#[test]
fn a_sum_of_offsets_is_widened_once() {
    let body =
        "int i = ox_thread_index(0) + 1, n = x[0], j = ox_block_index(0) * n; y[j + i] = x[j + n + i];";
    assert_holds(&ptx(body), &["mul.wide.s32"], &["shl.b64"]);
}

#[test]
fn the_users_limit_on_registers_overrides_a_budget() {
    let (body, device) = ("ox_register_budget(128); *y = *x;", options().device);
    assert_holds(&ptx(body), &[".maxnreg 128"], &["call"]);
    assert_holds(&ptx_with(body, Device { max_registers: Some(40), ..device }), &[".maxnreg 40"], &[]);
}
