//! Whether children or fresh inputs have lately found more for their cost, and so how many inputs are to be children.

/// The cost after which what an input has found counts half, in usual inputs.
const HALF_LIFE: f64 = 120.0;

/// The most that one input counts for. The first of a kind takes thousands of edges.
const MAX_NOVELTY: f64 = 64.0;

/// Each kind of input keeps at least this share, so that its yield is still measured.
const LEAST_SHARE: f64 = 0.15;

/// The yields of one technique.
#[derive(Default)]
pub(super) struct Payoff {
    /// The novelty and the cost of fresh inputs, and then those of children. The past fades in both.
    lately: [[f64; 2]; 2],
}

impl Payoff {
    pub(super) fn count(&mut self, is_child: bool, novelty: f64, cost: f64) {
        let fading = 0.5_f64.powf(cost / HALF_LIFE);
        self.lately.as_flattened_mut().iter_mut().for_each(|sum| *sum *= fading);
        let [found, spent] = &mut self.lately[usize::from(is_child)];
        (*found, *spent) = (*found + novelty.min(MAX_NOVELTY), *spent + cost);
    }

    /// The share of inputs that are to be children. Where neither kind finds anything, most are fresh.
    pub(super) fn share_of_children(&self) -> f64 {
        let [[fresh, on_fresh], [child, on_children]] = self.lately;
        let [fresh, child] =
            [(fresh + 8.0) / (on_fresh + 8.0), (child + 4.0) / (on_children + 8.0)].map(|rate| rate * rate);
        (child / (fresh + child)).clamp(LEAST_SHARE, 1.0 - LEAST_SHARE)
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
    fn children_get_most_turns_only_while_they_find_more_for_their_cost() {
        assert!(share([(1.0, 1.0), (4.0, 1.0)]) > 0.8);
        assert!(share([(4.0, 1.0), (1.0, 1.0)]) < 0.2);
        assert!(share([(2.0, 1.0), (4.0, 6.0)]) < 0.2);
        assert!(share([(0.0, 1.0), (0.0, 1.0)]) < 0.5);
    }
}
