//! Loops over `f32` slices, on the widest instructions that the processor has.

use rten_simd::SimdUnaryOp;

/// Runs `body` compiled for the processor's widest instructions.
///
/// Only code that is inlined into it gains, so mark the closure `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<R>(body: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(body)
}

/// `Σ term(aᵢ, bᵢ)` in a fixed number of lanes, so that every processor adds in the same order.
#[inline(always)]
fn sum_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    const LANES: usize = 32;
    assert_eq!(a.len(), b.len(), "lengths differ");
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum();
    if a.is_empty() {
        return rest;
    }
    let sums = vectorised(
        #[inline(always)]
        || {
            let mut sums = [0.0; LANES];
            for (a, b) in a.iter().zip(b) {
                for lane in 0..LANES {
                    sums[lane] += term(a[lane], b[lane]);
                }
            }
            sums
        },
    );
    sums.iter().sum::<f32>() + rest
}

/// `a · b`.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| a * b)
}

/// `‖a − b‖²`.
pub fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| (a - b) * (a - b))
}

/// `y += alpha · x`.
pub fn axpy(y: &mut [f32], alpha: f32, x: &[f32]) {
    update(y, x, move |y, x| y + alpha * x);
}

/// `yᵢ = f(yᵢ, xᵢ)`.
#[inline(always)]
pub fn update(y: &mut [f32], x: &[f32], f: impl Fn(f32, f32) -> f32) {
    assert_eq!(y.len(), x.len(), "lengths differ");
    vectorised(
        #[inline(always)]
        move || {
            // Each group is read whole before it is written. Otherwise a write might change what `f`
            // refers to, as far as the compiler knows, and the loop would stay scalar.
            let ((groups, y), (others, x)) = (y.as_chunks_mut::<8>(), x.as_chunks::<8>());
            for (group, other) in groups.iter_mut().zip(others) {
                *group = std::array::from_fn(|lane| f(group[lane], other[lane]));
            }
            for (y, &x) in y.iter_mut().zip(x) {
                *y = f(*y, x);
            }
        },
    );
}

/// `yᵢ = f(yᵢ)`.
#[inline(always)]
pub fn map(y: &mut [f32], f: impl Fn(f32) -> f32) {
    vectorised(
        #[inline(always)]
        move || {
            let (groups, rest) = y.as_chunks_mut::<8>();
            for group in groups {
                *group = std::array::from_fn(|lane| f(group[lane]));
            }
            rest.iter_mut().for_each(|y| *y = f(*y));
        },
    );
}

/// Turns one row's dot products with others into squared distances, given the squared lengths.
pub fn dots_to_squared_distances(dots: &mut [f32], own_norm: f32, other_norms: &[f32]) {
    update(dots, other_norms, move |dot, other| (own_norm + other - 2.0 * dot).max(0.0));
}

/// `1 / (1 + e⁻ˣ)` in place.
pub fn sigmoid(values: &mut [f32]) {
    rten_vecmath::Sigmoid {}.map_mut(values);
}

/// `eˣ` in place.
pub fn exp(values: &mut [f32]) {
    rten_vecmath::Exp {}.map_mut(values);
}

/// `ln x` in place.
pub fn ln(values: &mut [f32]) {
    rten_vecmath::Ln {}.map_mut(values);
}

/// `ln(1 + eˣ)` in place.
pub fn softplus(values: &mut [f32]) {
    rten_vecmath::Softplus {}.map_mut(values);
}

/// The largest value, or `−∞` if there is none.
pub fn max(values: &[f32]) -> f32 {
    let larger = |a: f32, b: f32| if b > a { b } else { a };
    let (chunks, rest) = values.as_chunks::<16>();
    let lanes = chunks.iter().fold([f32::NEG_INFINITY; 16], |lanes, chunk| {
        std::array::from_fn(|lane| larger(lanes[lane], chunk[lane]))
    });
    lanes.into_iter().chain(rest.iter().copied()).fold(f32::NEG_INFINITY, larger)
}

/// `Σ xᵢ`.
pub fn sum(values: &[f32]) -> f32 {
    sum_pairs(values, values, |value, _| value)
}
