//! Newton steps on the face of the non-zero weights.
//!
//! Coordinate descent finds which weights are non-zero long before it finds their values, above all
//! when predictors are correlated. With their signs fixed the objective is quadratic, and one solve
//! finishes it. The factor is kept from step to step, as a path changes few weights at a time.

use faer::MatRef;

use super::Real;
use super::factor::{BLOCK, Factor};
use super::loss::Move;
use super::point::Point;
use super::table::column_of;
use crate::{Job, Result};

const NONE: usize = usize::MAX;

/// A weight that the factor lets move.
#[derive(Debug, Clone, Copy)]
struct Member {
    place: usize,
    row: usize,
    concavity: f64,
}

impl Member {
    fn describes(&self, point: &Point) -> bool {
        let weight = point.weights.get(self.place).copied().unwrap_or(0.0);
        weight != 0.0 && point.penalty(self.place).concavity(weight) == self.concavity
    }
}

/// For each of `order` rows, how far its member's gradient is from the slope of its penalty.
fn residuals<T: Real>(
    members: &[Member],
    order: usize,
    point: &Point,
    mut gradient: impl FnMut(usize) -> f64,
) -> Vec<T> {
    let mut residuals = vec![T::default(); order];
    for &Member { place, row, .. } in members {
        residuals[row] =
            T::narrow(gradient(place) - point.penalty(place).slope(point.weights[place]));
    }
    residuals
}

#[derive(Debug, Default)]
pub struct Face<T> {
    factor: Factor<T>,
    /// In the order of their rows.
    members: Vec<Member>,
    /// The weight of each row of the factor, or `NONE`.
    places: Vec<usize>,
    /// The ridge when the factor was begun. Rows with an old ridge still give a good step.
    ridge: f64,
    /// How often the factor has been cleared.
    generation: usize,
    /// Whether a bookmark is in use, so that spent rows are better kept for now.
    pub pinned: bool,
}

/// The face as it once was. The factor only gains rows, so its first rows still describe that.
pub struct Bookmark {
    generation: usize,
    order: usize,
    members: Vec<Member>,
}

/// What the factor lacks, to describe a point's face.
pub struct Changes {
    leaving: Vec<Member>,
    joining: Vec<usize>,
    afresh: bool,
    /// The multiplications that it takes to catch up.
    pub work: f64,
}

impl<T: Real> Face<T> {
    pub fn clear(&mut self) {
        self.factor.clear();
        self.members.clear();
        self.places.clear();
        self.generation += 1;
    }

    pub fn is_singular(&self) -> bool {
        self.factor.singular
    }

    pub fn bookmark(&mut self) -> Bookmark {
        self.pinned = true;
        let (generation, order) = (self.generation, self.factor.order());
        Bookmark { generation, order, members: self.members.clone() }
    }

    /// The moves to the minimum of a bookmarked face. None unless that is the face of `point`.
    pub fn step_at(
        &self,
        Bookmark { generation, order, members }: &Bookmark,
        point: &Point,
        gradient: impl FnMut(usize) -> f64,
    ) -> Option<Vec<Move>> {
        let same = members.len() == point.active() && members.iter().all(|m| m.describes(point));
        (*generation == self.generation && same).then(|| {
            let (mut begun, mut step) = (residuals(members, *order, point, gradient), Vec::new());
            self.factor.begin_solve(&mut begun, 0);
            self.factor.finish_solve(&begun, &mut step);
            members.iter().map(|m| point.clipped(m.place, step[m.row].widen())).collect()
        })
    }

    /// Follows the weights to their new places, given those that are kept.
    pub fn keep(&mut self, kept: &[usize]) {
        let moved = |place: usize| kept.binary_search(&place).unwrap_or(NONE);
        self.places.iter_mut().for_each(|place| *place = moved(*place));
        self.members.iter_mut().for_each(|member| member.place = moved(member.place));
    }

    pub fn changes(&self, point: &Point) -> Changes {
        let mut absent: Vec<bool> = point.weights.iter().map(|&weight| weight != 0.0).collect();
        let size = absent.iter().filter(|&&absent| absent).count();
        let mut leaving = Vec::new();
        for &member in &self.members {
            if member.describes(point) {
                absent[member.place] = false;
            } else {
                leaving.push(member);
            }
        }
        let changed = leaving.len() + size - (self.members.len() - leaving.len());
        let work = |from: usize, to: usize| ((to as f64).powi(3) - (from as f64).powi(3)) / 6.0;
        let (order, ridge) = (self.factor.order(), point.family.at(point.lambda).l2);
        let spare = if self.pinned { size } else { size / 4 };
        let afresh = order + changed > size + spare + 8
            || work(order, order + changed) >= work(0, size)
            || (ridge - self.ridge).abs() > ridge * (size as f64 / 2000.0).min(0.25)
            || (self.factor.singular && order > self.members.len());
        let joins = |&j: &usize| if afresh { point.weights[j] != 0.0 } else { absent[j] };
        let joining = (0..absent.len()).filter(joins).collect();
        let work = if afresh { work(0, size) } else { work(order, order + changed) };
        Changes { leaving, joining, afresh, work }
    }

    /// Brings the factor up to date. False if the objective is not convex on the face.
    pub fn update(
        &mut self,
        changes: Changes,
        point: &Point,
        gram: MatRef<T>,
        job: &Job,
    ) -> Result<bool> {
        let Changes { leaving, mut joining, afresh, .. } = changes;
        if afresh {
            self.clear();
            self.ridge = point.family.at(point.lambda).l2;
            // Small weights are the likeliest to leave, and late rows are the cheapest to fix.
            joining.sort_by(|&a, &b| point.weights[b].abs().total_cmp(&point.weights[a].abs()));
        } else if !self.fix(&leaving) {
            return Ok(false);
        }
        self.factor.expect(gram.col_stride().unsigned_abs());
        for block in joining.chunks(BLOCK) {
            job.check()?;
            let old = self.factor.order();
            self.places.extend(block);
            self.factor.append(block.len(), 1.0, 0, |index, row| {
                let (place, column) = (block[index], column_of(gram, block[index]));
                for (entry, &other) in row.iter_mut().zip(&self.places) {
                    *entry = column.get(other).copied().unwrap_or_default();
                }
                let penalty = point.penalty(place);
                let curvature = penalty.l2 - penalty.concavity(point.weights[place]);
                row[old + index] = T::narrow(column[place].widen() + curvature);
            });
            self.places.truncate(self.factor.order());
            self.members.extend((old..self.factor.order()).zip(block).map(|(row, &place)| {
                Member {
                    place,
                    row,
                    concavity: point.penalty(place).concavity(point.weights[place]),
                }
            }));
            if self.factor.order() < old + block.len() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Adds a constraint for each of `leaving`. False, with the factor cleared, if rounding forbids.
    fn fix(&mut self, leaving: &[Member]) -> bool {
        let order = self.factor.order() + leaving.len();
        for block in leaving.chunks(BLOCK) {
            self.factor.append(block.len(), -1.0, block[0].row, |index, row| {
                row.fill(T::default());
                row[block[index].row] = T::narrow(1.0);
            });
        }
        self.places.resize(order, NONE);
        let mut rows = leaving.iter().map(|member| member.row).peekable();
        self.members.retain(|member| rows.next_if_eq(&member.row).is_none());
        let whole = self.factor.order() == order;
        if !whole {
            self.clear();
        }
        whole
    }

    /// The moves to the minimum of the face, with weights that would change sign held at 0.
    ///
    /// A bold step holds all of those at once, which is quick and nearly always lowers the
    /// objective. Otherwise it holds the first to reach 0 and solves again, which always does
    /// (Lawson and Hanson 1974).
    pub fn step(
        &mut self,
        point: &Point,
        gradient: impl FnMut(usize) -> f64,
        bold: bool,
        job: &Job,
    ) -> Result<Option<Vec<Move>>> {
        let weights = &point.weights;
        let mut begun = residuals(&self.members, self.factor.order(), point, gradient);
        let (mut moves, mut step, mut solved) = (Vec::new(), Vec::new(), 0);
        let mut reached = None;
        loop {
            job.check()?;
            self.factor.begin_solve(&mut begun, solved);
            solved = begun.len();
            self.factor.finish_solve(&begun, &mut step);
            let target = |member: &Member| weights[member.place] + step[member.row].widen();
            let crosses = |member: &&Member| target(member) * weights[member.place] <= 0.0;
            let mut leaving: Vec<Member> = self.members.iter().filter(crosses).copied().collect();
            if leaving.is_empty() || point.lambda == 0.0 {
                moves.extend(
                    self.members.iter().map(|member| (member.place, step[member.row].widen())),
                );
                return Ok(Some(moves));
            }
            if !bold || self.factor.singular {
                let reached = reached.get_or_insert_with(|| weights.clone());
                let time = |member: &Member| {
                    reached[member.place] / (reached[member.place] - target(member))
                };
                let first = leaving.iter().map(time).fold(1.0, f64::min);
                leaving.retain(|member| time(member) <= first || time(member).is_nan());
                for member in &self.members {
                    reached[member.place] += first * (target(member) - reached[member.place]);
                }
            }
            if leaving.is_empty() || !self.fix(&leaving) {
                return Ok(None);
            }
            moves.extend(leaving.iter().map(|member| (member.place, -weights[member.place])));
            begun.extend(leaving.iter().map(|member| T::narrow(-weights[member.place])));
        }
    }

    /// The (place, gradient) that the `moves` of the last step lead to, where the factor is exact.
    pub fn gradients_after(&self, point: &Point, moves: &[Move]) -> Vec<(usize, f64)> {
        if self.factor.singular || point.family.alpha < 1.0 {
            return Vec::new();
        }
        let gradient = |(member, &(place, change)): (&Member, &Move)| {
            let penalty = point.penalty(place);
            (place, penalty.slope(point.weights[place]) + (penalty.l2 - member.concavity) * change)
        };
        self.members.iter().zip(&moves[moves.len() - self.members.len()..]).map(gradient).collect()
    }
}
