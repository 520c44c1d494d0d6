//! AWS-LC, through the same functions as OpenSSL.

use crate::{Call, Contender, Sample};
use aws_lc_sys::*;
use std::ffi::c_int;
use std::ptr::{null, null_mut};

struct Prepared {
    samples: &'static [Sample],
    key: *mut EC_KEY,
    signatures: Vec<*mut ECDSA_SIG>,
    others: Vec<*mut EC_POINT>,
}

static mut PREPARED: *const Prepared = null();

unsafe fn number(bytes: &[u8]) -> *mut BIGNUM {
    BN_bin2bn(bytes.as_ptr(), bytes.len(), null_mut())
}

unsafe fn point(group: *const EC_GROUP, bytes: &[u8]) -> Option<*mut EC_POINT> {
    let point = EC_POINT_new(group);
    (EC_POINT_oct2point(group, point, bytes.as_ptr(), bytes.len(), null_mut()) == 1).then_some(point)
}

unsafe fn signature(bytes: &[u8]) -> *mut ECDSA_SIG {
    let (signature, (r, s)) = (ECDSA_SIG_new(), bytes.split_at(bytes.len() / 2));
    ECDSA_SIG_set0(signature, number(r), number(s));
    signature
}

/// None unless the samples' points lie on this curve.
unsafe fn prepare(samples: &'static [Sample], curve: c_int) -> Option<Prepared> {
    let key = EC_KEY_new_by_curve_name(curve);
    let group = EC_KEY_get0_group(key);
    EC_KEY_set_public_key(key, point(group, samples[0].public)?);
    EC_KEY_set_private_key(key, number(samples[0].private));
    let others = samples.iter().map(|sample| point(group, sample.other)).collect::<Option<_>>()?;
    let signatures = samples.iter().map(|sample| signature(sample.signature)).collect();
    Some(Prepared { samples, key, signatures, others })
}

unsafe extern "C" fn sign(i: usize) -> c_int {
    let prepared = &*PREPARED;
    let made = ECDSA_do_sign(prepared.samples[i].digest.as_ptr(), 32, prepared.key);
    ECDSA_SIG_free(made);
    c_int::from(!made.is_null())
}

unsafe extern "C" fn verify(i: usize) -> c_int {
    let prepared = &*PREPARED;
    ECDSA_do_verify(prepared.samples[i].digest.as_ptr(), 32, prepared.signatures[i], prepared.key)
}

unsafe extern "C" fn ecdh(i: usize) -> c_int {
    let (prepared, mut secret) = (&*PREPARED, [0u8; 128]);
    c_int::from(ECDH_compute_key(secret.as_mut_ptr().cast(), secret.len(), prepared.others[i], prepared.key, None) > 0)
}

pub unsafe fn contenders(samples: &'static [Sample]) -> Vec<Contender> {
    let mut curves = vec![std::mem::zeroed::<EC_builtin_curve>(); EC_get_builtin_curves(null_mut(), 0)];
    EC_get_builtin_curves(curves.as_mut_ptr(), curves.len());
    let Some(prepared) = curves.iter().find_map(|curve| prepare(samples, curve.nid)) else {
        return Vec::new();
    };
    PREPARED = Box::leak(Box::new(prepared));
    if verify(0) != 1 {
        return Vec::new(); // the same curve with another generator
    }
    let calls: [(_, Call); 3] = [(c"sign", sign), (c"verify", verify), (c"ecdh", ecdh)];
    calls.map(|(operation, call)| Contender { operation, name: c"AWS-LC", call }).into()
}
