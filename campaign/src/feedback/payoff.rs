//! Whether children or fresh inputs have lately found more for their cost, and so how many inputs are to be children.

/// The cost after which what an input has found counts half, in usual inputs.
const HALF_LIFE: f64 = 120.0;

/// Each kind of input keeps at least this share of the time, so that its yield is still measured.
const LEAST_SHARE: f64 = 0.15;

/// What one kind of input has lately done. The past fades.
#[derive(Clone, Copy, Default)]
struct Lately {
    inputs: f64,
    novelty: f64,
    cost: f64,
}

/// The yields of one technique.
#[derive(Default)]
pub(super) struct Payoff {
    fresh: Lately,
    children: Lately,
}

impl Lately {
    /// The novelty for its cost, which starts from a guess of `prior` for each usual input.
    fn rate(self, prior: f64) -> f64 {
        (self.novelty + 8.0 * prior) / (self.cost + 8.0)
    }

    fn mean_cost(self) -> f64 {
        (self.cost + 1.0) / (self.inputs + 1.0)
    }
}

impl Payoff {
    pub(super) fn count(&mut self, is_child: bool, novelty: f64, cost: f64) {
        let fading = 0.5_f64.powf(cost / HALF_LIFE);
        for Lately { inputs, novelty, cost } in [&mut self.fresh, &mut self.children] {
            [inputs, novelty, cost].into_iter().for_each(|sum| *sum *= fading);
        }
        let kind = if is_child { &mut self.children } else { &mut self.fresh };
        *kind = Lately { inputs: kind.inputs + 1.0, novelty: kind.novelty + novelty, cost: kind.cost + cost };
    }

    /// The share of inputs that are to be children. It is the time that is shared out, since children may be far
    /// slower. Where neither kind finds anything, most goes to fresh inputs.
    pub(super) fn share_of_children(&self) -> f64 {
        let [fresh, children] = [self.fresh.rate(1.0), self.children.rate(0.5)].map(|rate| rate * rate);
        let time = (children / (fresh + children)).clamp(LEAST_SHARE, 1.0 - LEAST_SHARE);
        let [fresh, children] = [(1.0 - time) / self.fresh.mean_cost(), time / self.children.mean_cost()];
        children / (fresh + children)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of children once it has settled, for what each kind finds and costs.
    fn share([fresh, child]: [(f64, f64); 2]) -> f64 {
        let (mut payoff, mut rng) = (Payoff::default(), fastrand::Rng::with_seed(1));
        for _ in 0..600 {
            let is_child = rng.f64() < payoff.share_of_children();
            let (novelty, cost) = if is_child { child } else { fresh };
            payoff.count(is_child, novelty, cost);
        }
        payoff.share_of_children()
    }

    #[test]
    fn children_get_most_time_only_while_they_find_more_for_their_cost() {
        assert!(share([(1.0, 1.0), (4.0, 1.0)]) > 0.8);
        assert!(share([(4.0, 1.0), (1.0, 1.0)]) < 0.2);
        assert!(share([(2.0, 1.0), (4.0, 6.0)]) < 0.05);
        assert!(share([(0.0, 1.0), (0.0, 1.0)]) < 0.5);
    }
}
