//! Shortens a failing script, by dropping lines for as long as it fails in the same way.

use anyhow::Result;

use super::random::is_avoided;
use super::step::{Guide, Step};
use crate::assignment::console::ConsoleAssignment;

const MOST_RUNS: usize = 40;
const MOST_CANDIDATES: usize = 4000;

/// Sets of lines to drop, the largest first. Turns alternate, so moves go in even numbers.
fn cuts(steps: &[Step]) -> Vec<Vec<usize>> {
    let last = steps.len() - 1;
    let (moves, others): (Vec<usize>, Vec<usize>) = (0..last).partition(|&index| steps[index].is_move());
    let mut cuts = vec![others.clone()];
    for size in [32, 16, 8, 4, 2] {
        cuts.extend(moves.windows(size).rev().step_by(size.div_ceil(4)).map(<[usize]>::to_vec));
    }
    cuts.extend(others.into_iter().map(|index| vec![index]));
    for (place, &later) in moves.iter().enumerate().rev() {
        cuts.extend(moves[..place].iter().rev().step_by(2).skip(1).map(|&earlier| vec![earlier, later]));
    }
    cuts.retain(|cut| !cut.is_empty());
    cuts
}

/// `still_fails` runs a script, and says whether its last line shows the same fault.
pub fn shrink(
    assignment: &ConsoleAssignment,
    lines: &[String],
    mut still_fails: impl FnMut(&[String]) -> Result<bool>,
) -> Result<()> {
    let mut steps = Guide::steps(assignment.game, lines);
    let mut runs = 0;
    let mut candidates = 0;
    let mut skipped = 0;
    'shorter: while !steps.is_empty() {
        let all = cuts(&steps);
        // Cuts that failed before mostly fail again, so the search goes on from where it was.
        for (index, cut) in all.iter().enumerate().cycle().skip(skipped).take(all.len()) {
            let kept: Vec<&Step> =
                (0..steps.len()).filter(|index| !cut.contains(index)).map(|index| &steps[index]).collect();
            let mut guide = Guide::new(assignment.game);
            let is_alike = |new: &Step, old: &Step| {
                new.facts()[0] == old.facts()[0] && (!is_avoided(assignment, new) || is_avoided(assignment, old))
            };
            let again: Vec<Step> =
                kept.iter().map_while(|old| guide.enter(&old.typed).filter(|new| is_alike(new, old))).collect();
            candidates += 1;
            if runs == MOST_RUNS || candidates == MOST_CANDIDATES {
                break 'shorter;
            } else if again.len() == kept.len() && again.last().map(Step::facts) == steps.last().map(Step::facts) {
                runs += 1;
                if still_fails(&again.iter().map(|step| step.typed.clone()).collect::<Vec<_>>())? {
                    (steps, skipped) = (again, index);
                    continue 'shorter;
                }
            }
        }
        break;
    }
    Ok(())
}
