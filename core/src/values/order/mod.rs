//! Order numbers: a template says what is printed where, for issuing and for parsing alike.

mod closest;
mod compose;
mod format;
mod parse;
mod parser;
mod rounding;
mod stem;
mod template;

pub use closest::closest;
pub use format::OrderFormat;
pub use parse::OrderNumber;
pub use parser::OrderParser;
pub(crate) use stem::Stem;
