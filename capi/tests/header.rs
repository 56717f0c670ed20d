//! The checked-in header is the one that the source gives. `WAVELANE_WRITE_HEADER=1` rewrites it.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let builder = cbindgen::Builder::new().with_config(cbindgen::Config::from_root_or_default(root));
    let (path, mut generated) = (root.join("include/wavelane.h"), Vec::new());
    builder.with_src(root.join("src/lib.rs")).generate().unwrap().write(&mut generated);
    if env::var_os("WAVELANE_WRITE_HEADER").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    assert_eq!(fs::read_to_string(path).unwrap(), String::from_utf8(generated).unwrap());
}
