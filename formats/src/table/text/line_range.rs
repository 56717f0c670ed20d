//! Reading only some of a file's lines.

use std::io::{self, Read};
use std::ops::RangeInclusive;

pub struct LineRange<R> {
    source: R,
    wanted: RangeInclusive<u64>,
    line: u64,
    after_return: bool,
}

impl<R> LineRange<R> {
    pub fn new(source: R, wanted: RangeInclusive<u64>) -> Self {
        Self { source, wanted, line: 1, after_return: false }
    }
}

impl<R: Read> Read for LineRange<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut kept = 0;
        while kept == 0 && self.line <= *self.wanted.end() {
            let count = self.source.read(buffer)?;
            if count == 0 {
                break;
            }
            for index in 0..count {
                let byte = buffer[index];
                if std::mem::replace(&mut self.after_return, byte == b'\r') && byte == b'\n' {
                    continue;
                }
                buffer[kept] = byte;
                kept += usize::from(self.wanted.contains(&self.line));
                self.line += u64::from(matches!(byte, b'\n' | b'\r'));
            }
        }
        Ok(kept)
    }
}
