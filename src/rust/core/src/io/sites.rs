//! Genomic positions: reading them from names, and finding the probes at them.

use foldhash::HashMap;

/// `chr1`, `Chr1` and `1` are one chromosome, as are `chrM` and `MT`.
fn plain_name(chromosome: &[u8]) -> &[u8] {
    let name = match chromosome.split_at_checked(3) {
        Some((prefix, rest)) if prefix.eq_ignore_ascii_case(b"chr") => rest,
        _ => chromosome,
    };
    match name {
        b"MT" => b"M",
        b"x" => b"X",
        b"y" => b"Y",
        _ => name,
    }
}

/// The chromosome and position in `chr1:15865`, `1:15865`, `chr1_15865`, `chr1.15865` or
/// `chr1-15865`. A range of one or two bases, such as `chr1:15865-15866`, gives its start.
pub fn parse_position(id: &[u8]) -> Option<(&[u8], i64)> {
    let (rest, last) = split_number(id)?;
    let (chromosome, position) = match split_number(rest) {
        Some((chromosome, start)) => {
            (0..=1).contains(&(last - start)).then_some((chromosome, start))?
        }
        None => (rest, last),
    };
    // make.names() puts an X before `1:15865`.
    let name = match plain_name(chromosome) {
        [b'X', number @ ..] if !number.is_empty() => number,
        name => name,
    };
    matches!(name, [b'1'..=b'9'] | [b'1'..=b'9', b'0'..=b'9'] | b"X" | b"Y" | b"M")
        .then_some((name, position))
}

fn split_number(id: &[u8]) -> Option<(&[u8], i64)> {
    let digits = id.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let (rest, number) = id.split_at(id.len() - digits);
    let [rest @ .., b':' | b'_' | b'.' | b'-' | b' '] = rest else { return None };
    Some((rest, str::from_utf8(number).ok()?.parse().ok()?))
}

/// The position of each probe's cytosine on the plus strand, counted from 1.
#[derive(Debug, Default)]
pub struct Sites {
    /// Positions with their probes, in order.
    chromosomes: HashMap<Vec<u8>, Vec<(i64, usize)>>,
    count: usize,
}

impl Sites {
    pub fn new<'a>(sites: impl Iterator<Item = (&'a [u8], i64)>) -> Self {
        let mut new = Self::default();
        for (chromosome, position) in sites {
            let (name, site) = (plain_name(chromosome), (position, new.count));
            match new.chromosomes.get_mut(name) {
                Some(sites) => sites.push(site),
                None => drop(new.chromosomes.insert(name.to_vec(), vec![site])),
            }
            new.count += 1;
        }
        new.chromosomes.values_mut().for_each(|sites| sites.sort_unstable());
        new
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn cursor<'a>(&'a self) -> Cursor<'a> {
        Cursor { all: self, chromosome: &[], sites: &[], next: 0 }
    }
}

/// Looks up positions in any order, and in constant time where they are sorted.
pub struct Cursor<'a> {
    all: &'a Sites,
    chromosome: &'a [u8],
    sites: &'a [(i64, usize)],
    next: usize,
}

impl<'a> Cursor<'a> {
    /// Whether the chromosome last looked up has any probes.
    #[inline]
    pub fn knows_chromosome(&self) -> bool {
        !self.sites.is_empty()
    }

    /// Each probe for which `position` is from one base before its cytosine to two after, with that
    /// offset. This covers both strands of the CpG, and both again if either side is off by one.
    #[inline]
    pub fn near(
        &mut self,
        chromosome: &'a [u8],
        position: i64,
    ) -> impl Iterator<Item = (usize, i64)> + use<'a> {
        if chromosome != self.chromosome {
            let sites = self.all.chromosomes.get(plain_name(chromosome));
            (self.chromosome, self.sites, self.next) =
                (chromosome, sites.map_or(&[][..], Vec::as_slice), 0);
        }
        let before = |site: &(i64, usize)| site.0 < position - 2;
        let (passed, ahead) = self.sites.split_at(self.next);
        if !passed.last().is_none_or(before) || ahead.first().is_some_and(before) {
            self.next = self.sites.partition_point(before);
        }
        let offsets =
            self.sites[self.next..].iter().map(move |&(at, probe)| (probe, position - at));
        offsets.take_while(|&(_, offset)| offset >= -1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_are_read_in_each_spelling() {
        for id in ["chr1:15865", "1:15865", "chr1_15865", "Chr1.15865", "X1.15865", "1:15865-15866"]
        {
            assert_eq!(parse_position(id.as_bytes()), Some((&b"1"[..], 15865)), "{id}");
        }
        assert_eq!(parse_position(b"X:5"), Some((&b"X"[..], 5)));
        for id in ["cg00000029", "chr1_100_200", "R_17", "ch.1.15865", "chr1", "0.5", ""] {
            assert_eq!(parse_position(id.as_bytes()), None, "{id}");
        }
    }

    #[test]
    fn a_cursor_finds_what_a_search_of_every_site_finds() {
        let mut random = fastrand::Rng::with_seed(2);
        let names: [&[u8]; 2] = [b"chr1", b"2"];
        let mut draw = || (names[random.usize(..2)], random.i64(1..300));
        let all: Vec<_> = (0..200).map(|_| draw()).collect();
        let sites = Sites::new(all.iter().copied());
        let mut cursor = sites.cursor();
        for (name, position) in (0..2000).map(|_| draw()).chain((0..300).map(|at| (names[0], at))) {
            let mut found: Vec<_> = cursor.near(name, position).map(|hit| hit.0).collect();
            found.sort_unstable();
            let near = |&i: &usize| all[i].0 == name && (-1..=2).contains(&(position - all[i].1));
            assert_eq!(found, (0..all.len()).filter(near).collect::<Vec<_>>());
        }
    }
}
