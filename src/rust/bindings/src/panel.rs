//! Building panels.

use extendr_api::extendr_module;

mod ids;
mod rank;

extendr_module! {
    mod panel;
    use ids;
    use rank;
}
