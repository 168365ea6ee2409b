//! The solver's vectors, cut into blocks that stay in cache while a pass works on them.

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use crate::curvature::{Direction, PairDots};
use crate::kernels::{Lane, add_two, advance, dots};

/// Variables in a block. It fixes the order of every sum, whatever the thread count.
const BLOCK: usize = 2048;
/// With fewer blocks, waking another thread costs more than it saves.
const MIN_PARALLEL_BLOCKS: usize = 16;

/// The accepted point, its gradient, the search direction, and the history of steps `s` and
/// gradient changes `y`.
pub(crate) struct Blocks<T> {
    blocks: Vec<Block<T>>,
    arch: Arch,
}

impl<T: Lane> Blocks<T> {
    pub(crate) fn new(variables: usize, memory: usize) -> Self {
        let lengths = (0..variables).step_by(BLOCK).map(|start| BLOCK.min(variables - start));
        Self { blocks: lengths.map(|len| Block::new(len, memory)).collect(), arch: Arch::new() }
    }

    /// Makes `x` the accepted point and stores the step to it in `slot`. Fills `products` for the
    /// first slots, and returns the squared norm of `gradient`.
    pub(crate) fn accept(
        &mut self,
        (x, gradient): (&mut [T], &[T]),
        slot: usize,
        products: &mut [PairDots],
    ) -> f64 {
        let squared_norm = self.run(x, gradient, Pass::Accept { slot, pairs: products.len() });
        products.fill(PairDots::default());
        for block in &self.blocks {
            products.iter_mut().zip(&block.products).for_each(|(total, part)| total.add(part));
        }
        squared_norm
    }

    /// Sets the search direction and moves `x` one unit along it. Returns the slope at the
    /// accepted point.
    pub(crate) fn aim(&mut self, x: &mut [T], gradient: &[T], direction: &Direction) -> f64 {
        self.run(x, gradient, Pass::Aim(direction))
    }

    /// Puts `x` at `step` units from the accepted point.
    pub(crate) fn place(&mut self, x: &mut [T], gradient: &[T], step: f64) {
        self.run(x, gradient, Pass::Place(step));
    }

    /// The slope of the search direction at a point with this gradient.
    pub(crate) fn slope(&mut self, x: &mut [T], gradient: &[T]) -> f64 {
        self.run(x, gradient, Pass::Slope)
    }

    /// Puts `x` back on the accepted point.
    pub(crate) fn restore(&self, x: &mut [T]) {
        for (x, block) in x.chunks_mut(BLOCK).zip(&self.blocks) {
            x.copy_from_slice(&block.origin);
        }
    }

    fn run(&mut self, x: &mut [T], gradient: &[T], pass: Pass<'_>) -> f64 {
        let arch = self.arch;
        let work = |((block, x), gradient)| arch.dispatch(Job { block, x, gradient, pass });
        if self.blocks.len() < MIN_PARALLEL_BLOCKS {
            let parts = self.blocks.iter_mut().zip(x.chunks_mut(BLOCK));
            parts.zip(gradient.chunks(BLOCK)).for_each(work);
        } else {
            let parts = self.blocks.par_iter_mut().zip(x.par_chunks_mut(BLOCK));
            parts.zip(gradient.par_chunks(BLOCK)).with_min_len(4).for_each(work);
        }
        self.blocks.iter().map(|block| block.sum).sum()
    }
}

#[derive(Clone, Copy)]
enum Pass<'a> {
    Accept { slot: usize, pairs: usize },
    Aim(&'a Direction),
    Place(f64),
    Slope,
}

struct Job<'a, T> {
    block: &'a mut Block<T>,
    x: &'a mut [T],
    gradient: &'a [T],
    pass: Pass<'a>,
}

impl<T: Lane> WithSimd for Job<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { block, x, gradient, pass } = self;
        match pass {
            Pass::Accept { slot, pairs } => {
                block.accept(x, gradient, slot);
                block.measure(simd, slot, pairs);
                block.sum = dots(simd, [gradient], [gradient])[0][0];
            }
            Pass::Aim(direction) => {
                block.aim(direction);
                block.place(x, 1.0);
                block.sum = dots(simd, [&block.gradient], [&block.direction])[0][0];
            }
            Pass::Place(step) => block.place(x, step),
            Pass::Slope => block.sum = dots(simd, [gradient], [&block.direction])[0][0],
        }
    }
}

struct Block<T> {
    origin: Vec<T>,
    gradient: Vec<T>,
    direction: Vec<T>,
    /// Each slot's `s`, then its `y`.
    history: Vec<T>,
    /// This block's share of the latest pass's results.
    products: Vec<PairDots>,
    sum: f64,
}

impl<T: Lane> Block<T> {
    fn new(len: usize, memory: usize) -> Self {
        let zeros = |len| vec![T::from_f64(0.0); len];
        Self {
            origin: zeros(len),
            gradient: zeros(len),
            direction: zeros(len),
            history: zeros(2 * memory * len),
            products: vec![PairDots::default(); memory],
            sum: 0.0,
        }
    }

    #[inline(always)]
    fn accept(&mut self, x: &[T], gradient: &[T], slot: usize) {
        let (s, y) = self.history[2 * slot * x.len()..].split_at_mut(x.len());
        advance(&mut self.origin, x, s);
        advance(&mut self.gradient, gradient, y);
    }

    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S, newest: usize, pairs: usize) {
        let len = self.origin.len();
        let (_, newest_y) = pair(&self.history, len, newest);
        for (slot, products) in self.products[..pairs].iter_mut().enumerate() {
            let (s, y) = pair(&self.history, len, slot);
            let [[sg, sy], [yg, yy]] = dots(simd, [s, y], [&self.gradient, newest_y]);
            *products = PairDots { sg, sy, yg, yy };
        }
    }

    #[inline(always)]
    fn aim(&mut self, direction: &Direction) {
        let weight = T::from_f64(direction.gradient);
        for (d, &g) in self.direction.iter_mut().zip(&self.gradient) {
            *d = weight * g;
        }
        for term in &direction.terms {
            let (s, y) = pair(&self.history, self.origin.len(), term.slot);
            add_two(&mut self.direction, (term.s, s), (term.y, y));
        }
    }

    #[inline(always)]
    fn place(&self, x: &mut [T], step: f64) {
        let step = T::from_f64(step);
        for ((x, &origin), &d) in x.iter_mut().zip(&self.origin).zip(&self.direction) {
            *x = origin + step * d;
        }
    }
}

#[inline(always)]
fn pair<T>(history: &[T], len: usize, slot: usize) -> (&[T], &[T]) {
    history[2 * slot * len..][..2 * len].split_at(len)
}
