//! Saved agents and files without ids depend on these sequences. Every expected value comes from Regraft 0.1.0.

use regraft_formats::Dice;

use crate::tree;

#[test]
fn fractions_never_change() {
    let cases = [
        (0, [0.6026276071910173, 0.004949296381334955, 0.09475907953301872, 0.3041093217102369]),
        (7, [0.773381802821399, 0.22248597705503864, 0.7182904091670301, 0.48112690533948305]),
        (u64::MAX, [0.06533939528453676, 0.12646059630159479, 0.6244341198414577, 0.18721709356049582]),
    ];
    for (seed, fractions) in cases {
        let mut dice = Dice::new(seed);
        assert_eq!(std::array::from_fn(|_| dice.fraction()), fractions, "seed {seed}");
    }
}

#[test]
fn the_state_that_a_snapshot_stores_never_changes() {
    let mut dice = Dice::new(7);
    for _ in 0..4 {
        dice.fraction();
    }
    assert_eq!(dice.state(), 13_030_663_262_578_008_731);
    assert_eq!(Dice::new(dice.state()).fraction(), dice.fraction());
}

#[test]
fn whole_numbers_never_change() {
    let cases =
        [(0, "j3l5dz5lg2q4l2es4bvb2401"), (7, "f9enz70j8lu1r0l4c2dck88w"), (u64::MAX, "vc8334t4v5ai6blho740ndjb")];
    for (seed, digits) in cases {
        let mut dice = Dice::new(seed);
        let rolled: String = (0..24).map(|_| char::from_digit(dice.below(36), 36).unwrap()).collect();
        assert_eq!(rolled, digits, "seed {seed}");
    }
}

#[test]
fn a_roll_that_would_be_unfair_is_made_again() {
    // This seed's first word is 0, which is one of the four that 36 doesn't divide evenly.
    let mut dice = Dice::new(15_189_078_258_065_049_435);
    assert_eq!(dice.below(36), 19);
    assert_eq!(dice.state(), 3_257_665_815_644_502_181);

    // With this count, nearly half of all words are rolled again.
    let mut dice = Dice::new(7);
    let rolled = std::array::from_fn(|_| dice.below(0x8000_0001));
    assert_eq!(rolled, [943_667_528, 865_120_441, 2_095_439_510, 477_098_628, 26_782_510, 1_183_009_908]);
}

#[test]
fn a_long_run_never_changes() {
    let mut dice = Dice::new(0x1234_5678_9abc_def0);
    let mut digest: u64 = 0;
    for _ in 0..100_000 {
        digest = digest.rotate_left(1) ^ dice.fraction().to_bits() ^ u64::from(dice.below(36));
    }
    assert_eq!(digest, 13_102_082_744_920_961_896);
}

#[test]
fn the_ids_that_are_made_up_for_a_file_never_change() {
    let text = r#"{ "format": 1,
        "root": { "kind": "sequence", "children": [
            { "kind": "wait" }, { "kind": "wait" }, { "kind": "wait", "name": "守门" },
            { "id": "x", "kind": "invert", "children": [{ "kind": "wait" }] }, { "id": "x", "kind": "fail" }] },
        "editor": { "loose": [{ "at": [0, 0], "node": { "kind": "sequence" } }] } }"#;
    let ids: Vec<_> = tree(text).nodes().map(|node| node.id.clone()).collect();
    assert_eq!(ids, ["9cg9l4kh", "ienvt9mv", "vcidziln", "ujxssz7q", "x", "9koa3rfj", "910koqdj", "qlto746s"]);
}
