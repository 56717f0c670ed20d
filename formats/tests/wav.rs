//! WAV files, well formed and not.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wavelane_core::ScalarType;
use wavelane_formats::{Sound, read_wav};

fn chunk(name: &[u8; 4], content: &[u8]) -> Vec<u8> {
    [name, &(content.len() as u32).to_le_bytes()[..], content, &[0][..content.len() % 2]].concat()
}

fn format(code: u16, channels: u16, bits: u16) -> Vec<u8> {
    [code, channels, 8000, 0, 0, 0, channels * bits.div_ceil(8), bits].map(u16::to_le_bytes).concat()
}

fn file(format: &[u8], data: &[u8]) -> Vec<u8> {
    [&b"RIFF\0\0\0\0WAVE"[..], &chunk(b"LIST", b"odd"), &chunk(b"fmt ", format), &chunk(b"data", data)]
        .concat()
}

/// Reads as from a file and as from a pipe, which must agree.
fn read(bytes: &[u8]) -> Result<Sound, String> {
    let [sized, piped] =
        [Some(bytes.len() as u64), None].map(|size| read_wav(bytes, size).map_err(|error| error.to_string()));
    assert_eq!(sized.as_ref().map(|sound| &sound.samples), piped.as_ref().map(|sound| &sound.samples));
    sized
}

fn values(bytes: &[u8]) -> Vec<f64> {
    read(bytes).unwrap().samples.into_scalars().unwrap()
}

#[test]
fn every_sample_type_is_scaled_to_one() {
    let cases: [(u16, u16, &[u8], ScalarType); 7] = [
        (1, 8, &[64], ScalarType::F32),
        (1, 12, &[0, 0xc0], ScalarType::F32),
        (1, 16, &[0, 0xc0], ScalarType::F32),
        (1, 24, &[0, 0, 0xc0], ScalarType::F32),
        (1, 32, &[0, 0, 0, 0xc0], ScalarType::F64),
        (3, 32, &(-0.5f32).to_le_bytes(), ScalarType::F32),
        (3, 64, &(-0.5f64).to_le_bytes(), ScalarType::F64),
    ];
    for (code, bits, data, scalar) in cases {
        let extensible =
            [&format(0xfffe, 1, bits)[..], &[0; 8], &u32::from(code).to_le_bytes(), &[0; 12]].concat();
        for bytes in [file(&format(code, 1, bits), data), file(&extensible, data)] {
            let sound = read(&bytes).unwrap();
            assert_eq!((sound.sample_rate, sound.samples.element().scalar()), (8000, scalar));
            assert_eq!(values(&bytes), [-0.5], "{code} {bits}");
        }
    }
}

#[test]
fn channels_become_rows() {
    let bytes = file(&format(1, 3, 8), &[128, 160, 192, 96, 64, 32]);
    assert_eq!(read(&bytes).unwrap().samples.shape(), [3, 2]);
    assert_eq!(values(&bytes), [0.0, -0.25, 0.25, -0.5, 0.5, -0.75]);
}

#[test]
fn long_streamed_and_big_endian_files() {
    let rest = [&chunk(b"fmt ", &format(1, 1, 8))[..], b"data\xff\xff\xff\xff\x40\xc0"].concat();
    assert_eq!(values(&[b"RIFF\xff\xff\xff\xffWAVE", &rest[..]].concat()), [-0.5, 0.5]);
    let sizes = chunk(b"ds64", &[0u64, 1, 1].map(u64::to_le_bytes).concat());
    assert_eq!(values(&[b"RF64\xff\xff\xff\xffWAVE", &sizes[..], &rest].concat()), [-0.5]);
    let format = [1u16, 1, 0, 8000, 0, 0, 2, 16].map(u16::to_be_bytes).concat();
    assert_eq!(
        values(&[&b"RIFX\0\0\0\0WAVEfmt \0\0\0\x10"[..], &format, b"data\0\0\0\x02\xc0\0"].concat()),
        [-0.5]
    );
}

/// A file whose `data` chunk states `size`, and whose RIFF size counts `later` bytes after that.
fn stating(size: u32, later: u32, format: &[u8], data: &[u8]) -> Vec<u8> {
    let riff = size.saturating_add(36 + size % 2 + later).to_le_bytes();
    [b"RIFF", &riff[..], b"WAVE", &chunk(b"fmt ", format), b"data", &size.to_le_bytes(), data].concat()
}

#[test]
fn the_placeholders_of_writers_to_a_pipe_mean_all_that_follows() {
    // As flac 1.4, SoX 14.4, LAME 3.100, arecord 1.2 and FFmpeg 5.1 write them.
    for size in [0, 0x7fff_f000, 0x7fff_ffff, 0x8000_0000, u32::MAX] {
        assert_eq!(values(&stating(size, 0, &format(1, 1, 16), &[0, 0x40, 0, 0])), [0.5, 0.0], "{size:#x}");
        assert!(
            read(&stating(size, 0, &format(1, 2, 16), &[1; 6])).unwrap_err().contains("middle of a frame")
        );
    }
    // SoX rounds its own down to whole frames, and pads an odd number of bytes.
    assert_eq!(values(&stating(0x7fff_effc, 0, &format(1, 2, 24), &[0, 0, 0x40, 0, 0, 0])), [0.5, 0.0]);
    assert_eq!(values(&stating(0x7fff_efff, 0, &format(1, 1, 24), &[0, 0, 0x40, 0])), [0.5]);
    assert_eq!(values(&stating(0x7fff_f000, 0, &format(1, 1, 8), &[0, 64])), [-1.0, -0.5]);
    assert!(read(&stating(0x7fff_f000, 0, &format(1, 1, 8), &[64, 0])).unwrap_err().contains("or padding"));

    let rest =
        [&chunk(b"ds64", &[0; 28])[..], &chunk(b"fmt ", &format(1, 1, 8)), b"data\xff\xff\xff\xff\x40"];
    assert_eq!(values(&[b"RF64\xff\xff\xff\xffWAVE", &rest.concat()[..]].concat()), [-0.5]);
}

#[test]
fn a_true_size_is_no_placeholder() {
    let (mono, tags) = (format(1, 1, 16), chunk(b"LIST", b"INFO"));
    assert!(read(&stating(0, 12, &mono, &tags)).unwrap_err().contains("no samples"));
    for (size, later) in [(0x8000_0000, 12), (0x7fff_f002, 0), (0x4000_0000, 0)] {
        assert!(
            read(&stating(size, later, &mono, &[1; 4])).unwrap_err().contains("holds only 4"),
            "{size:#x}"
        );
    }
}

#[test]
fn faults_are_named() {
    let whole = file(&format(1, 1, 16), &[0; 8]);
    for (bytes, cause) in [
        (whole[..whole.len() - 2].to_vec(), "promises 8 bytes of samples, but the file holds only 6"),
        (whole[..30].to_vec(), "ends before"),
        (file(&format(1, 2, 16), &[0; 6]), "middle of a frame"),
        (file(&format(1, 0, 16), &[0; 2]), "0 channels"),
        (file(&format(7, 1, 8), &[0; 2]), "compressed"),
        (file(&format(3, 1, 16), &[0; 2]), "16 bits"),
        (file(&format(1, 1, 16), &[]), "no samples"),
    ] {
        assert!(read(&bytes).unwrap_err().contains(cause), "{cause}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_damage_panics(changes in proptest::collection::vec((0..80usize, any::<u8>()), 0..4), len in 0..160usize) {
        let mut bytes = file(&format(1, 2, 24), &[7; 24]);
        changes.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        bytes.truncate(len);
        if let Ok(sound) = read(&bytes) {
            prop_assert!(sound.samples.shape().iter().product::<usize>() < bytes.len());
        }
    }
}
