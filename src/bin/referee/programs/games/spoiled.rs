//! Keeps one fault from costing more than the dearest of the features that it spoils.

use super::verdict::{self, Scorecard};
use crate::points::Points;
use crate::record::{Check, Finding, Judgement};

/// How much of `points` a spoiled feature loses when its cause has cost `paid` already.
fn judgement(points: Points, paid: Points, cause: &str) -> Judgement {
    if points <= paid {
        return Judgement::Passed;
    }
    let message = format!(
        "the fault in `{cause}` spoils this too; it has cost {paid} already, and one fault costs at most {points} here"
    );
    Judgement::Failed(f64::from(paid) / f64::from(points), Finding::new(message))
}

/// Gives back what would be paid twice. `checks` has one for each feature that carries points.
pub fn refund(standings: &[Scorecard<'_>], checks: &mut [Check], notes: &mut Vec<String>) {
    // A feature that mostly fails is missing, which is more than one fault.
    for cause in standings.iter().filter(|it| it.mostly_works()).map(|it| it.feature.name()) {
        let Some(charged) = checks.iter().find(|check| check.subject == cause) else { continue };
        let mut paid = charged.lost();
        for Scorecard { feature, .. } in standings.iter().filter(|it| it.spoiled_by() == Some(cause)) {
            let name = feature.name();
            let Some(check) = checks.iter_mut().find(|check| check.subject == name) else { continue };
            *check = verdict::check(feature, judgement(feature.points, paid, cause));
            paid = paid + check.lost();
            notes.push(format!(
                "`{name}` could not be judged, because the fault in `{cause}` makes it go wrong. That fault is charged once."
            ));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::Kind;

    #[test]
    fn the_two_losses_add_up_to_the_larger() {
        for (points, paid) in [(10.0, 10.42), (8.0, 8.0), (8.0, 6.3), (6.0, 0.01)] {
            let [points, paid] = [points, paid].map(|amount| Points::try_from(amount).unwrap());
            let check = Check::new(Kind::Scenario, "mate", "mate", points, judgement(points, paid, "movement"));
            assert_eq!(paid + check.lost(), points.max(paid));
        }
    }
}
