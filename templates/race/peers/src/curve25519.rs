//! AWS-LC's X25519 and Ed25519, which on x86-64 are s2n-bignum's. The race's C calls them, and checks what they give.

use aws_lc_sys::{ED25519_sign, ED25519_verify, X25519};
use std::ffi::c_int;

/// # Safety
/// Each array has 32 bytes.
#[no_mangle]
pub unsafe extern "C" fn aws_lc_x25519(secret: *mut u8, private: *const u8, other: *const u8) -> c_int {
    X25519(secret, private, other)
}

/// # Safety
/// The signature and the pair of keys have 64 bytes, and the message 32.
#[no_mangle]
pub unsafe extern "C" fn aws_lc_ed25519_sign(signature: *mut u8, message: *const u8, keys: *const u8) -> c_int {
    ED25519_sign(signature, message, 32, keys)
}

/// # Safety
/// The signature has 64 bytes, and the message and the key 32.
#[no_mangle]
pub unsafe extern "C" fn aws_lc_ed25519_verify(signature: *const u8, message: *const u8, key: *const u8) -> c_int {
    ED25519_verify(message, 32, signature, key)
}
