//! The quickest calls again, through JNI, for `Direct.java`. One through JNA costs 30 to 200 times
//! as much.
//!
//! Each gives -1 or null for anything out of the ordinary, and Java then asks uniffi, which waits
//! and explains errors. Objects come as the addresses of uniffi's, which Java keeps alive.

use std::{ffi::CStr, ptr};

use jni_sys::{JNIEnv, JNINativeMethod, jclass, jlongArray, jstring};
use tickmint::{CheckDigit, TextForm};

use crate::{
    engine::Engine,
    orders::RawFormat,
    values::{RawLayout, RawScrambler},
};

type Env = *mut JNIEnv;

/// Longer text is rare enough to leave to uniffi.
const LONGEST: usize = 64;

pub fn address_of<T>(object: &T) -> i64 {
    ptr::from_ref(object).expose_provenance() as i64
}

/// # Safety
/// `address` is from [`address_of`], of a `T` that outlives the call.
unsafe fn at<'a, T>(address: i64) -> &'a T {
    // SAFETY: the caller's promise.
    unsafe { &*ptr::with_exposed_provenance(address as usize) }
}

/// What `read` makes of a string, if that is short and ASCII.
///
/// # Safety
/// `env` is this thread's, and `text` is a string.
#[inline(always)]
unsafe fn with_text(env: Env, text: jstring, read: impl FnOnce(&str) -> Option<i64>) -> i64 {
    let mut bytes = [0_u8; LONGEST * 3 + 1];
    // SAFETY: a character becomes three bytes at most, and a zero follows them.
    let length = unsafe {
        let length = ((**env).v1_2.GetStringLength)(env, text);
        if length as usize > LONGEST {
            return -1;
        }
        ((**env).v1_2.GetStringUTFRegion)(env, text, 0, length, bytes.as_mut_ptr().cast());
        length as usize
    };
    let ascii = Some(&bytes[..length]).filter(|bytes| bytes.is_ascii());
    // SAFETY: ASCII is UTF-8.
    ascii.and_then(|ascii| read(unsafe { str::from_utf8_unchecked(ascii) })).unwrap_or(-1)
}

unsafe extern "system" fn next(_: Env, _: jclass, engine: i64, remote: i64) -> i64 {
    // SAFETY: see the module.
    unsafe { at::<Engine>(engine) }.driver.try_promptly(remote.try_into().ok()).unwrap_or(-1)
}

unsafe extern "system" fn digit_matches(env: Env, _: jclass, way: i32, text: jstring) -> i64 {
    let way = CheckDigit::ALL[way as usize];
    // SAFETY: the JVM has checked the types, and Java that the text is not null.
    unsafe { with_text(env, text, |text| Some(way.is_valid(text.as_bytes()).into())) }
}

unsafe extern "system" fn accepts(env: Env, _: jclass, format: i64, text: jstring) -> i64 {
    // SAFETY: as in `next` and `digit_matches`.
    unsafe { with_text(env, text, |text| Some(at::<RawFormat>(format).0.is_valid(text).into())) }
}

unsafe extern "system" fn read_id(env: Env, _: jclass, form: i32, text: jstring) -> i64 {
    let form = TextForm::ALL[form as usize];
    // SAFETY: as in `digit_matches`.
    unsafe { with_text(env, text, |text| form.decode(text).ok()?.try_into().ok()) }
}

unsafe extern "system" fn write_id(
    env: Env,
    _: jclass,
    form: i32,
    id: i64,
    fixed: bool,
) -> jstring {
    let text = TextForm::ALL[form as usize].encode(id as u64, fixed);
    let mut bytes = [0_u8; 32];
    bytes[..text.as_bytes().len()].copy_from_slice(text.as_bytes());
    // SAFETY: the bytes are ASCII, and end with a zero.
    unsafe { ((**env).v1_2.NewStringUTF)(env, bytes.as_ptr().cast()) }
}

/// Returns the time, and writes worker, sequence and each field to `rest`.
unsafe extern "system" fn decode(
    env: Env,
    _: jclass,
    layout: i64,
    id: i64,
    rest: jlongArray,
) -> i64 {
    // SAFETY: see the module.
    let Ok(parts) = unsafe { at::<RawLayout>(layout) }.0.decode(id) else { return -1 };
    let (mut values, mut count) = ([0; 64], 0);
    for value in
        [parts.worker, parts.sequence].into_iter().chain(parts.fields().map(|field| field.1))
    {
        values[count] = value as i64;
        count += 1;
    }
    // SAFETY: `count` values are there, and the JVM checks the array's bounds.
    unsafe { ((**env).v1_2.SetLongArrayRegion)(env, rest, 0, count as i32, values.as_ptr()) };
    parts.unix_ms
}

unsafe extern "system" fn scramble(_: Env, _: jclass, by: i64, id: i64, forward: bool) -> i64 {
    // SAFETY: see the module.
    unsafe { at::<RawScrambler>(by) }.apply(id, forward).unwrap_or(-1)
}

unsafe extern "C" fn register(env: Env, class: jclass) -> i32 {
    let method = |name: &CStr, signature: &CStr, function: *const ()| JNINativeMethod {
        name: name.as_ptr().cast_mut(),
        signature: signature.as_ptr().cast_mut(),
        fnPtr: function.cast_mut().cast(),
    };
    let methods = [
        method(c"next", c"(JJ)J", next as _),
        method(c"digitMatches", c"(ILjava/lang/String;)J", digit_matches as _),
        method(c"accepts", c"(JLjava/lang/String;)J", accepts as _),
        method(c"readId", c"(ILjava/lang/String;)J", read_id as _),
        method(c"writeId", c"(IJZ)Ljava/lang/String;", write_id as _),
        method(c"decode", c"(JJ[J)J", decode as _),
        method(c"scramble", c"(JJZ)J", scramble as _),
    ];
    // SAFETY: each signature is that of its function, and the JVM only reads the names.
    unsafe { ((**env).v1_2.RegisterNatives)(env, class, methods.as_ptr(), methods.len() as i32) }
}

/// The address of a function that binds the methods of `Direct`. Going by address, they are sure to
/// be in the same copy of this library as uniffi's.
#[uniffi::export]
fn direct_registrar() -> i64 {
    (register as *const ()).expose_provenance() as i64
}
