//! uniffi's generator, kept out of the lock file that packages are built from.

fn main() {
    uniffi::uniffi_bindgen_main();
}
