//! Enters AWS-LC and c-xs233 in the race, where they have the curve. The race has one thread.

mod aws_lc;
mod curve25519;
mod xs233;

use std::ffi::{c_char, c_int, CStr};
use std::slice;

/// Runs on the sample with this index, and returns whether it succeeded.
type Call = unsafe extern "C" fn(usize) -> c_int;
type Enter = unsafe extern "C" fn(operation: *const c_char, name: *const c_char, call: Call);

struct Sample {
    private: &'static [u8],
    public: &'static [u8],
    digest: &'static [u8],
    signature: &'static [u8],
    other: &'static [u8],
}

struct Contender {
    operation: &'static CStr,
    name: &'static CStr,
    call: Call,
}

/// # Safety
/// `samples` is the race's array of `count` samples, and `order` has `scalar_bytes` bytes, big-endian.
#[no_mangle]
pub unsafe extern "C" fn enter_peers(
    samples: *const u8,
    count: usize,
    order: *const u8,
    scalar_bytes: usize,
    key_bytes: usize,
    enter: Enter,
) {
    let mut next = samples;
    let mut take = |length| {
        let bytes = slice::from_raw_parts(next, length);
        next = next.add(length);
        bytes
    };
    let samples: Vec<Sample> = (0..count)
        .map(|_| Sample {
            private: take(scalar_bytes),
            public: take(key_bytes),
            digest: take(32),
            signature: take(2 * scalar_bytes),
            other: take(key_bytes),
        })
        .collect();
    let samples = samples.leak();
    let order = slice::from_raw_parts(order, scalar_bytes);
    for contender in aws_lc::contenders(samples).into_iter().chain(xs233::contenders(samples, order)) {
        enter(contender.operation.as_ptr(), contender.name.as_ptr(), contender.call);
    }
}
