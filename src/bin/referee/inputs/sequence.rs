//! Edits that serve any sequence: the characters of a text, its words, or the items of a list.

use pieces::Random;

/// A new sequence. Half are drawn from two or three items, since faults gather where things repeat.
pub fn fresh<T: Clone>(length: usize, random: &mut Random, new: &mut dyn FnMut(&mut Random) -> T) -> Vec<T> {
    let few: Vec<T> = (0..2 + random.below(2)).map(|_| new(random)).collect();
    let is_narrow = random.below(2) == 0;
    let mut items: Vec<T> =
        (0..length).map(|_| if is_narrow { few[random.below(few.len())].clone() } else { new(random) }).collect();
    if random.below(10) == 0 {
        for place in 0..length / 2 {
            items[length - 1 - place] = items[place].clone();
        }
    }
    items
}

/// The sequence after one edit.
pub fn edited<T: Clone>(items: &[T], random: &mut Random, new: &mut dyn FnMut(&mut Random) -> T) -> Vec<T> {
    let mut edited = items.to_vec();
    let place = random.below(items.len().max(1));
    match random.below(10) {
        _ if items.is_empty() => edited.push(new(random)),
        0 | 1 => edited[place] = new(random),
        2 => _ = edited.remove(place),
        3 => edited.swap(place, random.below(items.len())),
        4 => edited.truncate(place + 1),
        5 => _ = edited.drain(..place),
        6 => edited.insert(random.below(items.len() + 1), items[place].clone()),
        7 => edited.push(new(random)),
        _ => edited.insert(place, new(random)),
    }
    edited
}

/// A sequence made from a part of `whole`: a run of it, a run with gaps, or all of it with one edit.
pub fn part_of<T: Clone>(whole: &[T], random: &mut Random, new: &mut dyn FnMut(&mut Random) -> T) -> Vec<T> {
    let start = random.below(whole.len().max(1));
    let run = &whole[start.min(whole.len())..whole.len().min(start + 1 + random.below(3))];
    match random.below(8) {
        0 => whole.to_vec(),
        1 => edited(whole, random, new),
        2 => whole.iter().filter(|_| random.below(2) == 0).cloned().collect(),
        3 => edited(run, random, new),
        4 => whole[start.min(whole.len())..].to_vec(),
        _ => run.to_vec(),
    }
}

/// `wanted` after a false start: some of its first items, which a search must give up and look at again.
pub fn after_a_false_start<T: Clone>(wanted: &[T], random: &mut Random) -> Vec<T> {
    [&wanted[..random.below(wanted.len()).max(1).min(wanted.len())], wanted].concat()
}

pub fn with<T: Clone>(items: &[T], place: usize, new: T) -> Vec<T> {
    [&items[..place], &[new], &items[place + 1..]].concat()
}

/// The sequence without the item at `place`, if it is that long.
pub fn without<T: Clone>(items: &[T], place: usize) -> Vec<T> {
    items.iter().enumerate().filter(|(at, _)| *at != place).map(|(_, item)| item.clone()).collect()
}

/// Shorter sequences, the shortest first.
pub fn shorter<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let mut all = Vec::new();
    let mut run = items.len();
    while run > 0 && all.len() < 64 {
        all.extend(
            (0..items.len())
                .step_by(run)
                .map(|start| [&items[..start], &items[items.len().min(start + run)..]].concat()),
        );
        run /= 2;
    }
    all
}
