use oxacc_directive::{Argument, AtomicKind, ClauseKind, Directive, Excerpt, Kind, Operands, parse};
use oxacc_ir::Language::{C, Fortran};
use oxacc_ir::{BinaryOp, Construct, DataRef, Expr, Language, Level, LoopMode, Queue, SiteKind, Type, VarId};
use oxacc_source::{Diagnostic, Span};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn try_parse(text: &str, language: Language) -> Result<Directive, Diagnostic> {
    parse(text, language, &|range| Span::new(range.start, range.end))
}

fn parsed(text: &str, language: Language) -> Directive {
    try_parse(text, language).unwrap_or_else(|error| panic!("{text}: {error:?}"))
}

fn excerpts(directive: &Directive) -> Vec<&str> {
    directive.excerpts().into_iter().map(|(_, excerpt)| excerpt.text.as_str()).collect()
}

/// Reads numbers as themselves, and any variable as variable 0.
struct Numbers;

impl Operands for Numbers {
    fn integer(&mut self, excerpt: &Excerpt) -> Result<Expr, Diagnostic> {
        Ok(Expr::int(excerpt.text.parse().unwrap_or(-1), Type::I64))
    }

    fn condition(&mut self, excerpt: &Excerpt) -> Result<Expr, Diagnostic> {
        self.integer(excerpt)
    }

    fn constant(&mut self, excerpt: &Excerpt) -> Result<Option<i64>, Diagnostic> {
        Ok(excerpt.text.parse().ok())
    }

    fn variables(&mut self, excerpt: &Excerpt, _: ClauseKind) -> Result<Vec<DataRef>, Diagnostic> {
        Ok(vec![DataRef::whole(VarId::from_u32(0), excerpt.span)])
    }

    fn device_address_result(&mut self, _: &DataRef) -> Result<Expr, Diagnostic> {
        Ok(Expr::int(0, Type::I64))
    }
}

#[test]
fn excerpts_end_at_the_right_comma_and_colon() {
    let cases: &[(&str, Language, &[&str])] = &[
        (
            "data copy(a(1:n, :), b%c) pcopyin(/blk/), if(x > f(1,2))",
            Fortran,
            &["a(1:n, :)", "b%c", "/blk/", "x > f(1,2)"],
        ),
        ("data copyin(readonly: p[0:n][0:m], ns::q) copyout(zero)", C, &["p[0:n][0:m]", "ns::q", "zero"]),
        ("wait(devnum: a ? 1 : 2 : queues: 3, 4) async(1'000)", C, &["a ? 1 : 2", "3", "4", "1'000"]),
        ("parallel if(c == ')') num_gangs(2, 3) self", C, &["c == ')'", "2", "3"]),
        (
            "loop gang(dim:2, static:*) vector(length: 64) tile(8, *) collapse(force: 2)",
            C,
            &["2", "64", "8", "2"],
        ),
        ("cache(readonly: a[i-1:3])", C, &["a[i-1:3]"]),
        ("update host(a) self(b) device(c) if_present", Fortran, &["a", "b", "c"]),
    ];
    for (text, language, expected) in cases {
        let directive = parsed(text, *language);
        assert_eq!((excerpts(&directive).as_slice(), directive.warnings.len()), (*expected, 0), "{text}");
        assert!(directive.excerpts().iter().all(|(_, part)| text[part.range.clone()] == part.text));
    }
}

#[test]
fn fortran_words_may_run_together() {
    let directive = parsed("parallelloopgangvector_length(32)vector", Fortran);
    let kinds: Vec<_> = directive.clauses.iter().map(|clause| clause.kind).collect();
    assert_eq!(directive.kind, Kind::Combined(Construct::Parallel));
    assert_eq!(kinds, [ClauseKind::Gang, ClauseKind::VectorLength, ClauseKind::Vector]);
    assert!(parsed("enddata", Fortran).is_end);
    assert_eq!(parsed("end atomic capture", Fortran).kind, Kind::Atomic(AtomicKind::Update));
    assert!(try_parse("parallelloop", C).is_err() && try_parse("end data", C).is_err());
}

#[test]
fn sloppy_spellings_draw_one_warning() {
    for text in [
        "data copy(a,)",
        "data copy(a),",
        "data copy()",
        "parallel for",
        "loop shortloop",
        "loop seq independent",
        "serial num_gangs(2)",
        "loop reduction(-:s)",
        "loop reduction(s)",
        "enter data",
        "wait;",
    ] {
        assert_eq!(parsed(text, C).warnings.len(), 1, "{text}");
    }
}

#[test]
fn errors_point_at_the_fault_and_advise() {
    let cases = [
        ("paralel loop", "paralel", "did you mean `parallel`?"),
        ("enter copyin(a)", "enter", "did you mean `enter data`?"),
        ("parallel lop", "lop", "did you mean `loop`?"),
        ("loop colapse(2)", "colapse", "did you mean `collapse`?"),
        ("kernels private(a)", "private", "it goes on `parallel`, `serial`, `loop`"),
        ("data copyin(zero: a)", "zero", "it takes readonly"),
        ("data copy(a[0:n)", "(a[0:n)", "close each"),
        ("loop reduction(iand:s)", "iand", "use one of + * max"),
        ("loop seq gang", "gang", "remove one"),
        ("parallel device_type(radeon) copy(a)", "copy", "move it before"),
        ("set device_type(nvida)", "nvida", "did you mean `nvidia`?"),
        ("parallel async(1) async(2)", "async", ""),
        ("parallel num_gangs(1,2,3,4)", "num_gangs", ""),
        ("update async", "update async", ""),
        ("cache", "cache", ""),
    ];
    for (text, place, help) in cases {
        let error = try_parse(text, C).expect_err(text);
        assert_eq!(&text[error.span.range()], place, "{error:?}");
        assert!(error.help.clone().unwrap_or_default().contains(help), "{error:?}");
    }
}

#[test]
fn the_nvidia_group_wins_over_the_star_and_the_default() {
    let length = |text| excerpts(&parsed(text, C)).join(" ");
    assert_eq!(
        length("parallel vector_length(1) dtype(*) vector_length(2) dtype(nvidia) vector_length(3)"),
        "3"
    );
    assert_eq!(
        length("parallel vector_length(1) dtype(*) vector_length(2) dtype(radeon) vector_length(3)"),
        "2"
    );
    assert_eq!(
        length("parallel vector_length(1) dtype(*) vector_length(2) dtype(host, nvidia) async(4)"),
        "1 4"
    );
    let directive =
        parsed("loop gang device_type(acc_device_nvidia) seq", C).loop_directive(&mut Numbers).unwrap();
    assert!(directive.gang.is_none() && directive.mode == Some(LoopMode::Sequential));
    assert_eq!(parsed("routine(f) gang device_type(nvidia) vector", C).routine().level, Some(Level::Vector));
}

#[test]
fn a_combined_directive_is_split_between_region_and_loop() {
    let text = "parallel loop collapse(3) gang(dim:2) private(t) firstprivate(u) reduction(.or.:s) copy(always:a) async wait(1) wait(2)";
    let directive = parsed(text, Fortran);
    let (site, header) =
        (directive.site("f", &mut Numbers).unwrap(), directive.loop_directive(&mut Numbers).unwrap());
    let SiteKind::Compute(region) = site.kind else { panic!("{site:?}") };
    assert!(region.privates.is_empty() && region.reductions.is_empty() && region.firstprivates.len() == 1);
    assert!(region.clauses[0].modifiers.always_in && region.clauses[0].modifiers.always_out);
    assert!(matches!(site.queue, Some(Queue::Default)) && site.wait.unwrap().queues.len() == 2);
    assert_eq!((header.inner_loops, header.gang_dimension, header.privates.len()), (2, 1, 1));
    assert_eq!(header.reductions[0].op, BinaryOp::Or);
}

#[test]
fn always_copies_only_in_the_clauses_own_direction() {
    let Argument::Variables(modifiers, _) = parsed("data copyin(always: a)", C).clauses[0].argument else {
        panic!()
    };
    assert!(modifiers.always_in && !modifiers.always_out);
}

#[test]
fn counts_must_be_positive_constants() {
    for text in ["loop collapse(n)", "loop collapse(0)", "loop gang(dim:4)", "loop tile(0)"] {
        assert!(parsed(text, C).loop_directive(&mut Numbers).is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_a_directive_or_an_error_within_it(
        name in prop::sample::select(&["parallel loop ", "end", "wait", "routine", "set ", "data ", "é"]),
        words in prop::collection::vec(prop::sample::select(&[
            "(", ")", "(", ")", "[", "]", ",", ":", "?", "'", "\"", "\\", " ", "*", "é", "1", "gang", "copy", "wait",
            "devnum", "dim", "reduction", "dtype", "nvidia", "tile", "collapse", "zero",
        ]), 0..12),
        language in prop::sample::select(&[C, Fortran]),
    ) {
        let text = name.to_owned() + &words.concat();
        let lowered = try_parse(&text, language).and_then(|directive| {
            directive.loop_directive(&mut Numbers).and(directive.site("f", &mut Numbers))
        });
        let span = lowered.map_or_else(|error| error.span, |site| site.span);
        prop_assert!(text.get(span.range()).is_some());
    }
}
