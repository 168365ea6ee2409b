//! The SIMD loops, written once for both precisions.

use std::ops::{Add, Mul, Sub};

use pulp::Simd;

/// A float and its SIMD register.
pub(crate) trait Lane:
    Copy + Send + Sync + Into<f64> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    type Register<S: Simd>: Copy;

    fn from_f64(value: f64) -> Self;
    fn split<S: Simd>(values: &[Self]) -> (&[Self::Register<S>], &[Self]);
    fn splat<S: Simd>(simd: S, value: f64) -> Self::Register<S>;
    fn mul_add<S: Simd>(simd: S, operands: [Self::Register<S>; 3]) -> Self::Register<S>;
    fn total<S: Simd>(simd: S, register: Self::Register<S>) -> f64;
}

macro_rules! lane {
    ($float:ty, $register:ident, $split:ident, $splat:ident, $mul_add:ident, $total:ident) => {
        impl Lane for $float {
            type Register<S: Simd> = S::$register;

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as Self
            }
            #[inline(always)]
            fn split<S: Simd>(values: &[Self]) -> (&[S::$register], &[Self]) {
                S::$split(values)
            }
            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: f64) -> S::$register {
                simd.$splat(value as Self)
            }
            #[inline(always)]
            fn mul_add<S: Simd>(simd: S, [a, b, c]: [S::$register; 3]) -> S::$register {
                simd.$mul_add(a, b, c)
            }
            #[inline(always)]
            fn total<S: Simd>(simd: S, register: S::$register) -> f64 {
                simd.$total(register).into()
            }
        }
    };
}
lane!(f32, f32s, as_simd_f32s, splat_f32s, mul_add_e_f32s, reduce_sum_f32s);
lane!(f64, f64s, as_simd_f64s, splat_f64s, mul_add_e_f64s, reduce_sum_f64s);

/// The dot product of each of `left` with each of `right`, reading every slice once.
#[inline(always)]
pub(crate) fn dots<T: Lane, S: Simd, const L: usize, const R: usize>(
    simd: S,
    left: [&[T]; L],
    right: [&[T]; R],
) -> [[f64; R]; L] {
    // Two sets of sums, so that an addition need not wait for the one before it.
    let mut sums = [[[T::splat(simd, 0.0); 2]; R]; L];
    let rounds = register_pairs::<T, S>(left[0]).len();
    let left_pairs = left.map(|values| &register_pairs::<T, S>(values)[..rounds]);
    let right_pairs = right.map(|values| &register_pairs::<T, S>(values)[..rounds]);
    for round in 0..rounds {
        for (sums, a) in sums.iter_mut().zip(left_pairs) {
            for (sum, b) in sums.iter_mut().zip(right_pairs) {
                sum[0] = T::mul_add(simd, [a[round][0], b[round][0], sum[0]]);
                sum[1] = T::mul_add(simd, [a[round][1], b[round][1], sum[1]]);
            }
        }
    }

    let done = size_of_val(left_pairs[0]) / size_of::<T>();
    let mut products = [[0.0; R]; L];
    for (l, a) in left.iter().enumerate() {
        for (r, b) in right.iter().enumerate() {
            let rest: f64 = a[done..].iter().zip(&b[done..]).map(|(&a, &b)| (a * b).into()).sum();
            products[l][r] = T::total(simd, sums[l][r][0]) + T::total(simd, sums[l][r][1]) + rest;
        }
    }
    products
}

#[inline(always)]
fn register_pairs<T: Lane, S: Simd>(values: &[T]) -> &[[T::Register<S>; 2]] {
    T::split::<S>(values).0.as_chunks().0
}

/// `sum += a·u + b·v`.
#[inline(always)]
pub(crate) fn add_two<T: Lane>(sum: &mut [T], (a, u): (f64, &[T]), (b, v): (f64, &[T])) {
    let (a, b) = (T::from_f64(a), T::from_f64(b));
    for ((sum, &u), &v) in sum.iter_mut().zip(u).zip(v) {
        *sum = *sum + (a * u + b * v);
    }
}

/// Writes `new − current` to `change`, then `new` to `current`.
#[inline(always)]
pub(crate) fn advance<T: Lane>(current: &mut [T], new: &[T], change: &mut [T]) {
    for ((current, &new), change) in current.iter_mut().zip(new).zip(change) {
        *change = new - *current;
        *current = new;
    }
}
