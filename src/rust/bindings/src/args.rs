//! The one reader of arguments.
//!
//! R calls `rust(wrap__fit_robust, panel = centroids, max_iterations = 50, runtime = run)`, and the
//! routine reads that list by name:
//!
//! ```ignore
//! #[extendr]
//! fn fit_robust(args: Robj) -> Robj {
//!     routine(&args, |args| {
//!         let (panel, limit) = (args.columns("panel")?, args.count("max_iterations")?);
//!         args.runtime()?.run(seconds, |job| fit(&panel, limit, job))
//!     })
//! }
//! ```
//!
//! Vectors are borrowed, also from nested lists. Enums cross as strings, through [`Args::choice`].
//! R has checked the user's input, so an absent or mistyped argument is an internal error.

use epiprism_core::{Columns, Error, Result};
use extendr_api::Robj;

use crate::runtime::Runtime;
use crate::sexp::{Text, Value};

/// A named R list.
#[derive(Clone, Copy)]
pub struct Args<'a>(Value<'a>);

impl<'a> Args<'a> {
    pub fn new(list: impl Into<Value<'a>>) -> Self {
        Self(list.into())
    }

    fn find(&self, name: &str) -> Option<Value<'a>> {
        let place = self.0.names().iter().position(|key| key.bytes() == name.as_bytes())?;
        self.0.elements()?.nth(place)
    }

    /// The argument as `read` takes it.
    pub fn get<T>(&self, name: &str, read: impl FnOnce(Value<'a>) -> Option<T>) -> Result<T> {
        let value = self.find(name).and_then(read);
        value.ok_or_else(|| Error::internal(format!("the argument `{name}` is absent or invalid")))
    }

    /// Each element of a list, as in `args.each("folds", Value::indices)`.
    pub fn each<T>(&self, name: &str, read: impl Fn(Value<'a>) -> Option<T>) -> Result<Vec<T>> {
        self.get(name, |list| list.elements()?.map(read).collect())
    }

    /// `None` for `NULL` or an absent argument, as in `args.optional("ids", Args::texts)`.
    pub fn optional<T>(
        &self,
        name: &str,
        read: impl FnOnce(&Self, &str) -> Result<T>,
    ) -> Result<Option<T>> {
        self.find(name).filter(|value| !value.is_null()).map(|_| read(self, name)).transpose()
    }

    /// A nested named list.
    pub fn list(&self, name: &str) -> Result<Self> {
        self.get(name, |list| list.elements().map(|_| Self(list)))
    }

    /// A list of named lists.
    pub fn lists(&self, name: &str) -> Result<Vec<Self>> {
        self.each(name, |list| list.elements().map(|_| Self(list)))
    }

    /// The value itself: a function to call, or names to put on a result.
    pub fn object(&self, name: &str) -> Result<Robj> {
        self.get(name, |value| Some(value.into()))
    }

    /// What R's `runtime()` made, under the name `runtime`.
    pub fn runtime(&self) -> Result<Runtime> {
        Runtime::read(self.list("runtime")?)
    }

    /// One double or integer.
    pub fn number(&self, name: &str) -> Result<f64> {
        self.get(name, Value::number)
    }

    /// One number that is not negative. `Inf` gives the largest count.
    pub fn count(&self, name: &str) -> Result<usize> {
        self.get(name, |value| value.number().filter(|&x| x >= 0.0).map(|x| x as usize))
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        self.get(name, |value| match value.logicals()? {
            &[flag @ (0 | 1)] => Some(flag == 1),
            _ => None,
        })
    }

    pub fn string(&self, name: &str) -> Result<&'a str> {
        self.get(name, |value| match value.texts()? {
            [text] => str::from_utf8(text.bytes()).ok(),
            _ => None,
        })
    }

    /// An enum, as in `args.choice("sum", &[("free", Sum::Free), ("equality", Sum::One)])`.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<T> {
        let word = self.string(name)?;
        let found = choices.iter().find(|(key, _)| *key == word).map(|&(_, choice)| choice);
        found.ok_or_else(|| Error::internal(format!("the argument `{name}` cannot be {word}")))
    }

    pub fn doubles(&self, name: &str) -> Result<&'a [f64]> {
        self.get(name, Value::doubles)
    }

    pub fn integers(&self, name: &str) -> Result<&'a [i32]> {
        self.get(name, Value::integers)
    }

    /// A logical vector, in which `NA` is false.
    pub fn flags(&self, name: &str) -> Result<Vec<bool>> {
        self.get(name, |value| Some(value.logicals()?.iter().map(|&flag| flag == 1).collect()))
    }

    /// A raw vector.
    pub fn bytes(&self, name: &str) -> Result<&'a [u8]> {
        self.get(name, Value::bytes)
    }

    pub fn texts(&self, name: &str) -> Result<&'a [Text<'a>]> {
        self.get(name, Value::texts)
    }

    pub fn indices(&self, name: &str) -> Result<Vec<usize>> {
        self.get(name, Value::indices)
    }

    pub fn columns(&self, name: &str) -> Result<Columns<'a>> {
        self.get(name, Value::columns)
    }
}

impl<'a> Value<'a> {
    fn number(self) -> Option<f64> {
        match (self.doubles(), self.integers()) {
            (Some(&[x]), _) => Some(x),
            (_, Some(&[x])) if x != i32::MIN => Some(x.into()),
            _ => None,
        }
    }

    /// R's indices, which count from 1, as the core's.
    pub fn indices(self) -> Option<Vec<usize>> {
        let indices = self.integers().filter(|all| all.iter().all(|&index| index > 0))?;
        Some(indices.iter().map(|&index| index as usize - 1).collect())
    }

    /// A double matrix, or a list of double columns of one length.
    pub fn columns(self) -> Option<Columns<'a>> {
        if let Some(columns) = self.elements() {
            return Columns::new(columns.map(Self::doubles).collect::<Option<_>>()?).ok();
        }
        let &[rows, columns] = self.dim()? else { return None };
        Some(Columns::from_matrix(self.doubles()?, rows as usize, columns as usize))
    }
}
