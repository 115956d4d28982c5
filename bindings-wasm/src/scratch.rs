//! Two buffers through which short text and numbers cross, several times quicker than as arguments
//! and results. The other end is `bindings-node/src/scratch.ts`.
//!
//! The module has one thread, and JavaScript touches them only between calls.

use wasm_bindgen::prelude::*;

#[repr(C)]
struct Scratch {
    numbers: [f64; 80],
    text: [u8; 8192],
}

static mut SCRATCH: Scratch = Scratch { numbers: [0.0; _], text: [0; _] };

#[wasm_bindgen]
pub fn scratch() -> *mut u8 {
    (&raw mut SCRATCH).cast()
}

/// Runs `read` on the text that JavaScript has put there. `read` must not [`give`].
#[inline(always)]
pub fn with_text<T>(length: usize, read: impl FnOnce(&str) -> T) -> T {
    // SAFETY: JavaScript has written that much UTF-8, and nothing writes while it is borrowed.
    read(unsafe {
        str::from_utf8_unchecked(core::slice::from_raw_parts(
            (&raw const SCRATCH.text).cast(),
            length,
        ))
    })
}

/// The first bytes that JavaScript has put there.
pub fn bytes<const N: usize>() -> [u8; N] {
    // SAFETY: nothing writes to the buffer meanwhile.
    core::array::from_fn(|at| unsafe { SCRATCH.text[at] })
}

/// Leaves text for JavaScript, and returns its length.
pub fn give(text: &[u8]) -> usize {
    // SAFETY: nothing else borrows the buffer.
    unsafe { SCRATCH.text[..text.len()].copy_from_slice(text) };
    text.len()
}

/// Leaves numbers for JavaScript, from the first place on.
#[derive(Default)]
pub struct Numbers(usize);

impl Numbers {
    pub fn push(&mut self, number: u64) {
        // SAFETY: the numbers are never borrowed.
        unsafe { SCRATCH.numbers[self.0] = number as i64 as f64 };
        self.0 += 1;
    }
}
