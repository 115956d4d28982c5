//! Passing objects, strings and arrays in the quick calls.
//!
//! This goes through the JVM's own table of functions. The `jni` crate's wrappers ask for a pending
//! exception before and after each, which costs as much as the rest of such a call.

use std::{
    mem::{self, MaybeUninit},
    ptr, slice,
};

use jni::{
    EnvUnowned as Env,
    objects::{JLongArray, JObject, JString},
    sys::{JNIEnv, jobject},
};
use tickmint::driver::guard;

/// Longer text is rare enough to leave to uniffi.
const LONGEST: usize = 256;

/// Declares `METHODS`, for the functions of these names.
macro_rules! methods {
    ($($name:ident($($arguments:tt)*) -> $result:ident;)+) => {
        pub const METHODS: &[jni::NativeMethod] = &[$(jni::native_method! {
            static raw fn $name($($arguments)*) -> $result,
            abi_check = UnsafeNever,
        }),+];
    };
}
pub(super) use methods;

/// # Safety
/// `address` is that of a `T`, from an object's `address` method. That object's Java side is
/// reachable until the call has returned.
pub unsafe fn at<'a, T>(address: i64) -> &'a T {
    // SAFETY: the caller's promise.
    unsafe { &*ptr::with_exposed_provenance(address as usize) }
}

#[inline(always)]
pub fn or_minus_one(work: impl FnOnce() -> Option<i64>) -> i64 {
    guard(work).ok().flatten().unwrap_or(-1)
}

/// What `read` makes of a string, or -1 unless that is short and ASCII.
///
/// # Safety
/// `text` has `length` characters. Asking for the length here would cost a quarter of the call.
#[inline(always)]
pub unsafe fn with_text(
    env: &Env,
    text: JString,
    length: i32,
    read: impl FnOnce(&str) -> Option<i64>,
) -> i64 {
    if length as usize > LONGEST {
        return -1;
    }
    let (env, mut buffer) = (env.as_raw(), MaybeUninit::<[u8; LONGEST * 3 + 1]>::uninit());
    // SAFETY: each character becomes one to three bytes, and a zero follows them.
    let bytes = unsafe {
        ((**env).v1_2.GetStringUTFRegion)(
            env,
            text.as_raw(),
            0,
            length,
            buffer.as_mut_ptr().cast(),
        );
        slice::from_raw_parts(buffer.as_ptr().cast::<u8>(), length as usize)
    };
    // SAFETY: ASCII is UTF-8.
    or_minus_one(|| bytes.is_ascii().then(|| read(unsafe { str::from_utf8_unchecked(bytes) }))?)
}

/// A Java string, or null with an exception pending if there is no memory for it.
///
/// # Safety
/// `bytes` are ASCII, and one of them is a zero.
#[inline(always)]
pub unsafe fn new_string<'a>(env: &Env<'a>, bytes: &[u8]) -> JString<'a> {
    let env = env.as_raw();
    // SAFETY: the caller's promise. `JString` is a transparent wrapper of a local reference.
    unsafe { mem::transmute(((**env).v1_2.NewStringUTF)(env, bytes.as_ptr().cast())) }
}

/// Writes up to 80 values to the start of an array.
#[inline(always)]
pub fn give(env: &Env, array: &JLongArray, values: impl Iterator<Item = u64>) {
    let (env, mut buffer) = (env.as_raw(), [MaybeUninit::uninit(); 80]);
    let count = buffer.iter_mut().zip(values).map(|(slot, value)| _ = slot.write(value)).count();
    // SAFETY: that many values are written, and the JVM checks that the array has room for them.
    unsafe {
        ((**env).v1_2.SetLongArrayRegion)(
            env,
            array.as_raw(),
            0,
            count as i32,
            buffer.as_ptr().cast(),
        );
    }
}

/// What `write` gives as a Java string, or null.
///
/// # Safety
/// The text is ASCII.
#[inline(always)]
pub unsafe fn or_null<'a>(env: &Env<'a>, write: impl FnOnce() -> Option<String>) -> JString<'a> {
    let Ok(Some(mut text)) = guard(write) else { return JString::default() };
    text.push('\0');
    // SAFETY: the caller's promise.
    unsafe { new_string(env, text.as_bytes()) }
}

#[inline(always)]
pub fn new_longs<'a>(env: &Env<'a>, values: &[i64]) -> JObject<'a> {
    // SAFETY: both functions are for arrays of `long`.
    unsafe {
        let jni = &(**env.as_raw()).v1_2;
        new_array(env, values, jni.NewLongArray, jni.SetLongArrayRegion)
    }
}

pub fn new_bytes<'a>(env: &Env<'a>, values: &[i8]) -> JObject<'a> {
    // SAFETY: both functions are for arrays of `byte`.
    unsafe {
        let jni = &(**env.as_raw()).v1_2;
        new_array(env, values, jni.NewByteArray, jni.SetByteArrayRegion)
    }
}

/// A Java array, or null with an exception pending if there is no memory for it.
///
/// # Safety
/// `new` and `fill` are the JVM's functions for arrays of `T`.
#[inline(always)]
unsafe fn new_array<'a, T>(
    env: &Env<'a>,
    values: &[T],
    new: unsafe extern "system" fn(*mut JNIEnv, i32) -> jobject,
    fill: unsafe extern "system" fn(*mut JNIEnv, jobject, i32, i32, *const T),
) -> JObject<'a> {
    let (env, length) = (env.as_raw(), values.len() as i32);
    // SAFETY: the array has room. `JObject` is a transparent wrapper of a local reference.
    unsafe {
        let array = new(env, length);
        if !array.is_null() {
            fill(env, array, 0, length, values.as_ptr());
        }
        mem::transmute(array)
    }
}
