//! Pornin's c-xs233. It has its own encoding and no ECDSA, so for `sign` it only multiplies the generator and encodes.

use crate::{Contender, Sample};
use std::ffi::{c_int, c_void};
use std::mem::zeroed;
use std::ptr::null;
use xs233_sys::*;

type Bytes = [u8; 30];

/// For each sample, a scalar (low byte first) and an encoded point.
static mut INPUTS: *const (Bytes, Bytes) = null();

fn reversed(number: &[u8]) -> Option<Bytes> {
    let mut bytes = Bytes::default();
    bytes.get_mut(..number.len())?.iter_mut().zip(number.iter().rev()).for_each(|(to, from)| *to = *from);
    Some(bytes)
}

fn pointer(bytes: &Bytes) -> *const c_void {
    bytes.as_ptr().cast()
}

/// The functions are the fastest that the library has for the group.
macro_rules! group {
    ($name:ident, $mulgen:ident, $mul:ident, $encode:ident, $decode:ident, $is_neutral:ident) => {
        unsafe fn $name(samples: &[Sample], order: &[u8]) -> Option<[Contender; 2]> {
            unsafe fn public_key(scalar: &Bytes) -> Bytes {
                let (mut point, mut encoded) = (zeroed(), Bytes::default());
                $mulgen(&mut point, pointer(scalar), scalar.len());
                $encode(encoded.as_mut_ptr().cast(), &point);
                encoded
            }
            unsafe extern "C" fn sign(i: usize) -> c_int {
                c_int::from(public_key(&(*INPUTS.add(i)).0) != Bytes::default())
            }
            unsafe extern "C" fn ecdh(i: usize) -> c_int {
                let ((scalar, _), (_, other)) = (&*INPUTS, &*INPUTS.add(i));
                let (mut point, mut product, mut secret) = (zeroed(), zeroed(), Bytes::default());
                let valid = $decode(&mut point, pointer(other));
                $mul(&mut product, &point, pointer(scalar), scalar.len());
                $encode(secret.as_mut_ptr().cast(), &product);
                c_int::from(valid != 0)
            }
            // It is the race's group if it has the same order.
            let (order, mut point) = (reversed(order)?, zeroed());
            $mulgen(&mut point, pointer(&order), order.len());
            if $is_neutral(&point) == 0 {
                return None;
            }
            let scalars = samples.iter().filter_map(|sample| reversed(&sample.signature[..sample.private.len()]));
            INPUTS = scalars.map(|scalar| (scalar, public_key(&scalar))).collect::<Vec<_>>().leak().as_ptr();
            Some([
                Contender { operation: c"sign", name: c"c-xs233", call: sign },
                Contender { operation: c"ecdh", name: c"c-xs233", call: ecdh },
            ])
        }
    };
}

group!(random, xsb233_mulgen, xsb233_mul_ladder, xsb233_encode, xsb233_decode, xsb233_is_neutral);
group!(koblitz, xsk233_mulgen_frob, xsk233_mul_frob, xsk233_encode, xsk233_decode, xsk233_is_neutral);

pub unsafe fn contenders(samples: &[Sample], order: &[u8]) -> Vec<Contender> {
    random(samples, order).or_else(|| koblitz(samples, order)).into_iter().flatten().collect()
}
