//! The fast path, as bare Node-API functions that each carry their generator.
//!
//! napi-rs tracks the borrow of every handle that it is passed, at three times the cost of the call.

use std::{ffi::c_void, ptr::null_mut, rc::Rc};

use napi::{bindgen_prelude::*, sys::*};
use tickmint::{TextForm, driver::Driver};

/// `quick`, `quickText` and `quickAbove` of `src/engine.ts`.
pub fn functions<'env>(env: &'env Env, driver: &Rc<Driver>) -> Result<Vec<Unknown<'env>>> {
    let make = |callback| {
        let (env, mut function) = (env.raw(), null_mut());
        let data = Rc::into_raw(driver.clone()).cast_mut().cast();
        // SAFETY: `data` owns a reference until the function is collected, on this thread.
        unsafe {
            check_status!(napi_create_function(
                env,
                c"".as_ptr(),
                0,
                Some(callback),
                data,
                &mut function
            ))?;
            check_status!(napi_add_finalizer(
                env,
                function,
                data,
                Some(release),
                null_mut(),
                null_mut()
            ))?;
            Unknown::from_napi_value(env, function)
        }
    };
    [quick, quick_text, quick_above].into_iter().map(make).collect()
}

unsafe extern "C" fn release(_: napi_env, data: *mut c_void, _: *mut c_void) {
    // SAFETY: this is the reference that `functions` gave away.
    drop(unsafe { Rc::<Driver>::from_raw(data.cast_const().cast()) });
}

/// Returns what `write` makes of the value that `take` gives, or else `undefined`.
///
/// # Safety
/// `env` and `info` are those of a call of one of the [`functions`].
#[inline(always)]
unsafe fn serve<const ARGUMENTS: usize>(
    env: napi_env,
    info: napi_callback_info,
    take: impl FnOnce(&Driver, [napi_value; ARGUMENTS]) -> Option<i64>,
    write: impl FnOnce(i64, &mut napi_value) -> napi_status,
) -> napi_value {
    let (mut count, mut arguments) = (ARGUMENTS, [null_mut(); ARGUMENTS]);
    let (mut data, mut result) = (null_mut(), null_mut());
    // SAFETY: there is room for `count` arguments, and the running function keeps `data` alive.
    let driver = unsafe {
        napi_get_cb_info(env, info, &mut count, arguments.as_mut_ptr(), null_mut(), &mut data);
        data.cast::<Driver>().as_ref()
    };
    driver.and_then(|driver| take(driver, arguments)).map(|value| write(value, &mut result));
    result
}

unsafe extern "C" fn quick(env: napi_env, info: napi_callback_info) -> napi_value {
    // SAFETY: Node calls this with a live `env` and `info`.
    unsafe {
        serve(
            env,
            info,
            |driver, []| driver.try_promptly(None),
            |id, out| napi_create_bigint_int64(env, id, out),
        )
    }
}

unsafe extern "C" fn quick_text(env: napi_env, info: napi_callback_info) -> napi_value {
    // SAFETY: as in `quick`, and the digits are copied before the call returns.
    unsafe {
        serve(
            env,
            info,
            |driver, []| driver.try_promptly(None),
            |id, out| {
                let text = TextForm::Decimal.encode(id as u64, false);
                let digits = text.as_bytes();
                napi_create_string_latin1(env, digits.as_ptr().cast(), digits.len() as isize, out)
            },
        )
    }
}

unsafe extern "C" fn quick_above(env: napi_env, info: napi_callback_info) -> napi_value {
    // SAFETY: as in `quick`, and the pointers are to live variables.
    unsafe {
        let take = |driver: &Driver, [argument]: [napi_value; 1]| {
            let (mut remote, mut lossless) = (0, false);
            napi_get_value_bigint_uint64(env, argument, &mut remote, &mut lossless);
            lossless.then(|| driver.try_promptly(Some(remote)))?
        };
        serve(env, info, take, |stamp, out| napi_create_bigint_int64(env, stamp, out))
    }
}
