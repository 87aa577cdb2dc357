//! Building panels.

use extendr_api::extendr_module;

mod idol;
mod ids;
mod rank;
mod rows;

extendr_module! {
    mod panel;
    use idol;
    use ids;
    use rank;
    use rows;
}
