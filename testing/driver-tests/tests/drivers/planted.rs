//! Kernels with planted faults, which the emulator must catch.

use wavelane_core::{Error, Queue};
use wavelane_driver_tests::{kernel_with, run_on};
use wavelane_hip_sys_wrap::open;

use crate::child::Child;
use crate::emulator::EVERY_CARD;

/// Requires that two groups of 128 leave `expected(thread)` on just these of [`EVERY_CARD`].
fn assert_right_on(cards: [bool; 6], body: &str, expected: impl Fn(u32) -> u32) {
    let expected: Vec<u32> = (0..256).map(expected).collect();
    let is_right = |index| {
        let card = open(index).unwrap();
        // A shuffled order may by chance be the lucky one, but not ten times running.
        // SAFETY: the emulator traps whatever leaves the data.
        (0..10)
            .all(|_| unsafe { run_on(&card, &kernel_with(128, body), 2, &[0u32; 256]) }.unwrap() == expected)
    };
    assert_eq!([0, 1, 2, 3, 4, 5].map(is_right), cards, "{body}");
}

fn on_every_card(part: impl FnOnce()) {
    Child::running(part).command().with("WAVELANE_EMULATOR_CARDS", EVERY_CARD).run();
}

#[test]
fn a_32_lane_assumption_fails_on_waves_of_64() {
    let count = |lanes| {
        format!(
            "u32 count = 1;
             for (u32 mask = 1; mask < {lanes}; mask *= 2) count += wave_shuffle_xor(count, mask);
             data[thread] = count == WAVE_WIDTH;"
        )
    };
    on_every_card(|| {
        assert_right_on([true; 6], &count("WAVE_WIDTH"), |_| 1);
        assert_right_on([false, false, false, true, true, true], &count("32"), |_| 1);
    });
}

#[test]
fn a_missing_barrier_fails_unless_waves_run_forward() {
    let broadcast = |barrier| {
        format!(
            "LOCAL_ARRAY(u32, shared, 1); if (local_id() == 0) shared[0] = 7; {barrier} data[thread] = shared[0];"
        )
    };
    on_every_card(|| {
        assert_right_on([true; 6], &broadcast("group_barrier();"), |_| 7);
        assert_right_on([true, false, false, true, false, false], &broadcast(""), |_| 7);
    });
}

#[test]
fn relying_on_the_order_of_groups_fails_unless_they_run_forward() {
    let chain = "if (local_id() == 0) data[thread] = group_id() == 0 ? 1 : data[0];";
    on_every_card(|| {
        assert_right_on([true, false, false, true, false, false], chain, |thread| {
            u32::from(thread % 128 == 0)
        });
    });
}

#[test]
fn unwritten_local_memory_is_poison() {
    let body = "LOCAL_ARRAY(u32, shared, 128); data[thread] = shared[local_id()]; shared[local_id()] = 0;";
    on_every_card(|| assert_right_on([true; 6], body, |_| 0xdbdb_dbdb));
}

#[test]
fn a_fault_loses_its_card_at_the_next_wait_and_no_other() {
    let child = Child::running(|| {
        let (card, source) = (open(0).unwrap(), kernel_with(128, &std::env::var("KERNEL_BODY").unwrap()));
        // SAFETY: the emulator traps whatever leaves the data.
        let error = unsafe { run_on(&card, &source, 1, &[0u32; 127]) }.unwrap_err();
        assert!(matches!(error, Error::DeviceLost { .. }), "{error}");
        assert!(matches!(card.synchronize(), Err(Error::DeviceLost { .. })));
        // SAFETY: each thread writes its own word.
        let sound = unsafe { run_on(&open(1).unwrap(), &kernel_with(2, "data[thread] = 5;"), 1, &[0u32; 2]) };
        assert_eq!(sound.unwrap(), [5, 5]);
    });
    for (body, diagnosis) in [
        ("data[thread] = 1;", "wrote just outside an allocation"),
        ("data[(i32)thread - 1] = 1;", "wrote just outside an allocation"),
        ("data[0] = data[thread + 1];", "touched memory outside"),
        ("*(GLOBAL u32x2 *)(data + 1) = make_u32x2(1, 2);", "misaligned"),
        ("LOCAL_ARRAY(u32, shared, 64); shared[thread] = 1;", "past an array"),
        ("while (*(volatile GLOBAL u32 *)data == 0) {}", "spins without end"),
        ("while (data[0] == 0) group_barrier();", "spins without end"),
        ("if (thread < 64) group_barrier();", "only part of a group"),
        ("if (thread < 32) data[thread] = wave_shuffle_xor(thread, 1);", "only part of a wave"),
    ] {
        child
            .command()
            .with("KERNEL_BODY", body)
            .with("WAVELANE_EMULATOR_SPIN_MS", "200")
            .expect(&[diagnosis]);
    }
}
