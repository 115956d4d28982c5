//! Sets the linker flags of an addon, which also keep it loaded while refill threads run.

fn main() {
    napi_build::setup();
}
