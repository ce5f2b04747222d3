//! Chooses the pairs that stand out from their class, and joins them into groups.

use super::Pair;

/// A pair must be this far along the way from the class's usual score to 1.
const MARGIN: f64 = 0.25;

/// Two people may write less than this alike by chance, and a larger class has more chances.
fn fewest_tokens(works: usize) -> usize {
    (40.0 + 6.0 * (works as f64).ln()) as usize
}

/// A small class cannot show what anyone would write, so independent work scores more there.
fn least_score(usual: f64, works: usize) -> f64 {
    f64::max(usual + MARGIN * (1.0 - usual), 0.35 + 0.5 / works as f64)
}

/// Works that are joined by pairs that stand out.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// In order.
    pub members: Vec<usize>,
    /// The fewest that join them all, the most alike first.
    pub pairs: Vec<Pair>,
}

/// The lower quartile of the works' second-best scores. It holds even if everyone has a partner, or half are a group.
pub fn usual_score(pairs: &[Pair], class_size: usize) -> f64 {
    let mut seen = vec![0_usize; class_size];
    let mut scores = Vec::new();
    for pair in pairs {
        for work in [pair.a, pair.b].into_iter().filter(|work| *work < class_size) {
            seen[work] += 1;
            if seen[work] == 2 {
                scores.push(pair.score);
            }
        }
    }
    // In a class so small, the pairs that stand out could be all that there are.
    if scores.len() < 4 { 0.0 } else { scores[scores.len() - 1 - scores.len() / 4] }
}

/// Takes the size of each work. Those with nothing of their own say nothing about the task.
pub fn is_too_short(sizes: impl Iterator<Item = usize>, works: usize) -> bool {
    let mut sizes: Vec<_> = sizes.filter(|size| *size > 0).collect();
    sizes.sort_unstable();
    // A copy with new names keeps about three quarters.
    sizes.get(sizes.len() / 2).is_none_or(|median| median * 3 / 4 < fewest_tokens(works))
}

fn leader(leaders: &mut [usize], mut work: usize) -> usize {
    while leaders[work] != work {
        leaders[work] = leaders[leaders[work]];
        work = leaders[work];
    }
    work
}

/// `pairs` has the most alike first, and the groups come in the order of their first pairs.
pub fn standing_out(pairs: &[Pair], usual: f64, works: usize) -> Vec<Group> {
    let (least, fewest) = (least_score(usual, works), fewest_tokens(works));
    let mut leaders: Vec<usize> = (0..works).collect();
    let mut joining = Vec::new();
    for pair in pairs.iter().filter(|pair| pair.score >= least && pair.tokens >= fewest) {
        let (one, other) = (leader(&mut leaders, pair.a), leader(&mut leaders, pair.b));
        if one != other {
            leaders[other] = one;
            joining.push(*pair);
        }
    }
    let mut groups: Vec<Group> = Vec::new();
    let mut places = vec![None; works];
    for pair in joining {
        let place = *places[leader(&mut leaders, pair.a)].get_or_insert(groups.len());
        if place == groups.len() {
            groups.push(Group { members: Vec::new(), pairs: Vec::new() });
        }
        groups[place].pairs.push(pair);
    }
    for work in 0..works {
        if let Some(place) = places[leader(&mut leaders, work)] {
            groups[place].members.push(work);
        }
    }
    groups
}
