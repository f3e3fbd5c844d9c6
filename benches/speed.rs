//! `cargo bench --features internals`

use std::{hint::black_box, num::NonZeroUsize, sync::Arc};

use ab_glyph::FontArc;
use bot2048::internals::{
    Bitboard, Board, CancelToken, CellClassifier, Config, Evaluator, Expectimax,
    HeuristicEvaluator, Palette, Rect, SearchEffort, SearchSettings, SimulatedGame, Strategy,
    SyntheticTheme, decode_image, detect_board, encode_png,
};
use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};

fn searcher(
    heuristic: &Arc<HeuristicEvaluator>,
    depth: u8,
    threads: usize,
) -> impl Strategy + use<> {
    let config = Config::default();
    let settings = SearchSettings {
        effort: SearchEffort::Depth(depth),
        threads: NonZeroUsize::new(threads),
        ..config.search
    };
    Expectimax::new(
        heuristic.clone(),
        &config.spawns,
        &settings,
        CancelToken::default(),
    )
}

fn engine(criterion: &mut Criterion) {
    let config = Config::default();
    let heuristic = Arc::new(HeuristicEvaluator::new(&config.heuristic));
    let (mut game, mut player) = (
        SimulatedGame::new(1, config.spawns, Board::default()),
        searcher(&heuristic, 3, 1),
    );
    let next = || {
        game.play(player.analyse(game.board).best_move()?)
            .then_some(game.board)
    };
    let boards: Vec<Board> = std::iter::from_fn(next).collect();
    let packed: Vec<Bitboard> = boards.iter().map(|&board| Bitboard::pack(board)).collect();

    let mut group = criterion.benchmark_group("engine");
    group.throughput(Throughput::Elements(packed.len() as u64));
    group.bench_function("four moves", |b| {
        b.iter(|| {
            packed
                .iter()
                .for_each(|board| _ = black_box(board.afterstates()))
        })
    });
    group.bench_function("evaluation", |b| {
        b.iter(|| {
            packed
                .iter()
                .map(|&board| heuristic.value(board))
                .sum::<f32>()
        })
    });
    let sample: Vec<Board> = boards.into_iter().step_by(200).collect();
    group
        .sample_size(10)
        .throughput(Throughput::Elements(sample.len() as u64));
    for threads in [1, 2] {
        let search = |player: &mut dyn Strategy| {
            sample
                .iter()
                .for_each(|&board| _ = black_box(player.analyse(board)))
        };
        group.bench_function(format!("depth 6, {threads} threads"), |b| {
            b.iter_batched_ref(
                || searcher(&heuristic, 6, threads),
                |player| search(player),
                BatchSize::LargeInput,
            );
        });
    }
}

fn vision(criterion: &mut Criterion) {
    let theme = SyntheticTheme::classic(FontArc::try_from_slice(dejavu::sans::bold()).unwrap());
    let board: Board = "16384 8192 4096 2048 / 128 256 512 1024 / 8 4 2 . / 2 . . ."
        .parse()
        .unwrap();
    let screenshot = |width: u32, height: u32| {
        let (mut frame, size) = (theme.blank_page(width, height), height as i32 * 500 / 1080);
        theme.draw(
            &mut frame,
            Rect::new(width as i32 / 3, height as i32 / 4, size, size),
            board,
        );
        frame
    };
    let mut group = criterion.benchmark_group("vision");
    group.sample_size(10);
    for (name, width, height) in [
        ("1080p file", 1920, 1080),
        ("ten times the pixels", 6072, 3415),
    ] {
        let file = encode_png(screenshot(width, height)).unwrap();
        let read_file = || detect_board(&decode_image(&file).unwrap(), &Palette::default());
        group.bench_function(name, |b| {
            b.iter(|| assert_eq!(read_file().state_name(), "board"))
        });
    }

    let frame = screenshot(1920, 1080);
    let finding = detect_board(&frame, &Palette::default())
        .detected_grid()
        .unwrap()
        .clone();
    let mut palette = Palette::default();
    palette.learn_reading(&finding.reading);
    let look = |eyes: &mut CellClassifier| {
        assert_eq!(
            eyes.read_board(&frame, &finding.grid, &palette).board(),
            Some(board)
        )
    };
    let mut eyes = CellClassifier::default();
    group.bench_function("tracked frame", |b| b.iter(|| look(&mut eyes)));
    group.bench_function("tracked frame, every cell's pixels new", |b| {
        b.iter(|| look(&mut CellClassifier::default()))
    });
}

criterion_group!(benches, engine, vision);
criterion_main!(benches);
