//! Ranking and scoring probes.

use epiprism_core::panel::{
    self, Adjustment, Design, Direction, Held, Request, SCORES, Scan, StandIns, Statistic, Test,
};
use epiprism_core::{Columns, Error, Result};
use extendr_api::{Conversions, List, Operators, Robj, extendr, extendr_module, list};

use crate::blocks::for_each_block;
use crate::convert::{columns, from_array, from_indices, indices};
use crate::reply::reply;
use crate::runtime::Runtime;
use crate::sexp::Output;

fn field<T>(list: &Robj, name: &str, read: impl FnOnce(&Robj) -> Option<T>) -> Result<T> {
    let value = list.dollar(name).ok().and_then(|value| read(&value));
    value.ok_or_else(|| Error::internal(format!("`{name}` is missing or invalid")))
}

fn design_from(design: &Robj) -> Result<Design> {
    let groups = field(design, "groups", Robj::as_list)?;
    Ok(Design {
        groups: groups.values().map(|group| indices(&group)).collect::<Result<_>>()?,
        pooled: field(design, "pooled", |flags| {
            Some(flags.as_logical_slice()?.iter().map(|flag| flag.is_true()).collect())
        })?,
        satterthwaite: field(design, "satterthwaite", Robj::as_bool)?,
        single_precision: field(design, "single_precision", Robj::as_bool)?,
    })
}

fn request_from(request: &Robj) -> Result<Request> {
    Ok(Request {
        statistic: field(request, "statistic", |name| match name.as_str()? {
            "gap" => Some(Statistic::Gap),
            "t" => Some(Statistic::T),
            "cohen_d" => Some(Statistic::CohenD),
            "difference" => Some(Statistic::Difference),
            "f" => Some(Statistic::F),
            _ => None,
        })?,
        direction: field(request, "direction", |name| match name.as_str()? {
            "hypo" => Some(Direction::Hypo),
            "hyper" => Some(Direction::Hyper),
            "either" => Some(Direction::Either),
            _ => None,
        })?,
        size: field(request, "size", Robj::as_real)? as usize,
        signed: field(request, "signed", Robj::as_bool)?,
        tested: field(request, "tested", Robj::as_bool)?,
        min_gap: field(request, "min_gap", Robj::as_real)?,
    })
}

fn test_from(test: &Robj) -> Result<Test> {
    let adjustment = field(test, "adjustment", |name| match name.as_str()? {
        "none" => Some(Adjustment::None),
        "bonferroni" => Some(Adjustment::Bonferroni),
        "holm" => Some(Adjustment::Holm),
        "hochberg" => Some(Adjustment::Hochberg),
        "hommel" => Some(Adjustment::Hommel),
        "BH" | "fdr" => Some(Adjustment::BenjaminiHochberg),
        "BY" => Some(Adjustment::BenjaminiYekutieli),
        _ => None,
    })?;
    Ok(Test { adjustment, level: field(test, "level", Robj::as_real)? })
}

fn seconds_for(block: &Columns, design: &Design) -> f64 {
    1e-9 * (block.nrows() * (design.samples() + 5 * design.groups.len())) as f64
}

/// `rows`, the ranked rows by request and type, with the counts of `Census` and of the `passes`.
/// `table` has its `size`, the `skipped` rows, and the `heads` that further rows stand for.
/// If it says to `hold`, the chosen rows come back as `held_rows` and `held_values`.
#[extendr]
fn rank_probes(
    reader: Robj,
    design: Robj,
    requests: List,
    test: Robj,
    table: Robj,
    runtime: Robj,
) -> Robj {
    reply(|| {
        let design = design_from(&design)?;
        let rows_in = |name| field(&table, name, |rows| indices(rows).ok());
        let (skipped, heads) = (rows_in("skipped")?, rows_in("heads")?);
        let first = field(&table, "size", Robj::as_real)? as usize;
        let requests: Vec<_> =
            requests.values().map(|r| request_from(&r)).collect::<Result<_>>()?;
        let runtime = Runtime::new(&runtime)?;
        let mut scan = Scan::new(&design, &requests, test_from(&test)?, &skipped)
            .with_stand_ins(StandIns { first, rows: &heads });
        let hold = field(&table, "hold", Robj::as_bool)?;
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
            held_rows = from_indices(held_rows),
            held_values = from_array(held_values.view())?,
            passes = passes
        ))
    })
}

/// `scores`, a row for each row of `values`, and the `names` of its columns. `targets` has the type
/// to score each row for, or one for all, or none for the type with the widest gap.
#[extendr]
fn score_probes(values: Robj, design: Robj, targets: Robj, runtime: Robj) -> Robj {
    reply(|| {
        let (data, design, targets) =
            (columns(&values)?, design_from(&design)?, indices(&targets)?);
        let target = |row: usize| targets.get(row).or(targets.first()).copied();
        let mut output = Output::new(data.nrows() * SCORES.len())?;
        let out = output.values();
        Runtime::new(&runtime)?.run(3.0 * seconds_for(&data, &design), |job| {
            panel::score_probes(&design, &data, target, out, job)
        })?;
        let scores = output.into_matrix(data.nrows(), SCORES.len())?;
        Ok(list!(scores = scores, names = SCORES.to_vec()))
    })
}

extendr_module! {
    mod rank;
    fn rank_probes;
    fn score_probes;
}
