//! The quickest calls again, through JNI, for `Direct.java`. One through JNA costs 30 to 200 times
//! as much.
//!
//! Each gives -1 or null for anything out of the ordinary, and Java then asks uniffi, which waits
//! and explains errors. Objects come as the addresses of uniffi's, which Java keeps alive.

use std::{cell::Cell, ffi::CStr, mem::MaybeUninit, ptr, slice};

use jni_sys::{JNIEnv, JNINativeMethod, jclass, jlongArray, jobject, jstring};
use tickmint::{CheckDigit, Civil, Error, TextForm};
use tickmint_core::wire::{self, Want};

use crate::{
    engine::{Engine, runs},
    orders::RawFormat,
    values::{RawLayout, RawScrambler},
};

type Env = *mut JNIEnv;

/// Longer text is rare enough to leave to uniffi.
const LONGEST: usize = 256;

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
/// `env` is this thread's, and `text` is a string of `length` characters. Asking for the length
/// here would cost a quarter of the call.
#[inline(always)]
unsafe fn with_text<T>(
    env: Env,
    text: jstring,
    length: i32,
    read: impl FnOnce(&str) -> Option<T>,
) -> Option<T> {
    if length as usize > LONGEST {
        return None;
    }
    let mut buffer = MaybeUninit::<[u8; LONGEST * 3 + 1]>::uninit();
    // SAFETY: each character becomes one to three bytes, and a zero follows them.
    let bytes = unsafe {
        ((**env).v1_2.GetStringUTFRegion)(env, text, 0, length, buffer.as_mut_ptr().cast());
        slice::from_raw_parts(buffer.as_ptr().cast::<u8>(), length as usize)
    };
    // SAFETY: ASCII is UTF-8.
    bytes.is_ascii().then(|| read(unsafe { str::from_utf8_unchecked(bytes) }))?
}

/// # Safety
/// `env` is this thread's, and `array` has room for the values, of which there are 80 at most.
#[inline(always)]
unsafe fn give(env: Env, array: jlongArray, values: impl Iterator<Item = u64>) {
    let mut buffer = [MaybeUninit::uninit(); 80];
    let count = buffer.iter_mut().zip(values).map(|(slot, value)| _ = slot.write(value)).count();
    // SAFETY: that many are written.
    unsafe {
        ((**env).v1_2.SetLongArrayRegion)(env, array, 0, count as i32, buffer.as_ptr().cast())
    };
}

thread_local!(static FAILURE: Cell<Option<Error>> = const { Cell::new(None) });

/// Fails as the latest call on this thread did that could not simply be made again.
#[uniffi::export]
fn direct_failure() -> crate::Result<()> {
    FAILURE.take().map_or(Ok(()), |error| Err(error.into()))
}

/// Gives the text, or else first, count and step of each run. It may block.
unsafe extern "system" fn draw(
    env: Env,
    _: jclass,
    engine: i64,
    want: i32,
    count: i32,
    argument: jstring,
    length: i32,
) -> jobject {
    // SAFETY: as in `next` and `digit_matches`. The text is ASCII, and the array has room.
    unsafe {
        let (driver, want) = (&at::<Engine>(engine).driver, Want::from_index(want as u32));
        let start =
            |argument: &str| Some(wire::call(driver.config(), want, count.into(), argument));
        let Some(call) = with_text(env, argument, length, start) else { return ptr::null_mut() };
        match call.and_then(|call| driver.finish(call)) {
            Ok(call) if want == Want::Values => {
                let runs = runs(&call);
                let array = ((**env).v1_2.NewLongArray)(env, runs.len() as i32);
                if !array.is_null() {
                    ((**env).v1_2.SetLongArrayRegion)(
                        env,
                        array,
                        0,
                        runs.len() as i32,
                        runs.as_ptr(),
                    );
                }
                array
            }
            Ok(call) => ((**env).v1_2.NewStringUTF)(env, (call.into_text() + "\0").as_ptr().cast()),
            Err(error) => {
                FAILURE.set(Some(error));
                ptr::null_mut()
            }
        }
    }
}

unsafe extern "system" fn next(_: Env, _: jclass, engine: i64, remote: i64) -> i64 {
    // SAFETY: see the module.
    unsafe { at::<Engine>(engine) }.driver.try_promptly(remote.try_into().ok()).unwrap_or(-1)
}

unsafe extern "system" fn digit_matches(
    env: Env,
    _: jclass,
    way: i32,
    text: jstring,
    length: i32,
) -> i64 {
    let check = |text: &str| Some(CheckDigit::ALL[way as usize].is_valid(text.as_bytes()).into());
    // SAFETY: the JVM has checked the types, and Java has asked the text for its length.
    unsafe { with_text(env, text, length, check) }.unwrap_or(-1)
}

unsafe extern "system" fn accepts(
    env: Env,
    _: jclass,
    format: i64,
    text: jstring,
    length: i32,
) -> i64 {
    // SAFETY: as in `next` and `digit_matches`.
    unsafe {
        with_text(env, text, length, |text| Some(at::<RawFormat>(format).0.is_valid(text).into()))
    }
    .unwrap_or(-1)
}

/// For a number just as it was issued: returns its format's index, and writes the serial, the
/// period (or -1) and each field to `rest`.
unsafe extern "system" fn parse(
    env: Env,
    _: jclass,
    format: i64,
    text: jstring,
    length: i32,
    rest: jlongArray,
) -> i64 {
    // SAFETY: as in `accepts`. Java makes room for any format's fields.
    unsafe {
        let parser = &at::<RawFormat>(format).0;
        let parse = |text: &str| parser.parse(text).ok().filter(|order| order.text == text);
        with_text(env, text, length, parse).map_or(-1, |order| {
            let period_ms = order.period.and_then(Civil::to_ms).unwrap_or(-1);
            give(
                env,
                rest,
                [order.serial, period_ms as u64]
                    .into_iter()
                    .chain(order.fields().map(|field| field.1)),
            );
            parser.index_of(&order) as i64
        })
    }
}

unsafe extern "system" fn read_id(
    env: Env,
    _: jclass,
    form: i32,
    text: jstring,
    length: i32,
) -> i64 {
    let read = |text: &str| TextForm::ALL[form as usize].decode(text).ok()?.try_into().ok();
    // SAFETY: as in `digit_matches`.
    unsafe { with_text(env, text, length, read) }.unwrap_or(-1)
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
    let fields = parts.fields().map(|field| field.1);
    // SAFETY: Java makes room for the fields, of which a layout has under 64.
    unsafe { give(env, rest, [parts.worker, parts.sequence].into_iter().chain(fields)) };
    parts.unix_ms
}

/// Replaces the IDs in `column` by their times.
unsafe extern "system" fn unix_ms_array(
    env: Env,
    _: jclass,
    layout: i64,
    column: jlongArray,
    length: i32,
) -> i64 {
    // SAFETY: as in `decode`. The array is Java's own copy, and the JVM is not called while it is held.
    let replaced = unsafe {
        let ids = ((**env).v1_2.GetPrimitiveArrayCritical)(env, column, ptr::null_mut());
        if ids.is_null() {
            return -1;
        }
        let replaced = at::<RawLayout>(layout)
            .0
            .replace_by_unix_ms(slice::from_raw_parts_mut(ids.cast(), length as usize));
        ((**env).v1_2.ReleasePrimitiveArrayCritical)(env, column, ids, 0);
        replaced
    };
    replaced.map_err(|error| FAILURE.set(Some(error))).map_or(-1, |()| 0)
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
        method(c"digitMatches", c"(ILjava/lang/String;I)J", digit_matches as _),
        method(c"accepts", c"(JLjava/lang/String;I)J", accepts as _),
        method(c"readId", c"(ILjava/lang/String;I)J", read_id as _),
        method(c"writeId", c"(IJZ)Ljava/lang/String;", write_id as _),
        method(c"decode", c"(JJ[J)J", decode as _),
        method(c"draw", c"(JIILjava/lang/String;I)Ljava/lang/Object;", draw as _),
        method(c"parse", c"(JLjava/lang/String;I[J)J", parse as _),
        method(c"unixMsArray", c"(J[JI)J", unix_ms_array as _),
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
