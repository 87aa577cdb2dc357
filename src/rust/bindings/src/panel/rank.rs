//! Ranking and scoring probes.

use epiprism_core::panel::{
    self, Adjustment, Design, Direction, Held, Request, SCORES, Scan, StandIns, Statistic, Test,
};
use epiprism_core::{Columns, Result};
use extendr_api::{Robj, extendr, extendr_module};

use crate::args::Args;
use crate::blocks::for_each_block;
use crate::convert::{List, from_array, from_indices, from_strings, list};
use crate::reply::routine;
use crate::sexp::{Output, Value};

const STATISTICS: [(&str, Statistic); 5] = [
    ("gap", Statistic::Gap),
    ("t", Statistic::T),
    ("cohen_d", Statistic::CohenD),
    ("difference", Statistic::Difference),
    ("f", Statistic::F),
];

const DIRECTIONS: [(&str, Direction); 3] =
    [("hypo", Direction::Hypo), ("hyper", Direction::Hyper), ("either", Direction::Either)];

const ADJUSTMENTS: [(&str, Adjustment); 8] = [
    ("none", Adjustment::None),
    ("bonferroni", Adjustment::Bonferroni),
    ("holm", Adjustment::Holm),
    ("hochberg", Adjustment::Hochberg),
    ("hommel", Adjustment::Hommel),
    ("BH", Adjustment::BenjaminiHochberg),
    ("fdr", Adjustment::BenjaminiHochberg),
    ("BY", Adjustment::BenjaminiYekutieli),
];

fn design_from(design: Args) -> Result<Design> {
    Ok(Design {
        groups: design.each("groups", Value::indices)?,
        pooled: design.flags("pooled")?,
        satterthwaite: design.flag("satterthwaite")?,
        single_precision: design.flag("single_precision")?,
    })
}

fn request_from(request: Args) -> Result<Request> {
    Ok(Request {
        statistic: request.choice("statistic", &STATISTICS)?,
        direction: request.choice("direction", &DIRECTIONS)?,
        size: request.count("size")?,
        signed: request.flag("signed")?,
        tested: request.flag("tested")?,
        min_gap: request.number("min_gap")?,
    })
}

fn test_from(test: Args) -> Result<Test> {
    Ok(Test { adjustment: test.choice("adjustment", &ADJUSTMENTS)?, level: test.number("level")? })
}

fn seconds_for(block: &Columns, design: &Design) -> f64 {
    1e-9 * (block.nrows() * (design.samples() + 5 * design.groups.len())) as f64
}

/// `rows`, the ranked rows by request and type, with the counts of `Census` and of the `passes`.
/// The table has `size` rows, of which some are `skipped`; any further rows stand for its `heads`.
/// With `hold`, the chosen rows come back as `held_rows` and `held_values`.
#[extendr]
fn rank_probes(args: Robj) -> Robj {
    routine(&args, |args| {
        let design = design_from(args.list("design")?)?;
        let (skipped, heads) = (args.indices("skipped")?, args.indices("heads")?);
        let (reader, first, hold) =
            (args.object("reader")?, args.count("size")?, args.flag("hold")?);
        let requests: Vec<_> =
            args.lists("requests")?.into_iter().map(request_from).collect::<Result<_>>()?;
        let runtime = args.runtime()?;
        let mut scan = Scan::new(&design, &requests, test_from(args.list("test")?)?, &skipped)
            .with_stand_ins(StandIns { first, rows: &heads });
        let mut held = Held::default();
        let mut passes = 0;
        while passes == 0 || !scan.finish_pass() {
            for_each_block(&reader, |block, first_row| {
                runtime
                    .run(seconds_for(block, &design), |job| scan.visit(block, first_row, job))?;
                if hold {
                    let contenders = scan.contenders();
                    held.retain(&contenders);
                    held.take(&contenders, block, first_row);
                }
                Ok(())
            })?;
            passes += 1;
        }
        if hold {
            held.retain(&scan.contenders());
        }
        let (held_rows, held_values) = held.into_matrix();
        let by_type =
            |lists: Vec<Vec<usize>>| List::from_values(lists.into_iter().map(from_indices));
        Ok(list!(
            rows = List::from_values(scan.chosen.into_iter().map(by_type)),
            complete = scan.census.complete as f64,
            incomplete = scan.census.incomplete as f64,
            infinite = scan.census.infinite as f64,
            range = vec![scan.census.low, scan.census.high],
            held_rows = from_indices(held_rows),
            held_values = from_array(held_values.view())?,
            passes = passes
        ))
    })
}

/// `scores`, a row for each row of `values`, and the `names` of its columns. `targets` has the type
/// to score each row for, or one for all, or none for the type with the widest gap.
#[extendr]
fn score_probes(args: Robj) -> Robj {
    routine(&args, |args| {
        let (data, design, targets) =
            (args.columns("values")?, design_from(args.list("design")?)?, args.indices("targets")?);
        let target = |row: usize| targets.get(row).or(targets.first()).copied();
        let mut output = Output::new(data.nrows() * SCORES.len())?;
        let out = output.values();
        args.runtime()?.run(3.0 * seconds_for(&data, &design), |job| {
            panel::score_probes(&design, &data, target, out, job)
        })?;
        let scores = output.into_matrix(data.nrows(), SCORES.len())?;
        Ok(list!(scores = scores, names = from_strings(SCORES)))
    })
}

extendr_module! {
    mod rank;
    fn rank_probes;
    fn score_probes;
}
