//! The JVM's way in, through JNI.

mod callbacks;
mod draws;
mod library;
mod quick;
mod quick_ids;
mod raw;
mod transport;
