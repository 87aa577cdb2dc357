//! The methods of R's `p.adjust`, as thresholds on the unadjusted p-values.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Adjustment {
    None,
    Bonferroni,
    Holm,
    Hochberg,
    Hommel,
    BenjaminiHochberg,
    BenjaminiYekutieli,
}

/// A probe is significant if its adjusted p-value is strictly below `level`.
#[derive(Debug, Clone, Copy)]
pub struct Test {
    pub adjustment: Adjustment,
    pub level: f64,
}

/// A p-value, and how many probes have it.
pub type Run = (f64, u32);

impl Test {
    /// The value that a p-value must be below, among `tests` of them. It never rises when a p-value
    /// does. `runs` may leave out those of `level` or more.
    pub fn threshold(&self, mut runs: Vec<Run>, tests: usize) -> f64 {
        let (level, m) = (self.level, tests.max(1) as f64);
        runs.retain(|run| run.0 < level);
        runs.sort_unstable_by_key(|run| run.0.to_bits());
        // Each run's p-value, with its first and last rank. Runs that are bounds may overcount.
        let mut ranked = runs.iter().scan(0.0, |rank, &(p, count)| {
            let first = *rank + 1.0;
            *rank += f64::from(count);
            Some((p, m.min(first), m.min(*rank)))
        });
        let holm = |rank: f64| level / (m - rank + 1.0);
        let step_up = |ranked: &mut dyn Iterator<Item = _>, bound: &dyn Fn(f64) -> f64| {
            let passing = ranked.filter(|&(p, _, last): &(f64, f64, f64)| p < bound(last));
            bound(passing.last().map_or(1.0, |(_, _, last)| last))
        };
        match self.adjustment {
            Adjustment::None => level,
            Adjustment::Bonferroni => level / m,
            Adjustment::Holm => {
                let failing = ranked.find(|&(p, first, _)| p >= holm(first));
                let passed = runs.iter().map(|run| f64::from(run.1)).sum::<f64>();
                holm(failing.map_or(m.min(passed + 1.0), |(_, first, _)| first))
            }
            Adjustment::Hochberg => step_up(&mut ranked, &holm),
            // Hommel (1988) divides by the size j of the largest set that Simes's test keeps. The
            // p-value of rank r is no obstacle while j <= (m - r) / (1 - p / level).
            Adjustment::Hommel => {
                let sizes = ranked.map(|(p, _, last)| ((m - last) / (1.0 - p / level)).floor());
                level / sizes.fold(m, f64::min).max(1.0)
            }
            Adjustment::BenjaminiHochberg => step_up(&mut ranked, &|rank| level * rank / m),
            Adjustment::BenjaminiYekutieli => {
                let harmonic = harmonic_number(tests.max(1));
                step_up(&mut ranked, &|rank| level * rank / (m * harmonic))
            }
        }
    }

    /// Whether p-values that certainly fail, but are below `level`, can move the threshold.
    pub fn depends_on_failures(&self) -> bool {
        self.adjustment == Adjustment::Hommel
    }
}

/// 1 + 1/2 + ... + 1/n. Past the first terms, the Euler-Maclaurin series is exact in doubles.
fn harmonic_number(n: usize) -> f64 {
    const EULER: f64 = 0.577_215_664_901_532_9;
    if n < 4096 {
        return (1..=n).rev().map(|i| (i as f64).recip()).sum();
    }
    let n = n as f64;
    n.ln() + EULER + 0.5 / n - 1.0 / (12.0 * n * n)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_continues_the_sum() {
        assert!((harmonic_number(4096) - harmonic_number(4095) - 1.0 / 4096.0).abs() < 1e-14);
    }

    #[test]
    fn a_step_up_rule_passes_over_an_early_failure_and_a_step_down_rule_does_not() {
        let passes = |adjustment| {
            let runs = vec![(0.04, 1), (0.02, 2)];
            0.04 < Test { adjustment, level: 0.05 }.threshold(runs, 3)
        };
        assert!(passes(Adjustment::Hochberg));
        assert!(passes(Adjustment::BenjaminiHochberg));
        assert!(!passes(Adjustment::Holm));
    }
}
