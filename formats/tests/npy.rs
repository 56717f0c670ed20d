//! `.npy` files, well formed and not.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wavelane_core::{Complex, Element};
use wavelane_formats::{Array, read_npy, write_npy};

fn file(version: u8, header: &str, data: &[u8]) -> Vec<u8> {
    let length = (header.len() as u32).to_le_bytes();
    [b"\x93NUMPY", &[version, 0][..], &length[..if version == 1 { 2 } else { 4 }], header.as_bytes(), data]
        .concat()
}

fn header(descr: &str, fortran_order: &str, shape: &str) -> String {
    format!("{{'descr': {descr}, 'fortran_order': {fortran_order}, 'shape': {shape}, }}  \n")
}

/// Reads as from a file and as from a pipe, which must agree.
fn read(bytes: &[u8]) -> Result<Array, String> {
    let [sized, piped] =
        [Some(bytes.len() as u64), None].map(|size| read_npy(bytes, size).map_err(|error| error.to_string()));
    assert_eq!(sized, piped);
    sized
}

#[test]
fn every_type_reads_in_either_byte_order_and_any_version() {
    let cases: [(&str, &[u8], f64); 13] = [
        ("V2", &0xc020u16.to_le_bytes(), -2.5),
        ("b1", &[2], 1.0),
        ("i1", &[0xfe], -2.0),
        ("u1", &[0xfe], 254.0),
        ("i2", &(-300i16).to_le_bytes(), -300.0),
        ("u2", &40_000u16.to_le_bytes(), 40_000.0),
        ("i4", &(-70_000i32).to_le_bytes(), -70_000.0),
        ("u4", &3_000_000_000u32.to_le_bytes(), 3e9),
        ("i8", &(-1i64 << 40).to_le_bytes(), -(2f64.powi(40))),
        ("u8", &(1u64 << 63).to_le_bytes(), 2f64.powi(63)),
        ("f2", &0xc100u16.to_le_bytes(), -2.5),
        ("f4", &0.375f32.to_le_bytes(), 0.375),
        ("f8", &0.1f64.to_le_bytes(), 0.1),
    ];
    for (code, little, value) in cases {
        let big: Vec<u8> = little.iter().rev().copied().collect();
        for (version, order, data) in [(1, '<', little), (2, '>', &big), (3, '<', little)] {
            let array =
                read(&file(version, &header(&format!("'{order}{code}'"), "False", "(1,)"), data)).unwrap();
            assert_eq!(array.into_scalars::<f64>().unwrap(), [value], "{order}{code}");
        }
    }
}

#[test]
fn a_big_endian_complex_number_keeps_its_parts_in_order() {
    let data = [1f32.to_be_bytes(), 2f32.to_be_bytes()].concat();
    let array = read(&file(1, &header("'>c8'", "False", "()"), &data)).unwrap();
    assert_eq!((array.element(), array.shape()), (Complex::<f32>::TYPE, &[][..]));
    assert_eq!(array.into_scalars::<f32>().unwrap(), [1.0, 2.0]);
}

#[test]
fn fortran_order_becomes_row_major() {
    let data: Vec<u8> = (0..12).collect();
    let array = read(&file(1, &header("'|u1'", "True", "(2L, 3L, 2L)"), &data)).unwrap();
    assert_eq!(array.shape(), [2, 3, 2]);
    assert_eq!(array.into_scalars::<f32>().unwrap(), [0u8, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11].map(f32::from));
}

#[test]
fn each_bad_file_is_refused_with_its_cause() {
    let with = |descr, shape| file(1, &header(descr, "False", shape), &[0; 8]);
    for (bytes, cause) in [
        (vec![], "empty"),
        (b"1.0, 2.0".to_vec(), "not a .npy file"),
        (b"PK\x03\x04".to_vec(), "zip archive"),
        (file(4, "", &[]), "version 4.0"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(), "header claims 4294967295 bytes"),
        (with("'<f8'", "(1,)")[..30].to_vec(), "ends inside its header"),
        (with("'<f8'", "(1000000000000,)"), "promises 8000000000000 bytes"),
        (with("'<f4'", "(1,)"), "holds more"),
        (with("'<f8'", "(4294967296, 4294967296)"), "too large"),
        (with("'<f8'", "(0, 4294967296, 4294967296)"), "too large"),
        (with("'<f8'", "(-1,)"), "not a count"),
        (with("'<f8'", &format!("({})", "1,".repeat(65))), "65 axes"),
        (with("'|O'", "(1,)"), "\"|O\""),
        (with("'<f16'", "(1,)"), "\"<f16\""),
        (with(&"[".repeat(50_000), "(1,)"), "records"),
        (file(1, "{'descr': '<f8'}", &[]), "lacks"),
    ] {
        let error = read(&bytes).unwrap_err();
        assert!(error.contains(cause), "{error:?} does not mention {cause:?}");
    }
}

#[test]
fn a_shape_that_does_not_match_is_not_written() {
    assert!(write_npy(Vec::new(), &[2, 2], &[0f32; 3]).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_is_written_reads_back(shape in prop::collection::vec(0..4usize, 0..5)) {
        let data: Vec<_> = (0..shape.iter().product()).map(|index: usize| Complex::new(index as f64, 0.1)).collect();
        let mut bytes = Vec::new();
        write_npy(&mut bytes, &shape, &data).unwrap();
        prop_assert_eq!((bytes.len() - size_of_val(&data[..])) % 64, 0);
        let array = read(&bytes).unwrap();
        prop_assert_eq!(array.shape(), shape);
        prop_assert_eq!(array.into_scalars::<f64>().unwrap(), bytemuck::cast_slice::<_, f64>(&data));
    }

    #[test]
    fn a_damaged_file_is_refused_or_has_the_size_of_its_shape(damage in prop::collection::vec((0..70usize, any::<u8>()), 1..3)) {
        let mut bytes = file(1, &header("'<u2'", "True", "(2, 3)"), &[7; 12]);
        damage.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        if let Ok(array) = read(&bytes) {
            prop_assert_eq!(array.shape().iter().product::<usize>(), array.into_scalars::<f64>().unwrap().len());
        }
    }
}
