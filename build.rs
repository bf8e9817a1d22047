use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    napi_build::setup();
    // napi's macros describe each export here as they expand, so `npm run types` needs no compilation of its own.
    let folder = Path::new(&env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("types");
    println!("cargo::rustc-env=NAPI_TYPE_DEF_TMP_FOLDER={}", folder.display());
    fs::create_dir_all(folder)
}
