//! Loading, for `Library.java` and `Resident.java`.
//!
//! The JVM ties a library to one class loader, and unloads it with that loader even if threads are
//! still running in it. So this library keeps itself loaded, and binds the methods of each loader.

use std::{mem, sync::OnceLock};

use jni::{
    Env, EnvUnowned, NativeMethod,
    errors::{Error, Result, ThrowRuntimeExAndDefault},
    native_method,
    objects::{JByteArray, JClass, JClassLoader, JString},
    strings::JNIStr,
};
use libloading::Library;
use tickmint::driver::Positions;
use uniffi::RustCallStatus;

use super::{callbacks, draws, quick, quick_ids, transport};

type Binder = for<'local> extern "system" fn(EnvUnowned<'local>, JClass<'local>);

static ITSELF: OnceLock<Library> = OnceLock::new();

// The JVM finds these four by their names, in the loader that has loaded the library.
const _: [NativeMethod; 4] = [
    native_method! {
        java_type = "dev.tickmint.internal.Library",
        static extern fn keep(path: JString) -> jlong,
    },
    native_method! {
        java_type = "dev.tickmint.internal.Library",
        static extern fn define(class_file: jbyte[]) -> JClass,
    },
    native_method! {
        java_type = "dev.tickmint.internal.Library",
        static extern fn positions() -> jlong,
    },
    native_method! {
        java_type = "dev.tickmint.internal.Library",
        static extern fn share_positions(positions: jlong),
    },
];

const LIBRARY: [NativeMethod; 5] = [
    native_method! { static fn find(symbol: JString) -> jlong },
    native_method! { static fn bind_quick(quick: JClass) },
    callbacks::HOST,
    transport::CALL,
    transport::CLONE_HANDLE,
];

const RESIDENT: [NativeMethod; 2] = [
    native_method! { static fn bind(function: jlong, library: JClass) },
    native_method! { static fn free(function: jlong, handle: jlong) },
];

fn keep(env: &mut Env, _: JClass, path: JString) -> Result<i64> {
    // SAFETY: the path is that of this library, which is loaded, so no initialiser runs.
    let library = unsafe { Library::new(path.try_to_string(env)?) };
    let library = library.map_err(|_| Error::NullPtr("the library's own handle"))?;
    ITSELF.get_or_init(|| library);
    Ok(bind_library as Binder as usize as i64)
}

fn define<'local>(env: &mut Env<'local>, _: JClass, file: JByteArray) -> Result<JClass<'local>> {
    let file = env.convert_byte_array(file)?;
    let resident = env.define_class(None::<&JNIStr>, JClassLoader::null(), &file)?;
    register(env, &resident, &RESIDENT)?;
    Ok(resident)
}

fn positions(_: &mut Env, _: JClass) -> Result<i64> {
    Ok(tickmint::driver::own_positions as Positions as usize as i64)
}

fn share_positions(_: &mut Env, _: JClass, positions: i64) -> Result<()> {
    // SAFETY: the address is from `positions`, in a library that is never unloaded.
    tickmint::driver::share_positions(unsafe {
        mem::transmute::<usize, Positions>(positions as usize)
    });
    Ok(())
}

fn bind(env: &mut Env, _: JClass, function: i64, library: JClass) -> Result<()> {
    // SAFETY: the address is from `keep`, in a library that is never unloaded. The environment is
    // this thread's, and is not used again before the function has returned.
    unsafe {
        mem::transmute::<usize, Binder>(function as usize)(
            EnvUnowned::from_raw(env.get_raw()),
            library,
        );
    }
    Ok(())
}

extern "system" fn bind_library<'local>(mut env: EnvUnowned<'local>, class: JClass<'local>) {
    env.with_env(|env| register(env, &class, &LIBRARY)).resolve::<ThrowRuntimeExAndDefault>();
}

fn bind_quick(env: &mut Env, _: JClass, class: JClass) -> Result<()> {
    register(env, &class, quick::METHODS)?;
    register(env, &class, quick_ids::METHODS)?;
    register(env, &class, draws::METHODS)
}

fn register(env: &mut Env, class: &JClass, methods: &[NativeMethod]) -> Result<()> {
    // SAFETY: `native_method!` derives each signature from its function, and the JVM refuses one
    // that the class does not declare. All the methods are static on both sides.
    unsafe { env.register_native_methods(class, methods) }
}

fn find(env: &mut Env, _: JClass, symbol: JString) -> Result<i64> {
    let symbol = symbol.try_to_string(env)?;
    // SAFETY: only the symbol's address is read.
    let address = ITSELF.get().and_then(|itself| unsafe { itself.get::<usize>(&symbol) }.ok());
    Ok(*address.ok_or(Error::NoSuchMethod(symbol))? as i64)
}

fn free(_: &mut Env, _: JClass, function: i64, handle: i64) -> Result<()> {
    type Free = extern "C" fn(i64, &mut RustCallStatus);
    // SAFETY: the generated code gives the function by which uniffi frees this kind of handle, and
    // the cleaner runs it once.
    let free = unsafe { mem::transmute::<usize, Free>(function as usize) };
    free(handle, &mut RustCallStatus::default());
    Ok(())
}
