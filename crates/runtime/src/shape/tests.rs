use proptest::prelude::*;

use super::*;

const GPU: Limits = Limits {
    block_threads: 1024,
    processors: 132,
    resident_threads: 2048,
    scratch_bytes: 4 << 30,
    few_iterations: 0,
};

fn work(model: u32, iterations: [i64; 3]) -> Work {
    Work {
        model,
        iterations,
        items: [1; 3],
        strides: false,
        cost: 10,
        depth: [0; 3],
        gangs: [0; 3],
        block: [0; 3],
        threads: 0,
        row_length: 0,
        scratch: Scratch::default(),
        most_elements: 0,
        most_waves: 0,
        needs_whole_warps: false,
    }
}

fn chosen(work: Work) -> Option<([u32; 3], [u32; 3])> {
    Shape::choose(&work, &GPU).map(|shape| (shape.grid, shape.block))
}

#[test]
fn threads_with_many_items_form_a_squarer_block_than_a_short_row() {
    let block = |items| Shape::choose(&Work { items, ..work(NEST, [201; 3]) }, &GPU).unwrap().block;
    assert_eq!([block([1; 3]), block([1, 4, 4])], [[201, 1, 1], [32, 4, 1]]);
}

#[test]
fn nests_get_blocks_that_waste_little() {
    let cases = [
        ([1000, 1, 1], [4, 1, 1], [256, 1, 1]),
        ([7, 1, 1], [1, 1, 1], [7, 1, 1]),
        ([98, 98, 98], [1, 49, 98], [98, 2, 1]),
        ([3, 4, 10_000], [1, 1, 477], [3, 4, 21]),
        ([960, 960, 1], [10, 480, 1], [96, 2, 1]),
        ([4096, 4096, 1], [32, 2048, 1], [128, 2, 1]),
        ([0, 5, 1], [1, 1, 1], [1, 5, 1]),
    ];
    for (iterations, grid, block) in cases {
        assert_eq!(chosen(work(NEST, iterations)), Some((grid, block)), "{iterations:?}");
    }
}

#[test]
fn short_rows_make_whole_warps_without_idle_lanes() {
    let block = |x| chosen(Work { needs_whole_warps: true, ..work(NEST, [x, 1000, 1]) }).unwrap().1;
    assert_eq!(
        [3, 10, 13, 32, 63].map(block),
        [[3, 64, 1], [10, 16, 1], [13, 32, 1], [32, 8, 1], [64, 4, 1]]
    );
}

#[test]
fn the_users_sizes_hold() {
    assert_eq!(
        chosen(Work { block: [16, 16, 0], ..work(NEST, [48, 33, 1]) }),
        Some(([3, 3, 1], [16, 16, 1]))
    );
    assert_eq!(chosen(Work { threads: 64, ..work(NEST, [200, 1, 1]) }), Some(([4, 1, 1], [64, 1, 1])));
    let gangs = |block| chosen(Work { gangs: [5, 1, 1], block, ..work(GANGS, [-1, 1, 1]) });
    assert_eq!(gangs([100, 1, 0]), Some(([5, 1, 1], [100, 1, 1])));
    assert_eq!(gangs([128, 4, 0]), Some(([5, 1, 1], [32, 4, 1])));
}

#[test]
fn a_grid_that_cannot_cover_is_folded_or_strides() {
    let tall = work(NEST, [256, 100_000, 1]);
    assert_eq!(chosen(tall), None);
    assert_eq!(Shape::folded(&tall, &GPU, 1), Some((Shape { grid: [2, 50_000, 1], block: [256, 1, 1] }, 1)));
    assert_eq!(Shape::folded(&tall, &GPU, 2), None);
    assert_eq!(chosen(Work { strides: true, ..tall }), Some(([1, 50_000, 1], [256, 1, 1])));
}

#[test]
fn a_reduction_fills_the_device_once() {
    let (grid, _) = chosen(Work { strides: true, most_waves: 1, ..work(NEST, [1 << 28, 1, 1]) }).unwrap();
    assert_eq!(grid, [1056, 1, 1]);
}

#[test]
fn lanes_match_the_rows() {
    let block = |rows: i64, row_length, most_elements| {
        let work = Work { most_elements, row_length, depth: [1, 0, 0], ..work(GANGS, [rows, 1, 1]) };
        chosen(work).unwrap().1
    };
    assert_eq!(block(1_000_000, 0, 27_000_000), [4, 32, 1]);
    assert_eq!(block(1_000_000, 0, 0), [32, 4, 1]);
    assert_eq!(block(1_000_000, 40, 0), [8, 16, 1]);
    assert_eq!(block(1_000_000, 5000, 0), [32, 4, 1]);
    assert_eq!(block(4000, 5000, 0), [128, 1, 1]);
    assert_eq!(block(64, 2, 0), [32, 4, 1]);
    assert_eq!(block(10, 5000, 0), [1024, 1, 1]);
}

fn size() -> impl Strategy<Value = i64> {
    prop_oneof![0..4i64, 0..300i64, 0..200_000i64, 0..1i64 << 40]
}

fn choice() -> impl Strategy<Value = i64> {
    prop_oneof![3 => Just(0), 1 => 1..2000i64]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, ..crate::seeded() })]

    #[test]
    fn every_shape_is_legal(
        (is_nest, strides, needs_whole_warps) in any::<(bool, bool, bool)>(),
        most_waves in 0..9u32,
        iterations in [size(), size(), size()],
        items in [1..9u32, 1..9u32, 1..9u32],
        (gangs, block, threads) in ([choice(), choice(), choice()], [choice(), choice(), choice()], choice()),
        lane in prop_oneof![Just(0), 0..1u64 << 20],
        warps in 1..33u64,
    ) {
        let scratch = Scratch { lane, ..Scratch::default() };
        let plain = work(if is_nest { NEST } else { GANGS }, iterations);
        let work = Work { items, strides, gangs, block, threads, scratch, most_waves, needs_whole_warps, ..plain };
        let limits = Limits { block_threads: warps * WARP, ..GPU };
        let Some(shape) = Shape::choose(&work, &limits) else {
            prop_assert!(is_nest && !strides);
            return Ok(());
        };
        prop_assert!(shape.block_threads() <= limits.block_threads);
        prop_assert!(!needs_whole_warps || shape.block_threads().is_multiple_of(WARP));
        prop_assert!(shape.blocks() == 1 || shape.blocks() <= limits.scratch_bytes / (lane * shape.block_threads()).max(1) || lane == 0);
        for axis in 0..3 {
            let (grid, block) = (u64::from(shape.grid[axis]), u64::from(shape.block[axis]));
            prop_assert!((1..=LARGEST_GRID[axis]).contains(&grid) && (1..=LARGEST_BLOCK[axis]).contains(&block));
            prop_assert!(!is_nest || strides || grid * block * u64::from(items[axis]) >= iterations[axis] as u64);
        }
        prop_assert!(!is_nest || gangs[0] == 0 || shape.blocks() <= gangs[0] as u64);
        prop_assert!(is_nest || shape.block[1] == 1 || shape.block[0].is_power_of_two() && shape.block[0] <= 32);
    }
}
