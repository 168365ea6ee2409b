//! The two-loop recursion, carried out on dot products so that it never touches a long vector.

/// Dot products of one slot's step `s` and gradient change `y` with the current gradient `g` and
/// with the newest `y`.
#[derive(Clone, Copy, Default)]
pub(crate) struct PairDots {
    pub(crate) sg: f64,
    pub(crate) sy: f64,
    pub(crate) yg: f64,
    pub(crate) yy: f64,
}

impl PairDots {
    pub(crate) fn add(&mut self, other: &Self) {
        self.sg += other.sg;
        self.sy += other.sy;
        self.yg += other.yg;
        self.yy += other.yy;
    }
}

/// A search direction, as weights on the gradient and on the stored pairs.
pub(crate) struct Direction {
    pub(crate) gradient: f64,
    /// The pairs in use, oldest first.
    pub(crate) terms: Vec<Term>,
}

pub(crate) struct Term {
    pub(crate) slot: usize,
    pub(crate) s: f64,
    pub(crate) y: f64,
}

/// Which slots of the history are in use, and the dot products among them.
pub(crate) struct Curvature {
    /// `products[j][i]` as measured when slot `j` was the newest.
    products: Vec<Vec<PairDots>>,
    direction: Direction,
    /// The slot that the next step goes to.
    next: usize,
    /// Slots that hold a step, in use or not.
    filled: usize,
    /// The slot measured last, whose `sg` and `yg` belong to the current gradient.
    latest: usize,
}

impl Curvature {
    pub(crate) fn new(memory: usize) -> Self {
        Self {
            products: vec![vec![PairDots::default(); memory]; memory],
            direction: Direction { gradient: 0.0, terms: Vec::with_capacity(memory) },
            next: 0,
            filled: 0,
            latest: 0,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.direction.terms.is_empty()
    }

    pub(crate) fn forget(&mut self) {
        self.direction.terms.clear();
    }

    /// Adds the step that `store` writes to the given slot and measures against all filled slots.
    pub(crate) fn record<R>(&mut self, store: impl FnOnce(usize, &mut [PairDots]) -> R) -> R {
        let slot = self.next;
        self.latest = slot;
        self.filled = self.filled.max(slot + 1);
        self.direction.terms.retain(|term| term.slot != slot);
        let stored = store(slot, &mut self.products[slot][..self.filled]);

        // A pair without positive curvature would make the inverse Hessian indefinite.
        let PairDots { sy, yy, .. } = self.products[slot][slot];
        if sy > 0.0 && (sy / yy).is_normal() {
            self.direction.terms.push(Term { slot, s: 0.0, y: 0.0 });
            self.next = (slot + 1) % self.products.len();
        }
        stored
    }

    /// `−H g` (Nocedal and Wright, Algorithm 7.4); with no history, a unit step down the gradient.
    pub(crate) fn direction(&mut self, gradient_norm: f64) -> &Direction {
        let (products, terms) = (&self.products, &mut self.direction.terms);
        let now = &products[self.latest];
        let scale = terms.last().map_or(1.0 / gradient_norm, |newest| {
            let own = products[newest.slot][newest.slot];
            own.sy / own.yy
        });
        // The weights describe the recursion's vector, which starts as `−scale · g`.
        for index in (0..terms.len()).rev() {
            let i = terms[index].slot;
            let newer: f64 = terms[index + 1..].iter().map(|t| t.y * products[t.slot][i].sy).sum();
            terms[index].y = (scale * now[i].sg - newer) / products[i][i].sy;
        }
        for index in 0..terms.len() {
            let (older, newer) = terms.split_at(index);
            let i = newer[0].slot;
            let own = &products[i];
            let older: f64 =
                older.iter().map(|t| t.s * own[t.slot].sy + t.y * own[t.slot].yy).sum();
            let newer: f64 = newer.iter().map(|t| t.y * products[t.slot][i].yy).sum();
            let along_y = older + newer - scale * now[i].yg;
            terms[index].s = -terms[index].y / scale - along_y / own[i].sy;
        }
        self.direction.gradient = -scale;
        &self.direction
    }
}
