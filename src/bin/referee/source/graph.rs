//! Follows calls, or bases, from some declarations to all that they lead to.

use std::ptr;

/// `starts`, and then all that `next` leads to from them, each once and the nearest first.
pub fn reachable<'a, T>(starts: impl IntoIterator<Item = &'a T>, next: impl Fn(&'a T) -> Vec<&'a T>) -> Vec<&'a T> {
    let mut found: Vec<&T> = starts.into_iter().collect();
    let mut done = 0;
    while let Some(&item) = found.get(done) {
        done += 1;
        for other in next(item) {
            if !has(&found, other) {
                found.push(other);
            }
        }
    }
    found
}

/// Whether this very item is among some, and not merely one that is like it.
pub fn has<T>(items: &[&T], item: &T) -> bool {
    items.iter().any(|other| ptr::eq(*other, item))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_circle_is_followed_once() {
        let next = [1_usize, 2, 0, 0];
        assert_eq!(super::reachable([&next[0]], |at| vec![&next[*at]]), [&1, &2, &0]);
    }
}
