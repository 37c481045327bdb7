//! Passes a parent's run options on to its child.

use fastrand::Rng;
use tlafuzz_core::{Options, Technique};

use super::redraw::{Families, Redraw};
use crate::Campaign;

/// An input with the same case, and with as many as can be found of a random part of `options`.
pub(super) fn inheriting(
    mut options: Options,
    bytes: Vec<u8>,
    (technique, campaign, families): (Technique, &'static Campaign, &Families),
    rng: &mut Rng,
) -> Vec<u8> {
    options.retain(|_, _| rng.u8(..4) > 0);
    if options.is_empty() {
        return bytes;
    }
    let likeness = |drawn: &Options| {
        let of_one = |(key, value)| drawn.get(key).map_or(0.0, |other| if other == value { 3.0 } else { 2.0 });
        options.iter().map(of_one).sum()
    };
    let child = Redraw::of(bytes, technique, campaign);
    let (bytes, _) = child.best(families, 0, likeness);
    child.into_next(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Input;

    #[test]
    fn a_child_mostly_gets_a_rare_option_of_its_parent() {
        let (campaign, technique): (&Campaign, _) = (Box::leak(Box::default()), Technique::TEMPORAL);
        let mut rng = Rng::with_seed(1);
        let mut with_option = |options: &[(&str, &str)]| {
            let options: Options = options.iter().map(|(key, value)| ((*key).into(), (*value).into())).collect();
            let has_it = |seed: &u64| {
                let bytes = technique.random_input(*seed, campaign.settings());
                let heir = inheriting(options.clone(), bytes, (technique, campaign, &Families::tlc()), &mut rng);
                Input::new(&heir, None, technique, campaign).unwrap().case.options().contains_key("tlc.coverage")
            };
            (0..40).filter(has_it).count()
        };
        let [inherited, by_chance] = [with_option(&[("tlc.coverage", "on")]), with_option(&[])];
        assert!(inherited > 18 && by_chance < 6, "{inherited} {by_chance}");
    }
}
