//! Finding keys among a million others, several times faster than a hash table of them all.

use std::hash::Hash;

use foldhash::{HashMap, HashMapExt};

/// A set of words, at one bit each. It may claim a word that it lacks, but never the reverse.
#[derive(Clone)]
struct Filter {
    slots: Vec<u64>,
    shift: u32,
}

impl Filter {
    fn new(bits: usize) -> Self {
        let bits = bits.max(64).next_power_of_two();
        Self { slots: vec![0; bits / 64], shift: 64 - bits.ilog2() }
    }

    /// Fibonacci hashing (Knuth).
    #[inline]
    fn place(&self, word: u64) -> (usize, u64) {
        let hash = word.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> self.shift;
        ((hash / 64) as usize, 1 << (hash % 64))
    }

    #[inline]
    fn insert(&mut self, word: u64) {
        let (slot, bit) = self.place(word);
        self.slots[slot] |= bit;
    }

    #[inline]
    fn may_hold(&self, word: u64) -> bool {
        let (slot, bit) = self.place(word);
        self.slots[slot] & bit != 0
    }
}

/// Every row whose key is one of a few `keys`, and the first position of that key. `word` is any
/// cheap number that equal keys share.
pub fn find<Key: Hash + Eq + Copy>(
    keys: impl ExactSizeIterator<Item = Key>,
    rows: impl Iterator<Item = Option<Key>>,
    word: impl Fn(Key) -> u64,
) -> (Vec<usize>, Vec<usize>) {
    let mut filter = Filter::new(256 * keys.len());
    let mut positions = HashMap::with_capacity(keys.len());
    for (position, key) in keys.enumerate() {
        filter.insert(word(key));
        positions.entry(key).or_insert(position);
    }
    let suspects =
        rows.enumerate().filter(|(_, key)| key.is_some_and(|k| filter.may_hold(word(k))));
    suspects.filter_map(|(row, key)| Some((row, *positions.get(&key?)?))).unzip()
}

/// The first and the later row of each repeat of a `key`; a row with none is passed over. Equal
/// keys have equal `words`.
pub fn repeats<Key: Hash + Eq>(
    words: impl ExactSizeIterator<Item = u64> + Clone,
    key: impl Fn(usize) -> Option<Key>,
) -> (Vec<usize>, Vec<usize>) {
    let mut seen = Filter::new(16 * words.len());
    let mut again = seen.clone();
    for word in words.clone() {
        if seen.may_hold(word) {
            again.insert(word);
        }
        seen.insert(word);
    }
    let mut met = HashMap::new();
    let suspects = words.enumerate().filter(|&(_, word)| again.may_hold(word));
    suspects
        .filter_map(|(row, _)| Some((*met.entry(key(row)?).or_insert(row), row)))
        .filter(|(first, row)| first != row)
        .unzip()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_searches_agree_with_a_plain_one_however_words_collide() {
        let mut random = fastrand::Rng::with_seed(1);
        for (length, distinct_words) in [(0, 1), (1, 1), (500, 1), (500, 7), (500, 1000)] {
            let rows: Vec<_> =
                (0..length).map(|_| Some(random.u64(..400)).filter(|key| key % 9 != 0)).collect();
            let keys: Vec<_> = (0..length / 10).map(|_| random.u64(..400)).collect();
            let word = |key| key % distinct_words;

            let place = |row: usize| keys.iter().position(|&key| Some(key) == rows[row]);
            let expected = (0..length).filter_map(|row| Some((row, place(row)?))).unzip();
            assert_eq!(find(keys.iter().copied(), rows.iter().copied(), word), expected);

            let first =
                |row: usize| rows[..row].iter().position(|&x| x.is_some() && x == rows[row]);
            let expected = (0..length).filter_map(|row| Some((first(row)?, row))).unzip();
            let words = rows.iter().map(|key| key.map_or(0, word));
            assert_eq!(repeats(words, |row| rows[row]), expected);
        }
    }
}
