//! The computer player. It is told only its own shots and what was announced for each.
//!
//! It counts the fleets that fit what it knows, and fires where most of them have a ship. Ships that
//! explain a hit are combined exactly; the others are counted as if they could not get in each other's
//! way. All of it is in integers, so that a seed gives the same game on every platform.

use super::fleet::{Outcome, SHIPS};
use super::grid::{self, SIDE, Square, Squares};
use crate::Random;

#[derive(Clone, Debug)]
pub struct Computer {
    /// For each ship, the placements that agree with every announcement.
    possible: [Vec<Squares>; SHIPS.len()],
    shots: Squares,
    hits: Squares,
}

impl Default for Computer {
    fn default() -> Self {
        Self { possible: SHIPS.map(|ship| grid::placements(ship.length)), shots: 0, hits: 0 }
    }
}

/// A count, in progress, of the fleets that fit.
struct Census {
    /// For each ship, its placements that hold a hit, each with the number of fleets that use it.
    struck: [Vec<(Squares, u64)>; SHIPS.len()],
    /// For each ship, how many placements hold no hit, and how many fleets use any one of them.
    untouched: [(u64, u64); SHIPS.len()],
}

impl Census {
    /// Counts the ways in which the `spare` ships can explain the hits that are still `unexplained`.
    fn count(&mut self, unexplained: Squares, taken: Squares, spare: u8) -> u64 {
        let ships = (0..SHIPS.len()).filter(|ship| spare & (1 << ship) != 0);
        let Some(hit) = Square::each_of(unexplained).next() else {
            let fleets: u64 = ships.clone().map(|ship| self.untouched[ship].0).product();
            for ship in ships.filter(|_| fleets > 0) {
                self.untouched[ship].1 += fleets / self.untouched[ship].0;
            }
            return fleets;
        };
        let mut total = 0;
        for ship in ships {
            for index in 0..self.struck[ship].len() {
                let squares = self.struck[ship][index].0;
                if hit.is_in(squares) && squares & taken == 0 {
                    let fleets = self.count(unexplained & !squares, taken | squares, spare & !(1 << ship));
                    self.struck[ship][index].1 += fleets;
                    total += fleets;
                }
            }
        }
        total
    }
}

impl Computer {
    pub fn learn(&mut self, square: Square, outcome: Outcome) {
        self.shots |= square.bit();
        self.hits |= if outcome == Outcome::Miss { 0 } else { square.bit() };
        for (ship, placements) in self.possible.iter_mut().enumerate() {
            placements.retain(|&squares| {
                let holds_shot = square.is_in(squares);
                let all_hit = squares & !self.hits == 0;
                match outcome {
                    Outcome::Sunk(sunk) if sunk == ship => holds_shot && all_hit,
                    Outcome::Hit => !(holds_shot && all_hit),
                    _ => !holds_shot,
                }
            });
        }
    }

    /// For each square, the number of fitting fleets that have a ship on it.
    fn density(&self) -> [u64; SIDE * SIDE] {
        let is_struck = |squares: &&Squares| **squares & self.hits != 0;
        let mut census = Census {
            struck: self
                .possible
                .each_ref()
                .map(|all| all.iter().filter(is_struck).map(|&squares| (squares, 0)).collect()),
            untouched: self
                .possible
                .each_ref()
                .map(|all| (all.iter().filter(|squares| !is_struck(squares)).count() as u64, 0)),
        };
        census.count(self.hits, 0, (1 << SHIPS.len()) - 1);
        let mut density = [0; SIDE * SIDE];
        for (ship, all) in self.possible.iter().enumerate() {
            let untouched =
                all.iter().filter(|squares| !is_struck(squares)).map(|&squares| (squares, census.untouched[ship].1));
            for (squares, fleets) in untouched.chain(census.struck[ship].iter().copied()) {
                for square in Square::each_of(squares) {
                    density[square.index()] += fleets;
                }
            }
        }
        density
    }

    /// Whether the smallest ship is afloat and every hit belongs to a ship that has sunk.
    fn is_searching_for_smallest(&self) -> bool {
        let is_sunk = |ship: &usize| self.possible[*ship].iter().all(|squares| squares & !self.hits == 0);
        let sunk_squares: usize = (0..SHIPS.len()).filter(is_sunk).map(|ship| SHIPS[ship].length).sum();
        sunk_squares == self.hits.count_ones() as usize && !is_sunk(&(SHIPS.len() - 1))
    }

    /// A square that it has not fired at, while there is one.
    pub fn aim(&self, random: &mut Random) -> Option<Square> {
        let mut density = self.density();
        if self.is_searching_for_smallest() {
            // Shots on one colour of a chequerboard find the smallest ship soonest, which saves half a shot a game.
            for square in Square::all().filter(|square| square.is_dark()) {
                density[square.index()] += density[square.index()] * 3 / 10;
            }
        }
        let open = || Square::all().filter(|square| !square.is_in(self.shots));
        let best = open().map(|square| density[square.index()]).max()?;
        random.pick(&open().filter(|square| density[square.index()] == best).collect::<Vec<_>>()).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::super::fleet::Fleet;
    use super::*;

    #[test]
    fn it_sinks_a_random_fleet_in_at_most_45_shots_on_average_and_never_repeats_one() {
        const GAMES: u32 = 10_000;
        let mut random = Random::new(1);
        let mut shots = 0;
        for _ in 0..GAMES {
            let mut fleet = Fleet::random(&mut random);
            let mut computer = Computer::default();
            while !fleet.is_sunk() {
                let square = computer.aim(&mut random).unwrap();
                assert!(!fleet.was_shot(square));
                computer.learn(square, fleet.receive(square));
            }
            shots += fleet.shots();
        }
        println!("mean shots: {}", f64::from(shots) / f64::from(GAMES));
        assert!(shots <= 45 * GAMES);
    }
}
