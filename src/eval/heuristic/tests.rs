use super::*;

fn only(set: impl Fn(&mut Weights)) -> Heuristic {
    let position_grid = [[4.0, 3.0, 2.0, 1.0], [0.0; 4], [0.0; 4], [0.0; 4]];
    let mut weights = Weights { position_grid, ..crate::config::Config::default().heuristic };
    weights.named().into_iter().for_each(|(_, weight)| *weight = 0.0);
    set(&mut weights);
    Heuristic::new(&weights)
}

fn packed(hex: &str) -> Bitboard {
    Bitboard::pack(format!("{hex:0<16}").parse().unwrap())
}

#[test]
fn each_weight_alone_prefers_what_its_name_says() {
    for (name, heuristic, better, worse) in [
        ("position", only(|w| w.position = 1.0), "5", "05"),
        ("corner", only(|w| w.corner = 1.0), "1005", "1050"),
        ("empty", only(|w| w.empty = 1.0), "2", "11"),
        ("smoothness", only(|w| w.smoothness = 1.0), "54", "51"),
        ("adjacent_equal", only(|w| w.adjacent_equal = 1.0), "30003", "30004"),
        ("chain", only(|w| w.chain = 1.0), "54", "53"),
        ("loose", only(|w| w.loose = 1.0), "9121", "9112"),
        ("monotonic", only(|w| w.monotonic = 1.0), "1234", "1324"),
        ("small_monotonic", only(|w| w.small_monotonic = 1.0), "9321", "9312"),
        ("packed_order", only(|w| w.packed_order = 1.0), "5003", "3005"),
        ("pairs", only(|w| w.pairs = 1.0), "1122", "9912"),
        ("merge_order", only(|w| w.merge_order = 1.0), "4321", "1234"),
        ("far_rows", only(|w| w.far_rows = 1.0), "00005", "000000005"),
        ("merged", only(|w| w.merged = 1.0), "9", "88"),
        ("corner_order", only(|w| w.corner_order = 1.0), "54004", "45004"),
    ] {
        assert!(heuristic.value(packed(better)) > heuristic.value(packed(worse)), "{name}");
    }
    assert_eq!(only(|w| w.loss = 7.0).lost(packed("1")), -7.0);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn the_vector_glance_equals_the_scalar_one() {
    use proptest::{strategy::Strategy, test_runner::TestRunner};
    if crate::processor::Avx2::detect().is_none() {
        return eprintln!("skipped: this processor has no AVX2");
    }
    let heuristic = Heuristic::new(&crate::config::Config::default().heuristic);
    let compare = |(board, spawn)| {
        let (after, mut glances) = (Bitboard::pack(board), Vec::new());
        heuristic.glance_at(after, spawn, |glance| glances.push(glance));
        let scalar: Vec<_> = after.with_spawn(spawn).map(|board| Glance::at(board, &heuristic)).collect();
        proptest::prop_assert_eq!(glances, scalar);
        Ok(())
    };
    let cases = (crate::game::any_board(15), (1..=15u8).prop_map(Tile::from_rank));
    TestRunner::new(crate::seeded_cases(20_000)).run(&cases, compare).unwrap();
}

#[test]
fn the_big_row_follows_the_position_grid() {
    let heuristic = only(|w| {
        w.merge_order = 1.0;
        w.position_grid[3][3] = 9.0;
    });
    assert!(heuristic.value(packed("0000000000001234")) > heuristic.value(packed("0000000000004321")));
}
