//! Marker selection from sorted cells.
//!
//! One pass takes each type's moments and extremes (`moments`), contrasts the type with all the
//! others (`contrast`) and keeps its best probes (`shortlist`). The multiple-testing threshold
//! comes from counts of t statistics (`significance`), so nothing is stored for each probe.

mod adjustment;
mod contrast;
mod held;
pub mod idol;
mod moments;
mod rows;
mod scan;
mod scores;
mod shortlist;
mod significance;

pub use adjustment::{Adjustment, Test};
pub use contrast::Design;
pub use held::Held;
pub use rows::{group_means, rows_above};
pub use scan::{Census, Scan, StandIns};
pub use scores::{SCORES, score_probes};
pub use shortlist::{Direction, Request, Statistic};
