//! Building panels.

use extendr_api::extendr_module;

mod idol;
mod ids;
mod rank;

extendr_module! {
    mod panel;
    use idol;
    use ids;
    use rank;
}
